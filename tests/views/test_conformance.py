"""The libraries' own checks, over every game. `.ci/trainers` repeats them on the oldest releases that we admit."""

import subprocess
import sys
import warnings

import gymnasium
import numpy as np
import pettingzoo
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.utils import aec_to_parallel
from stable_baselines3.common.env_checker import check_env as check_for_sb3

import cards_env

with warnings.catch_warnings():  # importing the tests imports one of PettingZoo's own games by a deprecated path
    warnings.simplefilter("ignore", DeprecationWarning)
    from pettingzoo import test as conformance


# Advice, not faults: the reference games' seats differ, a message is several numbers, and observations are dicts.
@pytest.mark.filterwarnings("ignore:Agents have different", "ignore:Action space for each agent probably")
@pytest.mark.filterwarnings("ignore:The class of action spaces is different")
@pytest.mark.filterwarnings("ignore:Observation is not a NumPy", "ignore:Observation space for each agent probably")
def test_aec_api(case):
    conformance.api_test(case.env(), num_cycles=100)


def test_parallel_api(case):
    conformance.parallel_api_test(case.parallel_env(), num_cycles=100)


def test_seeds(case):
    conformance.seed_test(case.env, num_cycles=100)
    conformance.parallel_seed_test(case.parallel_env, num_cycles=100)


def test_state(case):
    conformance.state_test(case.env(), case.parallel_env(), num_cycles=50)


def test_rendering(case):
    conformance.render_test(case.env)


def test_simultaneous_games_convert_from_aec(case):
    env = case.env()
    assert env.metadata["is_parallelizable"] == (len(env.game.turns[0]) == 2)
    if env.metadata["is_parallelizable"]:
        conformance.parallel_api_test(aec_to_parallel(env), num_cycles=50)


def test_gymnasium(case, seat):
    check_env(case.single(seat=seat).unwrapped, skip_render_check=True)


def test_gymnasium_rendering(case):
    env = case.single(render_mode="rgb_array")
    env.reset(seed=0)
    picture = env.render()
    assert picture.dtype == np.uint8 and picture.shape[2] == 3 and picture.std() > 0


def test_sb3(case, seat):
    check_for_sb3(case.single(seat=seat).unwrapped)


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_vector_view_keeps_to_its_spaces_under_gymnasiums_wrappers(case, seat, mode):
    env = gymnasium.wrappers.vector.DictInfoToList(case.vector(3, seat=seat, autoreset_mode=mode))
    env.action_space.seed(0)
    observations, infos = env.reset(seed=0)
    for _ in range(35):
        assert observations in env.observation_space and len(infos) == 3
        observations, _, _, _, infos = env.step(env.action_space.sample())


@pytest.mark.skipif(not hasattr(pettingzoo, "make"), reason="PettingZoo has a registry from 1.27")
@pytest.mark.parametrize(("kind", "base"), [("parallel", pettingzoo.ParallelEnv), ("aec", pettingzoo.AECEnv)])
def test_pettingzoo_registry(case, kind, base):
    env = pettingzoo.make(kind, f"cards_env/{case.name}", **case.options)
    assert isinstance(env, base) and env.unwrapped.game.name == case.name


def test_import_registers_the_games_and_loads_no_torch():
    code = (
        "import gymnasium, sys; gymnasium.make('cards_env:cards_env/Cards-v0', partner='random');"
        "print(*(name for name in gymnasium.registry if name.startswith('cards_env/')), 'torch' in sys.modules)"
    )
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert printed == [f"cards_env/{name}" for name in cards_env.games()] + ["False"]
