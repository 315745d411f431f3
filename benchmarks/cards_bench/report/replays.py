"""Sample episodes as pictures. A run stores only their actions and beliefs, so they are dealt and played again."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image

from cards_bench.setting_tables import Tables
from cards_env import Batch, InputError, make_batch
from cards_env.drawing import data_url
from cards_env.rollout import Rollout, Scripted

MOST_REPLAYS = 16  # for one setting
MOST_FRAMES = 32  # a longer episode shows evenly spaced moves, and its first messages


@dataclass(frozen=True)
class Replay:
    title: str
    frames: list[str]  # pictures, as URLs
    talk: list[str]


def draw_replays(tables: Tables, stored: list[dict[str, Any]]) -> list[Replay]:
    """Newcomers' episodes first, then the best teams'. Every team is shown once before any is shown twice."""
    setting = tables.setting
    rank = {score["team"]: place for place, score in enumerate(tables.ranked)}
    mine = [replay for replay in stored if replay["setting"] == tables.title and replay["team"] in rank]
    mine.sort(key=lambda each: (not tables.has_newcomer(each["team"]), each["episode"], rank[each["team"]]))
    if not mine:
        return []
    batch = make_batch(setting["game"], 1, False, **setting["options"])
    if batch.game.fingerprint != setting["fingerprint"]:
        raise InputError("The game's board or options have changed since the run.")
    return [_draw(batch, replay, tables.team_name(replay["team"])) for replay in mine[:MOST_REPLAYS]]


def _scripts(steps: list[dict[str, Any]]) -> dict[str, Scripted]:
    moves = {seat: [step[seat] for step in steps if seat in step] for seat in set().union(*steps)}
    return {seat: Scripted([m["action"] for m in own], [m.get("belief") for m in own]) for seat, own in moves.items()}


def _draw(batch: Batch, replay: dict[str, Any], team: str) -> Replay:
    rules, steps, talk, frames = batch.rules, replay["steps"], [], []
    batch.start(replay["seed"], replay["episode"])
    shown = {len(steps)} if batch.game.one_turn_each else set(np.linspace(0, len(steps), MOST_FRAMES).round())
    for step, said, beliefs in Rollout(batch, _scripts(steps)).frames():
        talk += [f"{step}. {seat}: {words}" for seat, words in said.items()]
        if step in shown or (said and len(talk) <= 4 and len(shown) > 1):
            frames.append(data_url(rules.draw_picture(0, beliefs).quantize(96, dither=Image.Dither.NONE)))
    ending = "forfeited" if replay.get("forfeited") else "won" if rules.success[0] else "lost"
    length = f" in {rules.moves[0]} moves" * (not batch.game.one_turn_each)
    return Replay(f"{team}, episode {replay['episode']}: {ending}{length}", frames, talk)
