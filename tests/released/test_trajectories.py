"""The four games deal, show and reward exactly as release 0.1.0 did, open or muted, in every view.

trajectories.json holds a hash of every tenth step. That release wrote it, by running this file as a script.
"""

import hashlib
import json
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import cards_env
from cards_env.sb3 import make_vec_env

GOLDEN = Path(__file__).with_name("trajectories.json")
SETTINGS = [
    ("Cards-v0", {}),
    ("Cards-v0", {"vocabulary": "full", "max_cycles": 7}),
    ("Cards-v0", {"english": True, "max_cycles": 20}),
    ("CardsMaze-v0", {"max_cycles": 45}),
    ("CardsMaze-v0", {"english": True, "max_cycles": 12}),
    ("ColorReference-v0", {}),
    ("ColorReference-v0", {"symbols": 5, "condition": "close"}),
    ("GridReference-v0", {}),
    ("GridReference-v0", {"symbols": 7, "message_length": 3}),
]
STEPS = 60


def choose(game, seat, rng, count):
    """Random actions, masked ones among them, with some text where the game takes it."""
    space = game.action_space(seat)
    if space.shape == (512,):
        return [f"the {word} one" * int(word != "none") for word in rng.choice(["red", "grün", "none"], count)]
    if space.shape:
        return rng.integers(space.nvec, size=(count, *space.shape))
    actions = rng.integers(space.n, size=count)
    if getattr(game, "english", False):
        return ["top left, I think" if action == 1 else int(action) for action in actions]
    return actions


class Partner:
    def __init__(self, game, seat):
        self.game, self.seat = game, seat

    def reset(self, rng):
        self.rng = rng

    def act(self, observation):
        return choose(self.game, self.seat, self.rng, 1)[0]


def batch(name, options, rng):
    games = cards_env.make_batch(name, 200, **options)
    yield games.reset(seed=5)
    for _ in range(STEPS):
        *shown, info = games.step({seat: choose(games.game, seat, rng, 200) for seat in games.game.seats})
        yield shown, [info[key] for key in ("success", "moves", "final_obs")]


def parallel(name, options, rng):
    env = cards_env.parallel_env(name, **options)
    yield env.reset(seed=6)
    for _ in range(STEPS):
        actions = {seat: choose(env.game, seat, rng, 1)[0] for seat in env.agents}
        yield env.step(actions) if actions else env.reset(), env.state()


def aec(name, options, rng):
    env = cards_env.env(name, **options)
    env.reset(seed=7)
    for _ in range(STEPS):
        if not env.agents:
            env.reset()
        seat, last = env.agent_selection, env.last()
        yield seat, last
        env.step(None if last[2] or last[3] else choose(env.game, seat, rng, 1)[0])


def single(name, options, rng):
    for seat in cards_env.make_game(name).seats:
        env = gymnasium.make(f"cards_env/{name}", seat=seat, partner=Partner, **options).unwrapped
        yield env.reset(seed=8)
        for _ in range(STEPS // 2):
            yield (step := env.step(choose(env.game, seat, rng, 1)[0]))
            if step[2] or step[3]:
                yield env.reset()


def vector(name, options, rng):
    for seat in cards_env.make_game(name).seats:
        envs = gymnasium.make_vec(f"cards_env/{name}", 5, seat=seat, partner=Partner, **options)
        yield envs.reset(seed=9)
        for _ in range(STEPS // 2):
            yield envs.step(choose(envs.game, seat, rng, 5))


def sb3(name, options, rng):
    envs = make_vec_env(name, 5, partner=Partner, seed=10, **options)
    yield envs.reset()
    for _ in range(STEPS):
        *shown, infos = envs.step(rng.integers(envs.action_space.n, size=5))
        yield shown, [[info.get(key) for key in ("success", "terminal_observation")] for info in infos]


def spelled(value):
    if isinstance(value, dict):
        return [(key, spelled(value[key])) for key in sorted(value)]
    if isinstance(value, list | tuple):
        return [spelled(each) for each in value]
    return (value.dtype.str, value.shape, value.tobytes().hex()) if isinstance(value, np.ndarray) else value


def hashes(view, name, options):
    state, found = hashlib.sha256(), []
    for number, step in enumerate(view(name, options, np.random.default_rng(0))):
        state.update(repr(spelled(step)).encode())
        if number % 10 == 0:
            found.append(state.hexdigest()[:6])
    return " ".join([*found, state.hexdigest()[:12]])


CASES = {
    f"{view.__name__} {name} {channel} {' '.join(options)}".strip(): (view, name, options | {"channel": channel})
    for view in (batch, parallel, aec, single, vector, sb3)
    for name, options in SETTINGS
    for channel in ("open", "muted")
}


@pytest.mark.parametrize("case", CASES)
def test_a_trajectory_is_the_released_one(case):
    assert hashes(*CASES[case]) == json.loads(GOLDEN.read_text())[case]


if __name__ == "__main__":
    GOLDEN.write_text(json.dumps({case: hashes(*arguments) for case, arguments in CASES.items()}, indent=1) + "\n")
