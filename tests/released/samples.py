"""What is read from the samples. The release and today's code are both asked through these functions."""

import json
from pathlib import Path

import numpy as np

import cards_agents
import cards_env
from cards_bench import read_run
from cards_env.reference import Corpus, read_corpus, sample_contexts

DATA = Path(__file__).parent / "data"
RUNS = ["run", "play-cards", "play-colors"]
HUES = ["red", "yellow", "green", "cyan", "blue", "purple"]
GAMES = {
    "cards": ("Cards-v0", {}),
    "small": ("Cards-v0", {"regions": 4}),
    "colors": ("ColorReference-v0", {}),
    "grids": ("GridReference-v0", {}),
    "symbols": ("ColorReference-v0", {"symbols": 4, "message_length": 2}),
}
PLAYERS = [  # an agent, a key of GAMES and a seat
    "ppo cards player_0",
    "ppo-dialog cards player_1",
    "ppo colors listener_0",
    "checkpoints/ppo small player_1",
    "checkpoints/recurrent-ppo small player_0",
    "checkpoints/dqn small player_0",
    "checkpoints/ppo-unfinished small player_0",
    "checkpoints/ppo-symbols symbols speaker_0",
    "checkpoints/ppo-symbols symbols listener_0",
    "checkpoints/s0 grids speaker_0",
    "checkpoints/l0 grids listener_0",
    "checkpoints/l1 colors listener_0",
    "s1:checkpoints/l1 colors speaker_0",
    "checkpoints/attentive colors speaker_0",
    "checkpoints/attentive colors listener_0",
]
LISTENERS = {"checkpoints/l0": "grid", "checkpoints/l1": "color", "checkpoints/attentive": "color"}


def toy_corpus():
    """Generated rounds, whose speaker names the hue of the target."""
    rows = np.arange(720)
    colors, target = sample_contexts("color", len(rows), seed=0, condition="far")
    return Corpus(
        texts=[HUES[(hue + 30) // 60 % 6] for hue in colors[rows, target, 0]],
        objects=colors[:, :, None].repeat(9, axis=2),
        target=target,
        clicked=target,
        condition=rows % 3,
        game_ids=(rows // 10).astype(str),
        round_numbers=rows % 10,
        kind=np.where(rows // 60 % 3, "color", "grid"),
        split=np.array(["train"] * 4 + ["dev", "test"])[rows // 10 % 6],
    )


def actions_of(player):
    """What an agent does on the saved observations. It sees them twice, so that its memory counts."""
    name, key, seat = player.split()
    game = cards_env.make_game(GAMES[key][0], **GAMES[key][1])
    with np.load(DATA / "observations.npz") as saved:
        seen = {part: saved[f"{key}/{seat}/{part}"] for part in game.observation_space(seat)}
    live = np.ones(len(next(iter(seen.values()))), bool)
    agent = cards_env.make_agent(name, game, seat)
    agent.reset_batch(live, np.random.default_rng(0))
    actions = np.concatenate([agent.act_batch(seen, live) for _ in range(2)])
    return [cards_env.decode(row) for row in actions] if actions.size > 100 * len(actions) else actions.tolist()


def beliefs_of(listener):
    contexts, _ = sample_contexts(LISTENERS[listener], len(HUES), seed=1)
    return cards_agents.load_listener(listener).listen(HUES, contexts).astype(float).round(6).tolist()


def tables_of(run):
    """Rows and means. Intervals, and the verdicts that rest on them, may change from release to release."""
    results, tables = read_run(run), {}
    for name in ("episodes", "control_episodes", "scores", "controls", "maxims", "crossplay", "by_label"):
        columns = json.loads(getattr(results, name).to_json(orient="columns"))
        tables[name] = {
            column: list(cells.values())
            for column, cells in columns.items()
            if not column.endswith(("low", "high")) and column not in ("verdict", "in_words")
        }
    return tables


def rounds_of(corpus):
    rounds = read_corpus(corpus)
    return {name: np.asarray(getattr(rounds, name)).tolist() for name in ("texts", "contexts", "target", "clicked")}
