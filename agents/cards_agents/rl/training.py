"""Trains one seat beside a partner, one policy in both seats, or a policy for each."""

import logging
import os
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch

from cards_agents.rl import folder as files
from cards_agents.rl.actions import MovesOnly, refuse_text, speaks_text
from cards_agents.rl.agents import PolicyAgent
from cards_agents.rl.algorithms import anneal, find_algorithm
from cards_agents.rl.folder import INDEPENDENT, SHARED, Run
from cards_agents.rl.inputs import hash_inputs
from cards_agents.rl.settings import Settings, recipe
from cards_agents.rl.shaping import Shaped
from cards_env import Game, InputError, SayOrDo, make_game
from cards_env.core.registry import default_seat, make_rules
from cards_env.core.streams import stream_key
from cards_env.errors import whole_number
from cards_env.files.checkpoint import read_manifest
from cards_env.files.storage import StrPath
from cards_env.progress import progress
from cards_env.sb3 import SELF_PLAY, make_vec_env, seats_alike

POINTS = 50  # on a learning curve; the run is saved at each
SAVE_EVERY = 60.0  # seconds, where points come more slowly

log = logging.getLogger(__name__)


def plan(
    algorithm: str,
    game: str,
    partner: str | None = None,
    seat: str | None = None,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    **options: Any,
) -> Run:
    """A checked run, with all that was left out filled in. `settings` override the game's recipe."""
    find_algorithm(algorithm)
    options = {
        name: os.fspath(value) if isinstance(value, os.PathLike) else value
        for name, value in options.items()
        if value is not None
    }
    if "corpus" in options:
        options.setdefault("split", "train")
    rules = make_rules(game, 1, **options)
    public = rules.game
    if partner is None and seat is None and not any(speaks_text(public, each) for each in public.seats):
        partner = SELF_PLAY if seats_alike(public) else INDEPENDENT
    if partner not in (SELF_PLAY, INDEPENDENT):
        usual = default_seat(public)
        seat = public.check_seat(seat or (public.partner_of(usual) if speaks_text(public, usual) else usual))
        partner = partner or rules.default_partner(public.partner_of(seat))
    elif seat is not None:
        raise InputError(f"With the partner {partner!r} both seats learn, so leave the seat out.")
    for learner in [seat] if seat else public.seats:
        refuse_text(public, learner)
    chosen = Settings.of(recipe(algorithm, public.name, options) | dict(settings or {}))
    return Run(algorithm, public.name, options, str(partner), seat, whole_number("seed", seed, 0, 2**63), chosen)


def train(run: Run, out: StrPath, device: str = "cpu") -> Path:
    """Trains into the folder `out`, or goes on from where the same run stopped there. The folder is an agent name."""
    if not train_remaining(run, Path(out), device):
        log.warning("Nothing was trained: %s already holds this run, finished.", out)
    return Path(out)


def train_remaining(run: Run, folder: Path, device: str = "cpu") -> int:
    """Takes the steps that `folder` still lacks of the run, and returns how many they were."""
    game = make_game(run.game, **run.options)
    inputs, steps = hash_inputs(run, game), 0
    learners = _learners(run, game, _checked_device(device))
    with files.claim_for(run, inputs, folder) as is_new:
        if not is_new and read_manifest(folder, game).get("finished") and (folder / files.POLICIES).exists():
            _restore(learners, files.read_tensors(folder / files.POLICIES)[0], folder)  # refuses damaged weights
        else:
            files.write_run(folder, run, inputs, game, finished=False)
            steps = _learn(run, learners, folder)
            files.write_run(folder, run, inputs, game, finished=True)
        (folder / files.RESUME).unlink(missing_ok=True)
    return steps


def _checked_device(device: str) -> str:
    """SB3 would train on the CPU, without a word, when asked for a GPU that is not there."""
    try:
        torch.zeros(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(f"Cannot train on the device {device!r}: {str(error).splitlines()[0]}") from None
    return device


def _learners(run: Run, game: Game, device: str) -> dict[str, Any]:
    """SB3's models, by their policy's name. Independent learners take turns, each beside the other as it is now."""
    algorithm, settings = find_algorithm(run.algorithm), run.settings
    independent = run.partner == INDEPENDENT
    envs: dict[str, Any] = {
        seat or SHARED: make_vec_env(
            run.game, settings.games, seat, "random" if independent else run.partner, **run.options
        )
        for seat in (game.seats if independent else [run.seat])
    }
    learners = {}
    for name, env in envs.items():
        env = MovesOnly(env) if isinstance(env.action_space, SayOrDo) else env
        shaped = Shaped(env, settings.shaping, settings.shaping_goal) if settings.shaping else env
        learners[name] = algorithm.learner(settings, shaped, _seed(run, name, 0), device)
    for name in game.seats if independent else ():
        other = game.partner_of(name)
        envs[name].seat.partner = PolicyAgent(game, other, learners[other].policy, greedy=False)
    return learners


def _seed(run: Run, name: str, steps: int) -> int:
    """Hashed, so that training with seed 0 does not play the deals that a run with seed 0 is scored on."""
    return stream_key(run.seed, "train", name, steps) % 2**32


def _learn(run: Run, learners: dict[str, Any], folder: Path) -> int:
    settings = run.settings
    steps, spent, curve = _resume(run, learners, folder)
    first = steps
    began, saved, note = time.process_time() - spent, time.monotonic(), ""
    with progress(f"{run.algorithm} on {run.game}", settings.steps) as report:
        while steps < settings.steps:
            done = steps / settings.steps
            for model in learners.values():
                anneal(model, settings, done)
                if isinstance(model.env, Shaped):
                    model.env.strength = settings.shaping_kept + (1 - settings.shaping_kept) * max(1 - 2 * done, 0)
                model.learn(1, log_interval=None, reset_num_timesteps=False)  # one rollout, and its update
            before, steps = steps, model.num_timesteps
            spent = time.process_time() - began
            due = steps * POINTS // settings.steps > before * POINTS // settings.steps
            if due and (point := _take_statistics(learners)):
                curve.append({"steps": steps, "cpu_seconds": round(spent, 1)} | point)
                note = f"success {point['success']:.3f}, moves {point['moves']:.1f}"
            if due or time.monotonic() - saved > SAVE_EVERY:
                _save(learners, folder, curve, steps=steps, spent=spent)
                saved = time.monotonic()
            report(steps, note)
    if steps == first:  # a kill fell within the last save
        _save(learners, folder, curve, steps=steps, spent=spent)
    return steps - first


def _take_statistics(learners: dict[str, Any]) -> dict[str, float]:
    """The episodes that ended since the last call, by the game's own reward. Self-play counts one for each seat."""
    episodes = [episode for model in learners.values() for episode in model.ep_info_buffer]
    wins = sum(sum(model.ep_success_buffer) for model in learners.values())
    for model in learners.values():
        model.ep_info_buffer.clear()
        model.ep_success_buffer.clear()
    if not episodes:
        return {}
    moves, reward = np.mean([(episode["l"], episode["r"]) for episode in episodes], 0).round(4).tolist()
    return {"episodes": len(episodes), "success": round(wins / len(episodes), 4), "moves": moves, "reward": reward}


def _save(learners: dict[str, Any], folder: Path, curve: list[dict[str, float]], **notes: Any) -> None:
    weights: files.Tensors = {}
    moments: files.Tensors = {}
    for name, model in learners.items():
        weights |= files.weights_of(model.policy, name)
        moments |= files.optimizer_of(model.policy, name)
    files.write_tensors(folder / files.POLICIES, weights)
    files.write_tensors(folder / files.RESUME, weights | moments, curve=curve, **notes)
    files.write_curve(folder, curve)


def _restore(learners: dict[str, Any], tensors: files.Tensors, folder: Path) -> None:
    for name, model in learners.items():
        files.restore(model.policy, tensors, name, folder)


def _resume(run: Run, learners: dict[str, Any], folder: Path) -> tuple[int, float, list[dict[str, float]]]:
    """The steps taken, the CPU seconds spent and the curve so far. Play goes on with fresh deals."""
    if not (folder / files.RESUME).exists():
        return 0, 0.0, []
    tensors, notes = files.read_tensors(folder / files.RESUME)
    _restore(learners, tensors, folder)
    for name, model in learners.items():
        files.restore_optimizer(model.policy, tensors, name)
        model.num_timesteps = notes["steps"]
        model.set_random_seed(_seed(run, name, notes["steps"]))
    return notes["steps"], notes["spent"], notes["curve"]
