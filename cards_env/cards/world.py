"""A board with its regions and its language: what both players know before the deal."""

import json
from dataclasses import replace
from functools import cache, cached_property, lru_cache
from typing import Any

import numpy as np

from cards_env.cards.board import DATA, Board, default_board
from cards_env.cards.language import parser, semantics
from cards_env.cards.language.formula import BOARD, DIRECTIONS, NOTHING, Formula
from cards_env.cards.language.generated import generate_phrases
from cards_env.cards.language.grounding import Reading, ground
from cards_env.cards.language.phrases import Phrases, read_phrases
from cards_env.cards.language.reader import statements
from cards_env.cards.language.reader.clauses import AT
from cards_env.cards.language.reader.places import Place
from cards_env.cards.language.reader.tokens import bag
from cards_env.cards.language.templates import CHATTER, plain_sentences
from cards_env.errors import InputError, a_path, whole_number
from cards_env.files.storage import Arrays, StrPath, cached_arrays, digest

DEFAULT_REGIONS = 16
MAX_REGIONS = 100
FORMAT = 1  # of what the pipeline caches


class World:
    """It never changes, so copies of a game share it."""

    def __init__(self, board: Board, tables: Arrays, phrases: Phrases | None) -> None:
        self.board = board
        self.region_of = np.array(tables["region_of"], np.int64)  # (squares,)
        self.formulae = [Formula.of(names[0], names[1:]) for names in (text.split(";") for text in tables["formulae"])]
        self.counts = np.array(tables["counts"])  # how often each formula was said
        self.meanings = np.array(tables["meanings"])  # Pr(region | σ), (formulae, regions)
        self.sizes = np.bincount(self.region_of)
        self.regions = len(self.sizes)
        self.prior = self.sizes / len(board)
        self.adjacent = np.zeros((self.regions, self.regions), bool)
        square, step = np.nonzero(board.neighbours >= 0)
        self.adjacent[self.region_of[square], self.region_of[board.neighbours[square, step]]] = True
        np.fill_diagonal(self.adjacent, False)
        self._phrases = phrases
        for shared in (self.region_of, self.counts, self.meanings, self.sizes, self.prior, self.adjacent):
            shared.flags.writeable = False

    def __deepcopy__(self, memo: dict) -> "World":
        return self

    @cached_property
    def phrases(self) -> Phrases:
        return _default_phrases() if self._phrases is None else self._phrases

    @cached_property
    def hops(self) -> np.ndarray:
        """The fewest travel actions between each two regions."""
        from scipy.sparse.csgraph import shortest_path

        return shortest_path(self.adjacent.astype(float), unweighted=True).astype(np.int64)

    @cached_property
    def parser(self) -> parser.Parser:
        """Trained on the phrases, and on small talk that means nothing."""
        texts, formulae = self.phrases.texts + CHATTER, self.phrases.formulae + [NOTHING] * len(CHATTER)
        key = digest(FORMAT, list(map(bag, texts)), formulae, parser.STRENGTH)
        arrays = cached_arrays("parser", key, lambda: parser.Parser.train(texts, formulae, bag).arrays)
        return parser.Parser(arrays, bag)

    @property
    def has_own_phrases(self) -> bool:
        return self._phrases is not None and not self._phrases.generated

    def sentences(self, message: Formula) -> list[str]:
        """What a speaker may say for a message: people's own phrases, if there are any that are read as meant."""
        pairs = zip(self.phrases.texts, self.phrases.formulae, strict=True) if self.has_own_phrases else ()
        texts = [text for text, each in pairs if each == message and self.understand(text) == message]
        return texts or plain_sentences(message)

    def read(self, text: str) -> tuple[Reading, ...]:
        """What a text says, in order."""
        return _read(self, text)

    def understand(self, text: str) -> Formula | None:
        """Where a text first says that the card is, as an attested formula, or None if it does not say."""
        return next((each.formula for each in self.read(text) if each.act == AT), None)

    @cached_property
    def meaning_of_phrase(self) -> dict[str, Formula]:
        return dict(zip(self.phrases.texts, self.phrases.formulae, strict=True))

    def nearest(self, formula: Formula) -> Formula | None:
        """The attested formula that comes closest without adding to what was said, or None if there is none."""

        def kept(other: Formula) -> tuple[bool, int, int]:
            return other.domain == formula.domain, len(set(other.literals) & set(DIRECTIONS)), len(other.literals)

        # Where a place has no name here, its directions are taken to be the board's.
        domain = formula.domain if any(other.domain == formula.domain for other in self.formulae) else BOARD
        said = set(formula.literals)
        implied = [other for other in self.formulae if other.domain == domain and said.issuperset(other.literals)]
        best = max(implied, key=kept, default=NOTHING)
        return None if best == NOTHING else best


@lru_cache(maxsize=2**14)  # agents say the same few hundred sentences again and again
def _read(world: World, text: str) -> tuple[Reading, ...]:
    found = statements.read(text, world.parser.alone if world.has_own_phrases else None)
    if not found and world.has_own_phrases and (formula := world.meaning_of_phrase.get(text)):
        found = (statements.Statement(AT, Place(frozenset(formula.literals), formula.domain)),)
    readings = filter(None, (ground(world, statement) for statement in found))
    return tuple({reading.words: reading for reading in readings}.values())


def analyse(board: Board, phrases: Phrases, regions: int) -> Arrays:
    """The paper's section 3, from phrases to the tables that make a `World`."""
    formulae, counts, on_squares = semantics.square_meanings(phrases, board)
    region_of = semantics.cluster(on_squares, regions)
    return {
        "region_of": region_of,
        "formulae": np.array([";".join([formula.domain, *formula.literals]) for formula in formulae]),
        "counts": counts,
        "meanings": semantics.region_meanings(on_squares, region_of),
    }


def load_world(board: StrPath | Board | None, phrases: StrPath | None, regions: int) -> World:
    regions = whole_number("regions", regions, 2, MAX_REGIONS)
    if board is None and phrases is None:
        return _default_world() if regions == DEFAULT_REGIONS else _build(default_board(), _default_phrases(), regions)
    from cards_env.cards.board.files import checked, read_board

    name = "The board" if isinstance(board, Board) else f"The board {board or phrases}"
    if board is not None:
        board = checked(board, name) if isinstance(board, Board) else read_board(a_path("board", board))
    table = None
    if phrases is not None:
        table, board = read_phrases(a_path("phrases", phrases), board)
    assert board is not None
    if len(board) < regions:
        raise InputError(f"{name} has {len(board)} open squares, fewer than its {regions} regions. Lower `regions`.")
    return _build(board, table or generate_phrases(board), regions)


def _build(board: Board, phrases: Phrases, regions: int) -> World:
    key = digest(FORMAT, board.is_open, phrases.formulae, phrases.squares, regions, semantics.BANDWIDTH)
    return World(board, cached_arrays("world", key, lambda: analyse(board, phrases, regions)), phrases)


@cache
def _default_phrases() -> Phrases:
    return replace(read_phrases(DATA / "phrases.csv", default_board())[0], generated=True)


@cache
def _default_world() -> World:
    tables: dict[str, Any] = json.loads((DATA / "world.json").read_text())
    return World(default_board(), tables, None)
