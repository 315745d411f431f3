"""One game as an animated GIF."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cards_env.agents import AgentName
from cards_env.core.batch import make_batch
from cards_env.core.rollout import Rollout
from cards_env.errors import whole_number
from cards_env.files.storage import StrPath, atomic

MOST_FRAMES = 400  # a longer game shows every second step, or every fourth, and so on
SPEECH_MS, LAST_FRAME_MS = 1500, 2500


def save_gif(
    path: StrPath,
    game: str,
    team: Sequence[AgentName],
    seed: int = 0,
    deal: int = 0,
    frame_ms: int = 500,
    **options: Any,
) -> tuple[bool, int]:
    """Lets `team`, an agent for each seat, play one deal and saves it. Returns whether they won, and the moves taken.

    Where an agent has `beliefs` and the game's picture has room for them, they are drawn too.
    """
    from PIL.Image import Dither, Image

    frame_ms = whole_number("frame_ms", frame_ms, 20, 60_000)
    batch = make_batch(game, 1, False, **options)
    batch.start(seed, whole_number("deal", deal, 0, 2**62))
    rules, stride = batch.rules, 1
    frames: list[tuple[Image, int]] = []
    for step, said, beliefs in Rollout.of_team(batch, team, seed).frames():
        if step % stride == 0 or not batch.live[0]:
            if len(frames) == MOST_FRAMES:
                frames, stride = frames[::2], 2 * stride
            duration = max(frame_ms, SPEECH_MS * bool(said)) if batch.live[0] else LAST_FRAME_MS
            frames.append((rules.draw_picture(0, beliefs).quantize(255, dither=Dither.NONE), duration))
    (first, *rest), durations = zip(*frames, strict=True)
    with atomic(Path(path)) as scratch:
        first.save(scratch, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
    return bool(rules.success[0]), int(rules.moves[0])
