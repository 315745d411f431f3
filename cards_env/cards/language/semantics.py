"""Section 3 of the paper: from located phrases to meanings over squares, to regions, to a listener's likelihoods."""

import numpy as np

from cards_env.cards.board import Board
from cards_env.cards.language.formula import Formula
from cards_env.cards.language.phrases import Phrases
from cards_env.errors import InputError

BANDWIDTH = 0.14  # of the Gaussian smoothing kernel, as a share of √squares: 2.1 squares on the default board
FLOOR = 0.05  # the share of messages that a listener puts down to noise, so that no belief is driven to zero


def square_meanings(phrases: Phrases, board: Board) -> tuple[list[Formula], np.ndarray, np.ndarray]:
    """The distinct formulae, how often each was said, and Pr(square | σ) as (formulae, squares)."""
    from scipy.ndimage import gaussian_filter

    def smooth(on_squares: np.ndarray) -> np.ndarray:
        grid = np.zeros(board.is_open.shape)
        grid[board.is_open] = on_squares
        return gaussian_filter(grid, BANDWIDTH * np.sqrt(len(board)), mode="constant")[board.is_open]

    rows = {formula: row for row, formula in enumerate(sorted(set(phrases.formulae)))}
    counts = np.zeros((len(rows), len(board)))
    np.add.at(counts, (np.array([rows[formula] for formula in phrases.formulae]), phrases.squares), 1)
    # Dividing by the smoothed floor keeps corridors and edges from losing their share to the walls.
    density = np.array([smooth(row) for row in counts]) / smooth(np.ones(len(board)))
    return list(rows), counts.sum(1), density / density.sum(1, keepdims=True)


def cluster(meanings: np.ndarray, regions: int) -> np.ndarray:
    """Each square's region, by k-means on its vector of Pr(square | σ). Regions are numbered in reading order."""
    from sklearn.cluster import KMeans

    if (distinct := len(np.unique(meanings.T, axis=0))) < regions:
        raise InputError(f"The phrases tell only {distinct} kinds of square apart, too few for {regions} regions.")
    labels = KMeans(regions, n_init=10, random_state=0).fit_predict(meanings.T)
    return np.unique(labels, return_index=True)[1].argsort().argsort()[labels]


def region_meanings(meanings: np.ndarray, region_of: np.ndarray) -> np.ndarray:
    """Pr(region | σ) ∝ the mean of Pr(square | σ) over the region's squares, as (formulae, regions)."""
    means = np.array([np.bincount(region_of, row) for row in meanings]) / np.bincount(region_of)
    return means / means.sum(1, keepdims=True)


def likelihoods(meanings: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Equation 1: Pr(σ | region) ∝ Pr(region | σ) Pr(σ), over the messages given, as (messages, regions)."""
    joint = meanings * counts[:, None] + 1e-12
    return (1 - FLOOR) * joint / joint.sum(0) + FLOOR / len(joint)
