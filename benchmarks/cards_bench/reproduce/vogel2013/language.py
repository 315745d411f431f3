"""How well the spatial language is understood: section 6.1's report, and checks on words that people wrote."""

import re

import numpy as np

from cards_bench.analysis.statistics import share
from cards_bench.analysis.tables import Cell, Table, percent
from cards_env.cards import Board, Formula
from cards_env.cards.language.grounding import ground
from cards_env.cards.language.parser import ParserScores, cross_validate
from cards_env.cards.language.reader.clauses import AT
from cards_env.cards.language.reader.mentions import mentions
from cards_env.cards.language.reader.places import Place
from cards_env.cards.language.reader.statements import Statement
from cards_env.cards.language.reader.tokens import bag
from cards_env.cards.language.semantics import square_meanings
from cards_env.cards.world import DEFAULT_REGIONS, World, load_world
from cards_env.reference import Corpus

PAPER = ParserScores(phrases=577, exact=0.563, domain=0.893, precision=0.861, recall=0.780, f1=0.818)
POSITION = re.compile("top|upper|bottom|lower|left|right|middle|center", re.IGNORECASE)
SIDE = 15  # of the open board


def language_tables(world: World, corpus: Corpus | None = None) -> list[Table]:
    """The 10-fold report on the world's phrases and, given the human games, the checks on people's words."""
    return [classifiers(world)] + ([] if corpus is None else [peoples_words(world, corpus)])


def classifiers(world: World) -> Table:
    phrases = world.phrases
    scores = {
        "split at white space, as in the paper": cross_validate(phrases.texts, phrases.formulae, str.split),
        "lower case, with slips mended": cross_validate(phrases.texts, phrases.formulae, bag),
    }
    notes = ["Precision and recall count literals."]
    if phrases.generated:
        notes.append("The phrases come from model-written templates, so these scores say nothing of the paper's.")
    else:
        scores["the paper's own run"] = PAPER
    rows = [
        [Cell(name), Cell(f"{each.phrases:,}"), *(Cell(f"{score:.3f}") for score in each[1:])]
        for name, each in scores.items()
    ]
    headings = ["words", "phrases", "whole formula", "domain", "precision", "recall", "F1"]
    return Table("Section 6.1: the classifiers, by 10-fold cross-validation", headings, rows, notes)


def one_cell_rounds(corpus: Corpus) -> tuple[list[str], np.ndarray]:
    """The first messages that name a position, in rounds whose grids differ in one cell only, and that cell."""
    grids = corpus.select(kind="grid")
    differs = (grids.objects != grids.objects[:, :1]).any((1, 3))
    firsts = [text.partition("\n")[0] for text in grids.texts]
    rows = [row for row in np.flatnonzero(differs.sum(1) == 1) if POSITION.search(firsts[row])]
    return [firsts[row] for row in rows], differs[rows].argmax(1)


def ninths(world: World) -> dict[Formula | None, int]:
    """For each formula, the ninth of the board that holds the mean of Pr(square | σ), in reading order."""
    formulae, _, meanings = square_meanings(world.phrases, world.board)
    thirds = (3 * (meanings @ (world.board.squares + 0.5)) // world.board.is_open.shape).astype(int)
    return dict(zip(formulae, (thirds @ (3, 1)).tolist(), strict=True))


def first_place(world: World, text: str) -> Formula | None:
    """The first place that a text names, whatever it says of it."""
    place = Place()
    for each in mentions(text)[1]:
        if isinstance(each, Place):
            if not (joined := place.joined(each)):
                break
            place = joined
    reading = ground(world, Statement(AT, place))
    return reading.formula if reading else None


def peoples_words(world: World, corpus: Corpus) -> Table:
    open_world = load_world(Board(np.ones((SIDE, SIDE), bool)), None, DEFAULT_REGIONS)
    (texts, cells), ninth_of = one_cell_rounds(corpus), ninths(open_world)
    named = [first_place(open_world, text) for text in texts]
    colour_talk = [text for text in corpus.select("test", "color").texts if not POSITION.search(text)]
    moves_belief = [any(each.is_claim for each in world.read(text)) for text in colour_talk]
    checks = {
        "the first place named is the right ninth": cells == [ninth_of.get(formula) for formula in named],
        "it is also read as the card's, as in play": cells == [ninth_of.get(open_world.understand(t)) for t in texts],
        "talk of colours moves no belief": ~np.array(moves_belief),
    }
    rows = [[Cell(name), Cell(f"{len(right):,}"), percent(share(right))] for name, right in checks.items()]
    notes = [
        f"The first two rows are the grid rounds in which one cell differs, read on an open {SIDE}×{SIDE} board. The "
        "last is the colour games' test split, less the messages with a word of position. The reader was developed on "
        "the train and dev splits. Grids: McDowell and Goodman 2019. Colours: Monroe, Hawkins, Goodman and Potts 2017."
    ]
    return Table("The reader on people's words", ["check", "messages", "% [95% interval]"], rows, notes)
