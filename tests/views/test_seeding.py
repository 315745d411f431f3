"""Each way in which Gymnasium lets a user choose the deals."""

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

import cards_env
from cards_env import InputError

GAMES = ["CardsMaze-v0", "ColorReference-v0"]


def single(name):
    return gymnasium.make(f"cards_env/{name}", seat=cards_env.make_game(name).seats[0], partner="random")


def vector(name, **options):
    return gymnasium.make_vec(
        f"cards_env/{name}", 3, seat=cards_env.make_game(name).seats[0], partner="random", **options
    )


def row(observations, index):
    return {key: array[index] for key, array in observations.items()}


def same(one, other):
    return data_equivalence(one, other, exact=True)


@pytest.mark.parametrize("name", GAMES)
def test_a_seed_with_a_mask_deals_the_masked_games_from_that_seed(name):
    envs = vector(name)
    before = envs.reset(seed=0)[0]
    after = envs.reset(seed=7, options={"reset_mask": np.array([True, False, True])})[0]
    fresh = vector(name).reset(seed=7)[0]
    assert all(same(row(after, index), row(due, index)) for index, due in enumerate([fresh, before, fresh]))


@pytest.mark.parametrize("name", GAMES)
def test_with_a_list_of_seeds_each_game_plays_as_a_single_env_would(name):
    envs, seeds = vector(name), [11, 5, 11]
    dealt = [envs.reset(seed=seeds)[0], envs.reset()[0], envs.reset(seed=[None, 5, None])[0]]
    for index, seed in enumerate(seeds):
        env = single(name)
        due = [env.reset(seed=seed)[0], env.reset()[0], env.reset(seed=5 if index == 1 else None)[0]]
        assert same([row(each, index) for each in dealt], due)
    with pytest.raises(InputError, match="each of the 3 games"):
        envs.reset(seed=[1, 2])


@pytest.mark.parametrize("make", [single, vector])
@pytest.mark.parametrize("name", GAMES)
def test_np_random_governs_the_deals_and_its_seed_replays_them(name, make):
    def deals(env, seed=None):
        return [env.reset(seed=seed)[0], env.reset()[0]]

    def after_setting(env, number):
        env.unwrapped.np_random = np.random.default_rng(number)
        return deals(env)

    env = make(name)
    assert same(deals(env), deals(make(name), env.unwrapped.np_random_seed))
    assert same(after_setting(env, 1), after_setting(make(name), 1))
    assert not same(after_setting(env, 1), after_setting(env, 2))


def test_a_games_option_given_to_reset_is_refused():
    for env in (single("Cards-v0"), vector("Cards-v0"), cards_env.parallel_env("Cards-v0"), cards_env.env("Cards-v0")):
        with pytest.raises(InputError, match="reset cannot change board"):
            env.reset(options={"board": "maze.txt"})
