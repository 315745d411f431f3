"""Reference rounds as a corpus, in the layout of ltprg, which holds colours and grids alike."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from cards_env.files.storage import write_text
from cards_env.reference.base_rules import BaseRules
from cards_env.reference.corpora import ltprg
from cards_env.reference.corpora.rounds import ROLES, SPLITS
from cards_env.reference.game import LISTENER


def corpus_round(rules: BaseRules, game_id: str, number: int, talk: list[str], condition: str) -> dict[str, Any] | None:
    """The finished round as the listener had it, with `talk` in turns. None if it heard or picked nothing."""
    if not "".join(talk[::2]).strip() or rules.picked(0) is None:
        return None
    colours = rules.game.contexts(rules.observations[LISTENER])[0].reshape(rules.game.objects, -1, 3)
    source = next(name for name, kind in ltprg.SOURCES.items() if kind == rules.kind)
    state = {
        "objs": [
            {"shapes": [{"color": hsl} for hsl in cells]}
            for cells in np.broadcast_to(colours, (len(colours), 9, 3)).tolist()
        ],
        "condition": {"source": source, "name": condition},
        "target": int(rules.secret[0]),
        "listenerOrder": list(range(rules.game.objects)),
    }
    return {
        "gameid": game_id,
        "roundNum": number,
        "state": {"state": state},
        "utterances": [
            {"sender": ROLES[turn % 2], "contents": text.strip()} for turn, text in enumerate(talk) if text.strip()
        ],
        "action": {"action": {"lClicked": rules.picked(0)}},
    }


def write_corpus(folder: Path, rounds: list[dict[str, Any]]) -> None:
    """Every round is in the train split."""
    games = sorted({each["gameid"] for each in rounds})
    parts = {split: games if split == "train" else [] for split in SPLITS}
    write_text(folder / ltprg.SPLITS_FILE, json.dumps({"parts": parts}))
    write_text(folder / ltprg.ROUNDS_FOLDER / "0", "".join(json.dumps(each) + "\n" for each in rounds))
