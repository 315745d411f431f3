"""One game as an animated GIF."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from cards_env.agents import AgentName, Replay, check_replays, make_batch_agent
from cards_env.batch import Batch, make_batch
from cards_env.errors import InputError, whole_number
from cards_env.storage import Arrays, StrPath, atomic
from cards_env.streams import stream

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
    for step, beliefs in enumerate(_play(batch, team, seed)):
        if step % stride == 0 or not batch.live[0]:
            if len(frames) == MOST_FRAMES:
                frames, stride = frames[::2], 2 * stride
            speaks = any(said.any() for said in rules.spoken().values())
            duration = max(frame_ms, SPEECH_MS * speaks) if batch.live[0] else LAST_FRAME_MS
            frames.append((rules.draw_picture(0, beliefs).quantize(255, dither=Dither.NONE), duration))
    (first, *rest), durations = zip(*frames, strict=True)
    with atomic(Path(path)) as scratch:
        first.save(scratch, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
    return bool(rules.success[0]), int(rules.moves[0])


def _play(batch: Batch, team: Sequence[AgentName], seed: int) -> Iterator[Arrays]:
    """Pauses before each step and at the end, with the beliefs on which the seats have just chosen their actions."""
    game, rules = batch.game, batch.rules
    if isinstance(team, str) or len(team) != len(game.seats):
        raise InputError(f"A team is a list of agents for {' and '.join(game.seats)}, not {team!r}.")
    agents = {seat: make_batch_agent(name, game, seat) for seat, name in zip(game.seats, team, strict=True)}
    check_replays(game, [seat for seat, agent in agents.items() if isinstance(agent, Replay)], rules.channel)
    for seat, agent in agents.items():
        agent.reset_batch(batch.live.copy(), stream(seed, seat))
        if isinstance(agent, Replay):
            agent.cue(rules.recorded_actions(seat))
    beliefs: Arrays = {}
    while batch.live[0]:
        movers = game.turns[batch.turn]
        actions = {seat: agents[seat].act_batch(batch.observe(seat), batch.live.copy()) for seat in movers}
        for seat in movers:
            if getattr(held := getattr(agents[seat], "beliefs", None), "shape", None) == (1, game.secrets):
                beliefs[seat] = held[0].copy()  # type: ignore[index]
        yield beliefs
        batch.step(actions)
    yield beliefs
