"""Scores the reader on labelled sentences, by the rules of tests/data/held_out/README.md. It prints only totals.

python scripts/score_reader.py tests/data/held_out/cards_sentences.jsonl
"""

import argparse
import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import cards_env
from cards_env.cards import Board, CardsGame
from cards_env.cards.language.grounding import Reading
from cards_env.cards.six.messages import AREAS, area_masks

Claim = dict[str, Any]  # {"is": bool, "place": an area's name or [row, column]}


def matches(game: CardsGame, reading: Reading, claim: Claim) -> bool:
    if (reading.act == "at") != claim["is"] or reading.is_counted == isinstance(claim["place"], str):
        return False
    if reading.is_counted:
        return bool(np.abs(game.world.board.squares[reading.squares] - claim["place"]).sum(1).max() <= 1)
    sides = [word for word in reading.formula.literals if word in ("top", "bottom", "left", "right")]
    return (" ".join(sides) or "middle") == claim["place"]


def is_right(game: CardsGame, text: str, claims: list[Claim]) -> bool:
    readings = [reading for reading in game.read(text) if reading.is_claim]
    fits = np.array([matches(game, reading, claim) for reading in readings for claim in claims])
    fits = fits.reshape(len(readings), len(claims))
    return bool(fits.any(0).all() and fits.any(1).all())


def is_wrong_way(game: CardsGame, text: str, claims: list[Claim]) -> bool:
    board, evidence = game.world.board, game.evidence(text)[game.world.region_of]
    if not claims:
        return bool(np.ptp(evidence) > 0)
    for claim in claims:
        if isinstance(claim["place"], str):
            squares = area_masks(*board.is_open.shape)[AREAS.index(claim["place"]), board.is_open.ravel()]
        else:
            distance = np.abs(board.squares - claim["place"]).sum(1)
            squares = distance == distance.min()
        change = evidence[squares].mean() / evidence.mean() - 1
        if (-change if claim["is"] else change) > 1e-9:
            return True
    return False


def score(lines: list[dict[str, Any]]) -> pd.DataFrame:
    """Belief is that of `Cards-v0`. Claims are read on its board with no inner walls, where every label is open."""
    game = cards_env.make_game("Cards-v0", english=True)
    inside = np.ones(np.subtract(game.world.board.is_open.shape, 2), bool)
    open_game = cards_env.make_game("Cards-v0", english=True, board=Board(np.pad(inside, 1)))
    table = pd.DataFrame(
        {
            "kind": line["kind"],
            "sentences": 1,
            "read rightly": int(is_right(open_game, line["text"], line["card"])),
            "wrong way": int(is_wrong_way(game, line["text"], line["card"])),
        }
        for line in lines
    )
    return pd.concat([table, table.assign(kind="all")]).groupby("kind", sort=False).sum()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sentences", type=Path)
    print(score([*map(json.loads, parser.parse_args().sentences.read_text(encoding="utf-8").splitlines())]))
