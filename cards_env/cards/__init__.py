"""The Cards task of Vogel et al. 2013: two players search a maze for the Ace of Spades."""

from cards_env.cards.board import Board, generate_maze
from cards_env.cards.language.formula import Formula
from cards_env.cards.search.game import CardsGame, MazeGame

__all__ = ["Board", "CardsGame", "Formula", "MazeGame", "generate_maze"]
