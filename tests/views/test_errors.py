"""A mistake is named, with the valid choices."""

import gymnasium
import numpy as np
import pytest

import cards_env
from cards_env import InputError
from cards_env.core.registry import game_options
from cards_env.sb3 import make_vec_env

MAKERS = [cards_env.parallel_env, cards_env.env, cards_env.make_batch, cards_env.make_game, make_vec_env]


def opening_seed(case):
    """A seed with which the first seat has the first move."""
    batch = case.make_batch()
    return next(seed for seed in range(99) if batch.reset(seed) and batch.game.seats[0] in batch.movers())


def names(error, *words):
    return all(word in str(error.value) for word in words)


@pytest.mark.parametrize("make", MAKERS)
def test_unknown_game(make):
    with pytest.raises(InputError) as error:
        make("Poker-v0")
    assert names(error, "Poker-v0", *cards_env.games())


@pytest.mark.parametrize("make", MAKERS)
@pytest.mark.parametrize("name", cards_env.games())
def test_unknown_option_or_channel(name, make):
    with pytest.raises(InputError) as error:
        make(name, jokers=2)
    assert names(error, "jokers", *game_options(name))
    with pytest.raises(InputError, match=r"'loud'.*open, muted, scrambled"):
        make(name, channel="loud")


@pytest.mark.parametrize("name", cards_env.games())
def test_unknown_seat_or_partner(name):
    seats = cards_env.make_game(name).seats
    for make in (gymnasium.make, gymnasium.make_vec, make_vec_env):
        with pytest.raises(InputError) as error:
            make(f"cards_env/{name}", seat="dealer_0", partner="random")
        assert names(error, "dealer_0", *seats)
        with pytest.raises(InputError) as error:
            make(f"cards_env/{name}", partner="nobody")
        assert names(error, "nobody", "random", "ppo", "module:Class")


@pytest.mark.parametrize("bad", [-1, 10**6, 0.5, None, [[0]]], ids=repr)
def test_an_action_outside_its_space(case, bad):
    parallel, aec = case.parallel_env(), case.env()
    seat = parallel.possible_agents[0]
    single, vector = case.single(seat=seat).unwrapped, case.vector(2, seat=seat)
    sb3 = make_vec_env(case.name, 2, seat, "random", **case.options)
    action = np.full(parallel.action_space(seat).shape, bad) if np.ndim(bad) == 0 else bad
    both = np.array([action, action])
    for env, given in [
        (parallel, dict.fromkeys(parallel.possible_agents, action)),
        (aec, action),
        (single, action),
        (vector, both),
        (sb3, both),
    ]:
        env.reset() if env is sb3 else env.reset(seed=opening_seed(case))
        with pytest.raises(InputError, match=rf"(?s)Bad action for {seat}.*from 0 to \d+"):
            env.step(given)


def test_a_missing_or_strange_seat_among_the_actions(case):
    env = case.parallel_env()
    env.reset(seed=opening_seed(case))
    with pytest.raises(InputError, match=f"No action for {env.agents[0]}"):
        env.step({})
    with pytest.raises(InputError, match=f"dealer_0.*{env.agents[0]}"):
        env.step({"dealer_0": 0})


def test_a_step_before_a_reset(case):
    sb3 = make_vec_env(case.name, partner="random", **case.options)
    for env in (case.parallel_env(), case.env(), case.make_batch(), case.single().unwrapped, case.vector(1), sb3):
        with pytest.raises(InputError, match=r"Call reset\(\)"):
            env.step({})
