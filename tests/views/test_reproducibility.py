"""Seeds, copies and pickles."""

import copy
import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

from cards_env.sb3 import make_vec_env

COPIERS = {"deepcopy": copy.deepcopy, "pickle": lambda env: pickle.loads(pickle.dumps(env))}
FINGERPRINTS = """
import cards_env, gymnasium, pickle, hashlib
for name in cards_env.games():
    env = gymnasium.make_vec(f"cards_env/{name}", 4, partner="random", channel="scrambled")
    env.action_space.seed(0)
    steps = [env.reset(seed=3), *(env.step(env.action_space.sample()) for _ in range(60))]
    print(hashlib.sha256(pickle.dumps(steps)).hexdigest())
"""


def parallel_steps(env, count):
    steps = []
    for _ in range(count):
        actions = {seat: env.action_space(seat).sample() for seat in env.agents}
        steps.append(env.step(actions) if actions else env.reset())
    return steps


def aec_steps(env, count):
    steps = []
    for _ in range(count):
        if not env.agents:
            env.reset()
        steps.append(last := env.last())
        env.step(None if last[2] or last[3] else env.action_space(env.agent_selection).sample())
    return steps


def single_steps(env, count):
    steps = []
    for _ in range(count):
        steps.append(step := env.step(env.action_space.sample()))
        if step[2] or step[3]:
            steps.append(env.reset())
    return steps


def vector_steps(env, count):
    return [env.step(env.action_space.sample()) for _ in range(count)]


VIEWS = {
    "parallel": (lambda case: case.parallel_env(channel="scrambled"), parallel_steps),
    "aec": (lambda case: case.env(channel="scrambled"), aec_steps),
    "single": (lambda case: case.single(channel="scrambled"), single_steps),
    "vector": (lambda case: case.vector(3, channel="scrambled"), vector_steps),
}


@pytest.mark.parametrize("copier", COPIERS)
@pytest.mark.parametrize("view", VIEWS)
def test_a_copy_made_mid_episode_continues_identically(case, view, copier):
    make, steps = VIEWS[view]
    env = make(case)
    env.reset(seed=1)
    steps(env, 7)
    twin = COPIERS[copier](env)
    assert data_equivalence(steps(env, 70), steps(twin, 70), exact=True)


def test_a_seed_gives_the_same_games_in_another_process_under_another_hash_seed():
    def printed(hash_seed):
        environment = os.environ | {"PYTHONHASHSEED": hash_seed}
        return subprocess.check_output([sys.executable, "-c", FINGERPRINTS], env=environment, text=True).split()

    first = printed("1")
    assert len(set(first)) == len(first) >= 4 and first == printed("2")


def test_games_in_a_batch_differ_and_the_batch_repeats(case):
    def states(seed, games=32):
        batch = case.make_batch(games)
        batch.reset(seed)
        return batch.state()

    seeded_apart = np.vstack([states(seed, 1) for seed in range(32)])
    assert len(np.unique(states(0), axis=0)) >= 0.7 * len(np.unique(seeded_apart, axis=0)) > 1
    assert (states(0) == states(0)).all() and (states(0) != states(1)).any()


def test_sb3s_seed_reaches_the_deals_and_the_partner(case, seat):
    def observations(seed):
        env = make_vec_env(case.name, 16, seat, "random", **case.options)
        env.seed(seed)
        still = np.zeros((16, *env.action_space.shape), int)
        return [env.reset(), *(env.step(still)[0] for _ in range(10))]

    assert data_equivalence(observations(0), observations(0), exact=True)
    assert not data_equivalence(observations(0), observations(1), exact=True)


def test_what_a_view_hands_out_is_the_callers_to_change(case):
    def steps(meddle):
        env, kept = case.parallel_env(), []
        observations, infos = env.reset(seed=0)
        for seat in env.agents:
            env.action_space(seat).seed(0)
        while env.agents:
            for seat in observations if meddle else ():
                infos[seat]["success"] = "changed"
                for array in observations[seat].values():
                    array.fill(1)
            observations, *_, infos = step = env.step({seat: env.action_space(seat).sample() for seat in env.agents})
            kept.append(copy.deepcopy(step))
        return kept

    assert data_equivalence(steps(meddle=True), steps(meddle=False), exact=True)
