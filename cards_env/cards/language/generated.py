"""Located phrases for a board that people have not talked about."""

import numpy as np

from cards_env.cards.board import Board
from cards_env.cards.language.formula import BOARD, CORNERS, PAPER_MESSAGES, Formula
from cards_env.cards.language.phrases import Phrases
from cards_env.cards.language.templates import sentence

REACH = 0.3  # how far a direction word carries, as a share of its domain's extent
MANNER = {"approx": 1.4, "precise": 0.5, "corner": 0.7}  # what each does to that reach
SIDES = [("top", "middle"), ("bottom", "middle"), ("middle", "left"), ("middle", "right")]
PLACE_PHRASES = 12  # for each formula about a named place; those about the whole board get multiples


def generate_phrases(board: Board, seed: int = 0) -> Phrases:
    """Each formula is said a number of times, on squares drawn by how well it fits them."""
    rng = np.random.default_rng(seed)
    texts, formulae, squares = [], [], []
    for formula, times in _repertoire(board).items():
        fit = aptness(formula, board)
        if formula.domain == BOARD or fit.max() > 0.6:  # a C has no middle right
            squares.append(rng.choice(len(board), times, p=fit / fit.sum()))
            texts += [sentence(formula, rng) for _ in range(times)]
            formulae += [formula] * times
    return Phrases(texts, formulae, np.concatenate(squares), generated=True)


def _repertoire(board: Board) -> dict[Formula, int]:
    words, corners = [each.literals for each in PAPER_MESSAGES], [each.literals for each in CORNERS]
    spots = words + corners + SIDES
    times = {Formula.of(BOARD, (*spot, manner)): 2 for spot in spots for manner in ("approx", "precise")}
    times |= {Formula.of(BOARD, (*spot, "corner")): 3 for spot in corners}
    times |= {Formula.of(BOARD, (*spot, "wall")): 2 for spot in words[1:]}
    times |= {Formula.of(BOARD, spot): 6 for spot in corners + SIDES}
    times |= dict.fromkeys(PAPER_MESSAGES, 16)
    for place in board.places:
        times[Formula.of(place)] = 3
        parts = [("approx",), ("entrance",)] + ([] if place == "deadend" else words)
        parts += [] if place in ("deadend", "hall") else [(*corner, "corner") for corner in corners]
        times |= {Formula.of(place, part): 1 for part in parts}
    return {formula: count * PLACE_PHRASES for formula, count in times.items()}


def aptness(formula: Formula, board: Board) -> np.ndarray:
    """How well `formula` describes each square, from 0 to 1."""
    has = formula.literals.__contains__
    inside = board.places.get(formula.domain, np.ones(len(board), bool))
    low, high = board.squares[inside].min(0), board.squares[inside].max(0)
    down, across = ((board.squares - low + 0.5) / (high - low + 1)).T  # from 0 to 1 over the domain
    reach = REACH * np.prod([scale for literal, scale in MANNER.items() if has(literal)])
    misfit = np.zeros(len(board))
    for position, start, end in [(down, "top", "bottom"), (across, "left", "right")]:
        if has(start) or has(end):
            misfit += ((position if has(start) else 1 - position) / reach) ** 2
        elif has("middle"):
            misfit += ((position - 0.5) / (0.6 * reach)) ** 2
        elif any(map(has, ("top", "bottom", "left", "right"))):
            misfit += ((position - 0.5) / 0.7) ** 2  # in a corner one would more often name the corner
    beside = np.append(inside, False)[board.neighbours]  # (squares, 4); a wall's -1 reads the appended False
    if has("entrance"):
        inside = inside & (~beside & (board.neighbours >= 0)).any(1)
    elif has("approx") and formula.domain != BOARD:
        inside = inside | beside.any(1)
    if has("wall"):
        inside = inside & (board.neighbours < 0).any(1)
    return inside * np.exp(-np.minimum(misfit, 500))
