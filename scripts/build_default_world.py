"""Writes the default board's phrases, regions and meanings. A change to them is a new version of the Cards games."""

import json

from cards_env.cards.board import DATA, default_board
from cards_env.cards.language.generated import generate_phrases
from cards_env.cards.language.phrases import to_csv
from cards_env.cards.world import DEFAULT_REGIONS, analyse
from cards_env.files.storage import write_text

board = default_board()
phrases = generate_phrases(board, seed=0)
tables = analyse(board, phrases, DEFAULT_REGIONS)
tables["meanings"] = tables["meanings"].round(6)
write_text(DATA / "phrases.csv", to_csv(phrases, board))
write_text(DATA / "world.json", json.dumps({name: table.tolist() for name, table in tables.items()}) + "\n")
