import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from cards_agents.rsa.reasoning import RSA, tabulate
from cards_env import InputError

# "some" is true of both worlds, and "all" only of the second.
SCALE = tabulate(lambda word, world: word == "some" or world == "all", ["some", "all"], ["not all", "all"])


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
    things = ["blue square", "blue circle", "green square"]
    table = tabulate(lambda word, thing: word in thing, ["blue", "square", "circle", "green"], things)
    assert_probabilities(RSA().listener(table)[:2], [[0.6, 0.4, 0], [0.6, 0, 0.4]])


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
