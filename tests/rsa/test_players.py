"""The shipped listeners and speakers."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import cards_env
from cards_agents import load_listener, load_speaker
from cards_agents.rsa.checkpoints import GAMES, SHIPPED, weights
from cards_agents.rsa.mcdowell.lstm import LstmMeaning
from cards_agents.rsa.model import write_tensors
from cards_env import CannotPlay, InputError
from cards_env.reference import read_corpus, sample_contexts

ODD = ["", " \n", "blue " * 20_000, "qwzx vvkj", "青い 🙂 \0 \ud800", "x" * 100_000, "<pad> <end>"]


def speaker(name, kind):
    agent = cards_env.make_agent(name, cards_env.make_game(GAMES[kind]), "speaker_0")
    agent.reset(np.random.default_rng(0))
    return agent


def accuracy(name, texts, contexts, target):
    return (load_listener(name).listen(texts, contexts).argmax(axis=1) == target).mean()


@pytest.mark.parametrize("kind", GAMES)
@pytest.mark.parametrize("name", ["l0", "l1", "attentive"])
def test_any_utterance_gives_a_distribution(name, kind):
    contexts, _ = sample_contexts(kind, len(ODD), seed=0)
    beliefs = load_listener(name).listen(ODD, contexts)
    assert beliefs.shape == (len(ODD), 3)
    assert (beliefs >= 0).all()
    np.testing.assert_allclose(beliefs.sum(axis=1), 1)
    assert load_listener(name).listen([], contexts[:0]).shape == (0, 3)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.sampled_from(["l0", "attentive"]), st.sampled_from([(), (9,)]), st.integers(1, 7), st.integers(0, 999))
def test_neither_the_order_of_objects_nor_the_batch_matters(name, cells, k, seed):
    rng, texts = np.random.default_rng(seed), ["green", "not the darker blue one, top left", ""]
    contexts, order = rng.integers((361, 101, 101), size=(3, k, *cells, 3)), rng.permutation(k)
    beliefs = load_listener(name).listen(texts, contexts)
    np.testing.assert_allclose(load_listener(name).listen(texts, contexts[:, order]), beliefs[:, order], atol=1e-4)
    np.testing.assert_allclose(load_listener(name).listen(texts[:1], contexts[:1]), beliefs[:1], atol=1e-4)


@pytest.mark.parametrize(
    ("texts", "contexts", "message"),
    [
        ("blue", np.zeros((4, 3, 3)), "a list of 4 strings"),
        (["blue", None], np.zeros((2, 3, 3)), "a list of 2 strings"),
        (["blue"], np.zeros((3, 3)), r"not \(3, 3\)"),
        (["blue"], np.full((1, 3, 3), 0.5), "0.5 is not one"),
        (["blue"], np.full((1, 3, 3), 255), "255 is not one"),
        (["blue"], [[[0, 0, 0], [0, 0]]], "HSL integers"),
    ],
)
def test_bad_input_is_explained(texts, contexts, message):
    with pytest.raises(InputError, match=message):
        load_listener("attentive").listen(texts, contexts)


def test_bad_names_and_weights_are_explained(tmp_path):
    with pytest.raises(InputError, match="l0, l1, attentive"):
        load_listener("l2")
    (tmp_path / "cut").write_bytes(weights(SHIPPED, "l0", "color").read_bytes()[:50_000])
    write_tensors(tmp_path / "newer", {"x": torch.zeros(1)}, format=2)
    for path, message in [
        (tmp_path / "cut", "corrupt"),
        (tmp_path / "newer", "format 2"),
        (tmp_path / "none", "Cannot read"),
        (weights(SHIPPED, "s0", "color"), "for LanguageModel"),
    ]:
        with pytest.raises(InputError, match=message):
            LstmMeaning.load(path)


@pytest.mark.parametrize(
    ("name", "game", "options", "seat", "message"),
    [
        ("l0", "ColorReference-v0", {}, "speaker_0", "plays listener_0"),
        ("s1", "GridReference-v0", {"symbols": 4}, "speaker_0", "text channel"),
        ("attentive", "Cards-v0", {}, "player_0", "reference games"),
    ],
)
def test_a_player_refuses_what_it_cannot_play(name, game, options, seat, message):
    with pytest.raises(CannotPlay, match=message):
        cards_env.make_agent(name, cards_env.make_game(game, **options), seat)


def test_the_pragmatic_speaker_is_understood_more_often_than_the_literal_one():
    contexts, target = sample_contexts("color", 300, seed=0)
    s0, s1 = (
        accuracy("attentive", speaker(n, "color").describe(contexts, target), contexts, target) for n in ("s0", "s1")
    )
    assert 0.6 < s0 < s1 - 0.08


@pytest.mark.parametrize(("kind", "judge", "words"), [("color", "l0", 3), ("grid", "attentive", 8)])
def test_the_default_speaker_is_brief_varied_and_understood(kind, judge, words):
    contexts, target = sample_contexts(kind, 500, seed=0)
    texts = speaker("attentive", kind).describe(contexts, target)
    assert accuracy(judge, texts, contexts, target) > 0.94
    assert max(len(text.split()) for text in texts) <= words
    assert len(set(texts)) > 80
    assert texts == speaker("attentive", kind).describe(contexts, target)


@pytest.mark.parametrize(
    ("name", "kind", "least"),
    [("attentive", "color", 0.900), ("attentive", "grid", 0.910), ("l0", "color", 0.8355), ("l0", "grid", 0.5414)],
)
def test_accuracy_on_the_real_dev_rounds(corpus_path, name, kind, least):
    dev = read_corpus(corpus_path, "dev", kind)
    assert accuracy(name, dev.texts, dev.contexts, dev.target) >= least


def test_agents_on_threads_act_as_they_do_alone():
    contexts, target = sample_contexts("color", 40, seed=0)

    def play(names):
        texts = speaker(names[0], "color").describe(contexts, target)
        return texts, load_listener(names[1]).listen(texts, contexts).tolist()

    teams = [("s0", "l0"), ("s1", "l1"), ("attentive", "attentive")]
    with ThreadPoolExecutor(6) as threads:
        assert list(threads.map(play, teams * 2)) == list(map(play, teams)) * 2


def test_the_shipped_weights_are_small():
    assert weights(SHIPPED, "attentive").stat().st_size < 10e6
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) < 18e6


@pytest.mark.parametrize("k", [2, 10])
@pytest.mark.parametrize(("speaks", "listens"), [("s0", "l0"), ("s1", "l1"), ("attentive", "attentive")])
def test_any_number_of_objects(speaks, listens, k):
    colors = np.array([[[120, 90, 50], *([250 + 10 * other, 80, 50] for other in range(k - 1))]] * 6)
    for contexts in (colors, colors[:, :, None].repeat(9, axis=2)):
        texts = load_speaker(speaks).describe(contexts[:, ::-1], [k - 1] * 6)
        assert accuracy(listens, texts, contexts, 0) >= 0.5
        assert load_speaker(speaks).describe(contexts[:0], []) == []


@pytest.mark.parametrize(("targets", "message"), [([3], "3 is not one"), ([-1], "-1 is not"), (0, "shape"), ("x", "x")])
def test_bad_targets_are_explained(targets, message):
    with pytest.raises(InputError, match=f"from 0 to 2.*{message}"):
        load_speaker("attentive").describe(np.zeros((1, 3, 3)), targets)
