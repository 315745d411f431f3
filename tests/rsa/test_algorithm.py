"""The fast paths against plain Algorithm 1."""

import copy
from collections import Counter

import numpy as np
import pytest
import torch
from scipy.stats import chisquare

from cards_agents.rsa import objects
from cards_agents.rsa.checkpoints import SHIPPED, weights
from cards_agents.rsa.listener import believe
from cards_agents.rsa.mcdowell import trie
from cards_agents.rsa.mcdowell.language_model import LanguageModel
from cards_agents.rsa.mcdowell.lstm import LstmMeaning
from cards_agents.rsa.objects import features
from cards_agents.rsa.training.batches import TrainingBatch
from cards_env.reference import sample_contexts
from rsa import plain

TEXTS = ["blue", "", "the darker of the two greenish ones", "top left qwzx", "not red\npink " * 20, "purple"]


@pytest.fixture(params=["color", "grid"])
def kind(request):
    return request.param


@pytest.fixture
def s0(kind):
    return LanguageModel.load(weights(SHIPPED, "s0", kind))


@pytest.mark.parametrize("trained", [False, True])
def test_probabilities_and_gradients_match(kind, s0, trained, monkeypatch):
    monkeypatch.setattr(trie, "UTTERANCES_PER_FOREST", 4 * 31)  # so that there are two forests, of unequal sizes
    torch.manual_seed(0)
    fast = LstmMeaning.load(weights(SHIPPED, "l1", kind)) if trained else LstmMeaning(kind, s0.config["words"])
    slow = copy.deepcopy(fast).double()
    contexts, target = sample_contexts(kind, len(TEXTS), seed=0)
    examples = TrainingBatch(fast.vocabulary.encode(TEXTS), contexts, target).draw(
        fast, s0, 10, np.random.default_rng(0)
    )
    utterances, things, _ = examples.tensors(fast.device)

    expected = plain.l1(slow, utterances[:, 0], things.double(), utterances[:, 1:])
    plain.loss(expected, target).backward()
    examples.loss(fast, alpha=8.0).backward()

    beliefs = believe(fast(utterances, things), alpha=8.0).exp()
    torch.testing.assert_close(beliefs.double(), expected, atol=1e-4, rtol=0)
    for ours, theirs in zip(fast.parameters(), slow.parameters(), strict=True):
        assert theirs.grad.abs().max() > 0
        torch.testing.assert_close(ours.grad.double(), theirs.grad, atol=1e-4, rtol=0)


def test_the_path_for_a_gpu_reads_as_the_trees_do(kind):
    meaning = LstmMeaning.load(weights(SHIPPED, "l0", kind))
    tokens = torch.from_numpy(meaning.vocabulary.encode(TEXTS)).view(2, 3, -1)
    initial = torch.from_numpy(np.random.default_rng(0).uniform(-1, 1, (2, 2, 4, trie.SIZE))).float()
    torch.testing.assert_close(
        meaning.read_shared(tokens, initial), meaning.read_packed(tokens, initial), atol=1e-4, rtol=0
    )


def test_samples_come_as_often_as_the_language_model_says(kind, s0):
    thing, count = features(sample_contexts(kind, 1, seed=1)[0])[0, :1], 5000
    drawn = Counter(map(tuple, s0.sample(thing, count, np.random.default_rng(0))[0].tolist()))
    torch.manual_seed(0)
    common = [row for row, _ in Counter(map(tuple, plain.sample(s0, thing[None], 1000)[0].tolist())).most_common(8)]
    with torch.no_grad():
        s0.output.bias[s0.sayable == plain.UNKNOWN] = -torch.inf  # which no sample holds
        chances = s0(torch.tensor(common), thing.expand(8, -1, -1)).exp().double().numpy()
    seen = [drawn[row] for row in common]
    assert chisquare([*seen, count - sum(seen)], [*count * chances, count * (1 - chances.sum())]).pvalue > 0.001


def test_features_of_known_colours():
    red, white = features(np.array([[[0, 100, 50]]]))[0, 0, 0], features(np.array([[[0, 0, 100]]]))[0, 0, 0]
    np.testing.assert_allclose(red[:6], [53.24 / 50 - 1, 80.09 / 128, 67.20 / 128, 1, -1, -1], atol=1e-3)
    np.testing.assert_allclose(white[:6], [1, 0, 0, 1, 1, 1], atol=1e-3)


def test_the_palette_holds_what_conversion_gives():
    contexts = np.concatenate([sample_contexts("color", 50, seed=0)[0], [[[360, 100, 50]] * 3]])
    np.testing.assert_allclose(features(contexts), objects._convert(contexts[:, :, None]), atol=1e-6)
