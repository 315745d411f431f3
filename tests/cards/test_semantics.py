"""Section 3 of the paper, on cases small enough to work by hand, and the world that ships."""

from itertools import product

import numpy as np
import pytest

import cards_env
from cards_env import InputError
from cards_env.cards import Board, Formula, generate_maze
from cards_env.cards.language import semantics
from cards_env.cards.language.formula import DOMAINS, LITERALS, NOTHING
from cards_env.cards.language.generated import generate_phrases
from cards_env.cards.language.parser import Parser, ParserScores, cross_validate
from cards_env.cards.language.phrases import Phrases

TOP, LEFT = Formula.of("BOARD", ["top"]), Formula.of("BOARD", ["left"])
TABLE_1 = (
    "BOARD, SQUARE, right, middle, top, left, bottom, corner, approx, precise, entrance, C_room, hall, room, "
    "sideways_C, loop, reverse_C, U_room, T_room, deadend, wall, sideways_F"
)
WORLD = cards_env.make_game("Cards-v0").world


def test_a_formula_has_one_spelling():
    formula = Formula.of("c room.", ["Corner", " TOP", "top", "", "ｌｅｆｔ"])
    assert formula == Formula("C_room", ("top", "left", "corner"))
    assert (str(formula), formula.words) == ("C_room(top ∧ left ∧ corner)", "C room top left corner")


def test_equation_1():
    """Pr(σ) is 3/4 and 1/4. In the first region the joint is .6 and .1, and in the second .15 and .15."""
    exact = np.array([[6 / 7, 1 / 2], [1 / 7, 1 / 2]])
    floored = 0.95 * exact + 0.05 / 2
    assert semantics.likelihoods(np.array([[0.8, 0.2], [0.4, 0.6]]), np.array([3, 1])) == pytest.approx(floored)


def test_no_message_is_impossible_anywhere():
    likelihood = semantics.likelihoods(np.array([[1.0, 0, 0], [0, 1, 0]]), np.array([1, 1]))
    assert likelihood == pytest.approx(np.array([[0.975, 0.025, 0.5], [0.025, 0.975, 0.5]]))


def test_a_regions_meaning_is_the_mean_over_its_squares():
    """The means are .2 and .4, though the first region holds more of the mass."""
    meaning = semantics.region_meanings(np.array([[0.1, 0.2, 0.3, 0.4]]), np.array([0, 0, 0, 1]))
    assert meaning == pytest.approx(np.array([[1 / 3, 2 / 3]]))


def test_smoothing_is_a_gaussian_mean_over_the_open_squares():
    board = generate_maze(4, 4, seed=0)
    phrases = Phrases(["a"] * 4, [TOP, LEFT, TOP, TOP], np.array([0, 20, 0, 5]))
    formulae, counts, meanings = semantics.square_meanings(phrases, board)
    squared = ((board.squares[:, None] - board.squares) ** 2).sum(2)
    kernel = np.exp(-squared / (2 * 0.14**2 * len(board)))
    plain = np.array([kernel[20], 2 * kernel[0] + kernel[5]]) / kernel.sum(1)
    assert formulae == [LEFT, TOP] and counts.tolist() == [1, 3]
    assert meanings == pytest.approx(plain / plain.sum(1, keepdims=True), abs=1e-4)


def test_regions_gather_squares_that_are_spoken_of_alike():
    meanings = np.array([[0.9, 0.1, 0.8, 0.0, 0.1], [0.0, 0.9, 0.1, 0.0, 0.8]])
    assert semantics.cluster(meanings, 3).tolist() == [0, 1, 0, 2, 1]
    with pytest.raises(InputError, match="only 2 kinds of square apart, too few for 3 regions"):
        semantics.cluster(np.array([[1.0, 1, 0, 0]]), 3)


def test_scores_count_literals():
    """Of 4 literals due and 3 given, 2 are right."""
    truths = [Formula.of("BOARD", ["top", "left"]), Formula.of("loop", ["top"]), Formula.of("hall", ["left"])]
    guesses = [Formula.of("BOARD", ["top", "left"]), Formula.of("loop", ["bottom"]), NOTHING]
    assert ParserScores.of(truths, guesses) == pytest.approx((3, 1 / 3, 2 / 3, 2 / 3, 1 / 2, 4 / 7))


def test_the_classifiers_compose_words_that_they_never_saw_together():
    pairs = [*product(["BOARD", "loop"], ["top", "left"]), ("hall", "top"), ("hall", "")] * 5
    formulae = [Formula.of(domain, [literal]) for domain, literal in pairs]
    parser = Parser.train([f"{domain} {literal}" for domain, literal in pairs], formulae, str.split)
    assert parser.parse("left of the hall") == Formula.of("hall", ["left"])


def test_cross_validation_scores_only_what_it_held_out():
    formulae = [TOP, LEFT] * 10
    told = cross_validate([formula.words for formula in formulae], formulae, str.split)
    each_its_own_word = cross_validate([f"word{row}" for row in range(20)], formulae, str.split)
    assert told == (20, 1, 1, 1, 1, 1) and each_its_own_word.exact <= 0.5


def test_the_shipped_board_and_phrases_cover_the_papers_table_1():
    phrases = WORLD.phrases
    used = {name for formula in phrases.formulae for name in (formula.domain, *formula.literals)}
    assert used == set(TABLE_1.split(", ")) == {*DOMAINS, *LITERALS}
    assert phrases.generated and len(set(phrases.texts)) >= 600 and len(set(phrases.formulae)) >= 100
    assert len(WORLD.board) == 231 and WORLD.regions == 16 and WORLD.hops.max() < 16 and WORLD.hops.min() == 0


def test_the_shipped_meanings_follow_from_the_shipped_phrases():
    formulae, counts, on_squares = semantics.square_meanings(WORLD.phrases, WORLD.board)
    assert formulae == WORLD.formulae and (counts == WORLD.counts).all()
    assert semantics.region_meanings(on_squares, WORLD.region_of) == pytest.approx(WORLD.meanings, abs=1e-6)


def test_each_message_is_true_where_its_word_says():
    game = cards_env.make_game("Cards-v0")
    assert [message.words for message in game.messages] == ["middle", "top", "bottom", "left", "right"]
    expected = {(1, 1): "top left", (1, 23): "top right", (17, 1): "bottom left", (17, 23): "bottom right"}
    for square, words in (expected | {(10, 12): "middle"}).items():
        true = game.truth[:, WORLD.region_of[WORLD.board.number[square]]]
        assert " ".join(game.messages[index].words for index in true.nonzero()[0]) == words
    posterior = game.likelihood * game.prior / (game.likelihood @ game.prior)[:, None]
    assert (game.truth == (posterior > game.prior)).all()


def test_the_full_vocabulary_adds_corners_and_named_places():
    game = cards_env.make_game("Cards-v0", vocabulary="full")
    words = [message.words for message in game.messages]
    assert words[5:9] == ["top left", "top right", "bottom left", "bottom right"] and len(words) == 20
    for place in ("C_room", "U_room", "T_room", "loop", "SQUARE"):
        best = game.likelihood[game.messages.index(Formula.of(place))].argmax()
        assert WORLD.board.places[place][WORLD.region_of == best].any()


def test_a_board_without_names_gets_seeded_phrases_for_the_whole_board():
    board = Board(np.ones((9, 12), bool))
    phrases, again, other = (generate_phrases(board, seed) for seed in (0, 0, 1))
    assert phrases.texts == again.texts != other.texts
    assert {formula.domain for formula in phrases.formulae} == {"BOARD"}
    rows, columns = board.squares[phrases.squares[[each == LEFT for each in phrases.formulae]]].T
    assert columns.mean() < 2.5 and 3 < rows.mean() < 5
