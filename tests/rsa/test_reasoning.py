import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from cards_agents.rsa.reasoning import RSA, tabulate
from cards_env import InputError

# "some" is true of both worlds, and "all" only of the second.
SCALE = tabulate(lambda word, world: word == "some" or world == "all", ["some", "all"], ["not all", "all"])
THINGS = ["blue square", "blue circle", "green square"]
SHAPES = tabulate(lambda word, thing: word in thing, ["blue", "square", "circle", "green"], THINGS)


def assert_probabilities(logarithms, expected):
    np.testing.assert_allclose(logarithms.exp(), expected, atol=1e-6)


def test_scalar_implicature_by_hand():
    assert_probabilities(RSA().listener(SCALE, depth=0), [[1 / 2, 1 / 2], [0, 1]])
    assert_probabilities(RSA().speaker(SCALE), [[1, 1 / 3], [0, 2 / 3]])
    assert_probabilities(RSA().listener(SCALE), [[3 / 4, 1 / 4], [0, 1]])


@pytest.mark.parametrize(
    ("rsa", "depth", "not_all"),
    [
        (RSA(), 2, 5 / 6),  # s2(some | all) = (1/4) / (1/4 + 1)
        (RSA(alpha=2), 1, 5 / 6),  # s1(some | all) = (1/2)² / ((1/2)² + 1)
        (RSA(alpha=0), 1, 2 / 3),  # any true word will do
        (RSA(costs=[0, np.log(2)]), 1, 2 / 3),  # "all" is half as attractive
        (RSA(utterance_prior=[2, 1]), 1, 2 / 3),
        (RSA(object_prior=[1, 3]), 1, 7 / 16),  # s1(some | all) = 3/7, so the odds are 1 to 9/7
    ],
)
def test_each_setting_by_hand(rsa, depth, not_all):
    assert_probabilities(rsa.listener(SCALE, depth)[0], [not_all, 1 - not_all])


def test_frank_and_goodmans_shapes():
    assert_probabilities(RSA().listener(SHAPES)[:2], [[0.6, 0.4, 0], [0.6, 0, 0.4]])


def test_in_frank_and_goodmans_model_only_the_pragmatic_listener_knows_the_salience():
    theirs = RSA(object_prior=[0.2, 0.6, 0.2], literal_prior=1)
    assert_probabilities(theirs.listener(SHAPES, depth=0)[0], [1 / 2, 1 / 2, 0])
    assert_probabilities(theirs.listener(SHAPES)[0], [1 / 3, 2 / 3, 0])  # .2 × 1/2 against .6 × 1/3
    assert_probabilities(RSA(object_prior=[0.2, 0.6, 0.2]).listener(SHAPES)[0], [7 / 34, 27 / 34, 0])  # 1/3 and 3/7


@pytest.mark.parametrize("padding", [0, 1])
def test_the_gradient_of_alpha_on_a_true_or_false_lexicon(padding):
    """l1(blue square | blue) = ½ / (½ + s), where s = 1 / (1 + 2^α). So the slope is s' / (½ + s) = −(4/15) ln 2."""
    table = torch.nn.functional.pad(SHAPES, (0, padding, 0, padding), value=-np.inf).requires_grad_()
    alpha, prior = (
        torch.tensor(1.0, requires_grad=True),
        torch.tensor([1.0, 1, 1, 0][: 3 + padding], requires_grad=True),
    )
    (-RSA(alpha, prior).listener(table)[0, 0]).backward()
    assert alpha.grad.item() == pytest.approx(-4 / 15 * np.log(2))
    assert table.grad.isfinite().all()
    assert prior.grad.isfinite().all()


def test_at_infinite_alpha_the_speaker_says_only_what_is_best_and_shares_ties():
    assert_probabilities(RSA(np.inf).speaker(SHAPES), [[1 / 2, 0, 0], [1 / 2, 0, 0], [0, 1, 0], [0, 0, 1]])
    assert_probabilities(RSA(np.inf).listener(SHAPES)[0], [1, 0, 0])
    without_circle = RSA(np.inf, utterance_prior=[3, 1, 0, 1])
    assert_probabilities(without_circle.speaker(SHAPES)[0], [3 / 4, 1, 0])


@pytest.mark.parametrize("table", [SHAPES.numpy(), SHAPES.tolist(), SHAPES.numpy()[::-1].copy()[::-1]])
def test_a_table_may_be_an_array_or_lists(table):
    assert_probabilities(RSA(np.float32(1), np.ones(3)).listener(table)[0], [0.6, 0.4, 0])


@pytest.mark.parametrize(
    ("rsa", "table", "message"),
    [
        (RSA(), SHAPES.exp(), "takes logarithms"),
        (RSA(), SHAPES.exp().numpy().astype(int), "takes logarithms"),
        (RSA(), SHAPES.isfinite(), "takes logarithms"),
        (RSA(), torch.tensor([[1.0, -1.0]]).log(), "holds NaN"),
        (RSA(), SHAPES[0], r"not \(3,\)"),
        (RSA(), [["blue"]], "numbers"),
        (RSA(np.nan), SHAPES, "alpha"),
        (RSA(object_prior=np.log([0.2, 0.6, 0.2])), SHAPES, "object_prior .* not their logarithms"),
        (RSA(utterance_prior=np.log([1, 1, 1, 1])), SHAPES, "utterance_prior .* not all 0"),
        (RSA(literal_prior=[1, 2]), SHAPES, "literal_prior .* each object"),
        (RSA(costs=[0, 0, 0]), SHAPES, "costs .* each utterance"),
        (RSA(costs=np.nan), SHAPES, "costs"),
    ],
)
def test_what_would_give_a_wrong_answer_or_nan_is_refused(rsa, table, message):
    with pytest.raises(InputError, match=message):
        rsa.listener(table)


def test_a_negative_meaning_is_named():
    with pytest.raises(InputError, match="'tall' for 150 is -20"):
        tabulate(lambda word, height: height - 170, ["tall"], [180, 150])


def test_what_is_true_of_nothing_has_no_probability_and_harms_no_other_row():
    table = torch.cat([SCALE, torch.full((1, 2), -torch.inf)])
    assert_probabilities(RSA().listener(table), [[3 / 4, 1 / 4], [0, 1], [0, 0]])


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.integers(1, 6), st.integers(1, 6), st.floats(0, 30), st.integers(1, 4), st.integers(0, 999))
def test_a_batch_of_tables_gives_each_ones_distributions(utterances, objects, alpha, depth, seed):
    tables = torch.from_numpy(np.random.default_rng(seed).normal(0, 20, (3, utterances, objects)))
    beliefs = RSA(alpha).listener(tables, depth)
    assert_probabilities(RSA(alpha).speaker(tables, depth).logsumexp(-2), 1)
    assert_probabilities(beliefs.logsumexp(-1), 1)
    assert_probabilities(beliefs[1], RSA(alpha).listener(tables[1], depth).exp())


def test_a_speaker_has_no_depth_zero():
    with pytest.raises(InputError, match="depth must be a whole number from 1"):
        RSA().speaker(SCALE, depth=0)
