"""Stock PPO's frames a second: on Cards-v0 through our `VecEnv`, and on mpe2's speaker-listener through SuperSuit.

Both get SB3's default network, the same rollout, ten epochs and one thread, and each its own best number of games and
minibatch. A frame is one seat's step, and the seconds are CPU seconds. The peers' interpreter runs this file as a
script, so it imports only what the side being timed needs.
"""

import json
import os
import subprocess
import sys
import time
from typing import Any

ROLLOUT = 12_800  # frames: whole episodes of both games at each of GAMES, so that endings and resets are paid for
GAMES = (8, 32, 128)
MINIBATCHES = (800, 1600, 3200, 6400, 12_800)
REPEATS = 3


def _ours(games: int) -> Any:
    from cards_env.sb3 import make_vec_env

    return make_vec_env("Cards-v0", games, partner="self")


def _peer(games: int) -> Any:
    import supersuit
    from mpe2 import simple_speaker_listener_v4

    env = supersuit.pad_action_space_v0(supersuit.pad_observations_v0(simple_speaker_listener_v4.parallel_env()))
    return supersuit.concat_vec_envs_v1(
        supersuit.pettingzoo_env_to_vec_env_v1(env), games, num_cpus=0, base_class="stable_baselines3"
    )


SIDES = {"cards": (_ours, "MultiInputPolicy"), "mpe2": (_peer, "MlpPolicy")}


def best_of(side: str) -> dict[str, Any]:
    """The side's best `games` and `minibatch`, and its `frames_a_second` with them: the best of fresh timings."""
    import torch
    from stable_baselines3 import PPO
    from stable_baselines3.common.logger import Logger

    torch.set_num_threads(1)
    make_env, policy = SIDES[side]

    def timed(env: Any, minibatch: int) -> float:
        model = PPO(policy, env, n_steps=ROLLOUT // env.num_envs, batch_size=minibatch, n_epochs=10, device="cpu")
        model.set_logger(Logger(None, []))
        model.learn(0)  # resets the games
        began = time.process_time()
        model.learn(ROLLOUT, reset_num_timesteps=False)
        return model.num_timesteps / (time.process_time() - began)

    envs = {games: make_env(games) for games in GAMES}
    timed(envs[GAMES[1]], MINIBATCHES[-1])  # compiles and imports
    # The number of games bears on the rollout alone and the minibatch on the update alone, so each is chosen by itself.
    games = max(GAMES, key=lambda games: timed(envs[games], MINIBATCHES[2]))
    minibatch = max(MINIBATCHES, key=lambda minibatch: timed(envs[games], minibatch))
    speed = max(timed(envs[games], minibatch) for _ in range(REPEATS))
    return {"games": games, "minibatch": minibatch, "frames_a_second": speed}


def measure(side: str, python: str = sys.executable) -> dict[str, Any]:
    """`best_of(side)` in a fresh process of this interpreter."""
    from cards_env import InputError

    one_thread = os.environ | dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    done = subprocess.run([python, "-P", __file__, side], env=one_thread, capture_output=True, text=True, check=False)
    if done.returncode:
        cause = (done.stderr.strip().splitlines() or ["no message"])[-1]
        raise InputError(f"Timing PPO on {side} with {python} failed: {cause}")
    return json.loads(done.stdout.splitlines()[-1])


if __name__ == "__main__":
    print(json.dumps(best_of(sys.argv[1])))
