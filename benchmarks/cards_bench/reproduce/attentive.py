"""A listener beside the people who played, and the speakers beside them too."""

import re
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from cards_agents import load_listener, load_speaker
from cards_agents.rsa.listener import Listener
from cards_agents.rsa.picture import attention_picture
from cards_agents.rsa.text import split_words
from cards_agents.rsa.training.folder import train
from cards_agents.rsa.training.rounds import require
from cards_agents.rsa.training.settings import Settings
from cards_bench.analysis.statistics import paired, share
from cards_bench.analysis.tables import NOTHING, Cell, Table, percent
from cards_bench.reproduce.attentive_words import DOUBTFUL, WRONG, hard_descriptions, hue_cells
from cards_bench.reproduce.studies import NAMES, train_runs, write_report
from cards_env.reference import Corpus, sample_contexts
from cards_env.reference.contexts import CONDITIONS, KINDS

BINS = 10  # of confidence, equally wide
FRESH_ROUNDS = 5000
HELD_OUT_STEPS = 800
WORDINGS = {
    "a denial": r"\b(not|no|without|isn'?t)\b",
    "a comparative": r"\b(more|most|less|least|(bright|dark|light|dull|green|blu|gr[ae]y|pink)(er|est))\b",
}
EXAMPLE = "bright green top left, and the bottom right is not blue"
EXAMPLE_GRID = np.array([[120, 20, 300], [50, 200, 0], [270, 170, 340]]).reshape(9)


def measure(corpus: Corpus, name: str, out: Path, descriptions: Path | None = None) -> list[Table]:
    """Scores the attentive agent `name`, also on a file of hard `descriptions`, and writes the report in `out`."""
    listener = load_listener(name)
    parts = {(k, split): require(corpus.select(split, k), f"{k} {split}") for k in KINDS for split in ("dev", "test")}
    hard = [hard_descriptions(listener, descriptions)] if descriptions else []
    picture = attention_picture(listener, EXAMPLE, _example_grids())
    judges = {"l0": load_listener("l0"), "l1": load_listener("l1")}
    judges["a held-out listener"] = held_out_listener(corpus, out / "held-out-listener")
    tables = [
        accuracy(listener, parts),
        *hard,
        wordings(listener, parts),
        speakers(name, judges | {"attentive": listener}, parts),
    ]
    pictures = {"attention.png": ("Where each word looked", picture)}
    write_report(out / "report.md", "The attentive agent", "By `cards-bench reproduce attentive`.", tables, pictures)
    return tables


def calibration_error(beliefs: np.ndarray, target: np.ndarray) -> float:
    """The expected gap between confidence in the pick and its accuracy (Guo and others, 2017)."""
    confidence, right = beliefs.max(axis=1), beliefs.argmax(axis=1) == target
    bins = np.minimum(confidence * BINS, BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, confidence - right)).sum() / len(target))


def accuracy(listener: Listener, parts: dict[tuple[str, str], Corpus]) -> Table:
    columns = []
    for rounds in parts.values():
        games, blind = rounds.game_ids, _right(listener, [""] * len(rounds), rounds)
        shuffled = _right(listener, np.random.default_rng(0).permutation(rounds.texts).tolist(), rounds)
        started, beliefs = time.process_time(), listener.listen(rounds.texts, rounds.contexts)
        speed, right = len(rounds) / (time.process_time() - started), beliefs.argmax(axis=1) == rounds.target
        column = {
            "attentive": percent(share(right, games)),
            "people": percent(share(rounds.correct, games)),
            "attentive less people": percent(paired(right, rounds.correct, games), "+"),
        }
        for index, condition in enumerate(CONDITIONS):
            column[condition] = _beside_people(right, rounds, rounds.condition == index)
        columns.append(
            column
            | {
                "with no words": percent(share(blind, games)),
                "with another round's words": percent(share(shuffled, games)),
                "expected calibration error": Cell(f"{calibration_error(beliefs, rounds.target):.4f}"),
                "rounds a second of CPU": Cell(f"{round(speed, -2):,.0f}"),
            }
        )
    note = "In percent, with 95% intervals over games. People's accuracy is in round brackets."
    return _table("Listening to people", [f"{NAMES[kind]}, {split}" for kind, split in parts], columns, note)


def wordings(listener: Listener, parts: dict[tuple[str, str], Corpus]) -> Table:
    columns = []
    for rounds in (parts[kind, "dev"] for kind in KINDS):
        right, rng = _right(listener, rounds.texts, rounds), np.random.default_rng(0)
        rewritten = {"as typed": rounds.texts, "in capitals": [text.upper() for text in rounds.texts]}
        rewritten["with a typo added"] = [mistype(text, rng) for text in rounds.texts]
        column = {how: percent(share(_right(listener, rewritten[how], rounds), rounds.game_ids)) for how in rewritten}
        for wording, pattern in WORDINGS.items():
            chosen = np.array([bool(re.search(pattern, text.lower())) for text in rounds.texts])
            column[f"those with {wording}"] = _beside_people(right, rounds, chosen)
        columns.append(column)
    note = "On dev. A typo drops, doubles, swaps or replaces a letter in one word of four letters or more."
    return _table("Ways of writing", [NAMES[kind] for kind in KINDS], columns, note)


def mistype(text: str, rng: np.random.Generator) -> str:
    if not (words := list(re.finditer(r"[^\W\d]{4,}", text))):
        return text
    word = words[rng.integers(len(words))]
    place = rng.integers(word.start(), word.end() - 1)
    one, two = text[place], text[place + 1]
    slip = rng.choice([two, one + one + two, two + one, chr(ord("a") + rng.integers(26)) + two])
    return text[:place] + slip + text[place + 2 :]


def held_out_listener(corpus: Corpus, folder: Path) -> Listener:
    """An attentive listener that learned from the test split's players alone, whom no speaker here has heard."""
    others = corpus[corpus.split != "train"]
    others = replace(others, split=np.where(others.split == "test", "train", "dev"))
    settings = Settings(steps=HELD_OUT_STEPS, check_every=HELD_OUT_STEPS, dev_rounds=1000)
    train_runs([lambda: bool(train("attentive", others, folder, settings).new)], 1, folder)
    return load_listener(folder)


def speakers(name: str, listeners: dict[str, Listener], parts: dict[tuple[str, str], Corpus]) -> Table:
    rows = []
    for kind in KINDS:
        dev, (contexts, target) = parts[kind, "dev"], sample_contexts(kind, FRESH_ROUNDS, seed=1)
        spoken: dict[str, tuple] = {"people": (dev.texts, dev.contexts, dev.target, dev.game_ids)}
        for label, agent in {"attentive": name, "s1": "s1", "s0": "s0"}.items():
            spoken[label] = load_speaker(agent).describe(contexts, target), contexts, target, None
        six, meant = sample_contexts(kind, FRESH_ROUNDS // 2, seed=1, condition="close", objects=6)
        spoken["attentive, among six close objects"] = load_speaker(name).describe(six, meant), six, meant, None
        human = {tuple(split_words(text)) for text in parts[kind, "test"].texts}
        for label, (texts, seen, meant, games) in spoken.items():
            words = [tuple(split_words(text)) for text in texts]
            understood = [share(one.listen(texts, seen).argmax(axis=1) == meant, games) for one in listeners.values()]
            style = f"{np.mean(list(map(len, words))):.1f}", f"{100 * np.mean([said in human for said in words]):.0f}"
            hues = (
                hue_cells(texts, seen[np.arange(len(meant)), meant])
                if label.startswith("attentive")
                else [Cell(NOTHING)] * 2
            )
            rows.append([Cell(NAMES[kind]), Cell(label), *map(percent, understood), *map(Cell, style), *hues])
    headings = ["game", "speaker", *(f"understood by {label}" for label in listeners), "tokens", "said by a person"]
    headings += ["doubtful hue", "wrong hue"]
    note = (
        f"In percent. People speak on the dev rounds, and the others on {FRESH_ROUNDS:,} generated contexts, "
        "or half as many of six. "
        "The held-out listener is an attentive one that was trained on the test split alone. "
        "A message was said by a person if someone in the test split wrote it word for word. "
        f"A named hue is doubtful if the colour is over {DOUBTFUL} (CIEDE2000) from all of that hue in the xkcd "
        f"survey, and wrong if it is over {WRONG}."
    )
    return Table("Speaking", headings, rows, [note], names=2)


def _right(listener: Listener, texts: list[str], rounds: Corpus) -> np.ndarray:
    return listener.listen(texts, rounds.contexts).argmax(axis=1) == rounds.target


def _beside_people(right: np.ndarray, rounds: Corpus, chosen: np.ndarray) -> Cell:
    if not chosen.any():
        return Cell(NOTHING)
    ours = percent(share(right[chosen], rounds.game_ids[chosen]))
    return Cell(ours.text, f"{ours.interval} ({100 * rounds.correct[chosen].mean():.1f})")


def _table(title: str, headings: list[str], columns: list[dict[str, Cell]], note: str) -> Table:
    rows = [[Cell(label), *(column[label] for column in columns)] for label in columns[0]]
    return Table(title, ["", *headings], rows, [note])


def _example_grids() -> np.ndarray:
    """Each of the last two fails one half of EXAMPLE."""
    grids = np.tile(np.stack([EXAMPLE_GRID, np.full(9, 60), np.full(9, 50)], axis=1), (3, 1, 1))
    grids[:, 0, 1], grids[1, 8, 0] = (95, 95, 25), 220
    return grids
