"""Vogel et al.'s Figure 2, and the meaning of each message."""

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from cards_env.cards import CardsGame
from cards_env.cards.search.picture import region_colours

WALL = 0.2
COLUMNS = 3


def _paint(axes: Axes, game: CardsGame, colours: np.ndarray) -> None:
    pixels = np.full((*game.world.board.is_open.shape, 3), WALL)
    pixels[game.world.board.is_open] = colours
    axes.imshow(pixels, interpolation="nearest")


def regions(game: CardsGame) -> Figure:
    figure = Figure(figsize=(6, 4.5), layout="constrained")
    axes = figure.subplots()
    axes.set_axis_off()
    _paint(axes, game, region_colours(game.world))
    for region, (row, column) in enumerate(game.world.board.squares[game.square_of]):
        axes.text(column, row, str(region), ha="center", va="center", fontsize=8, weight="bold")
    return figure


def meanings(game: CardsGame) -> Figure:
    rows = -(-len(game.messages) // COLUMNS)
    figure = Figure(figsize=(10, 2.5 * rows), layout="constrained")
    grid, heat = figure.subplots(rows, COLUMNS), ScalarMappable(Normalize(0, game.likelihood.max()), colormaps["Reds"])
    for axes in grid.flat:
        axes.set_axis_off()
    for axes, message, likelihood in zip(grid.flat, game.messages, game.likelihood, strict=False):
        _paint(axes, game, heat.to_rgba(likelihood)[game.world.region_of, :3])
        axes.set_title(message.words, parse_math=False)
    figure.colorbar(heat, ax=grid, label="Pr(message | region), by equation 1", shrink=0.8)
    return figure
