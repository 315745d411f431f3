"""The attentive listener as the judge of English, and long messages."""

import numpy as np
import pytest

import cards_env
from cards_agents.rsa.attentive.evidence import descriptive_words, lift, version
from cards_agents.rsa.attentive.generated.lexicon import color_names
from cards_agents.rsa.attentive.meaning import AttentiveMeaning
from cards_agents.rsa.checkpoints import GAMES, SHIPPED, weights
from cards_env import encode
from cards_env.reference import read_corpus, sample_contexts
from cards_env.reference.game import HSL_RANGE

RED, GREEN, BLUE = [0, 80, 50], [120, 80, 50], [230, 80, 50]
CHATTER = "well, let me think about this one, it is the target that i see here. " * 6


def listener(name="attentive", kind="color"):
    return cards_env.make_agent(name, cards_env.make_game(GAMES[kind]), "listener_0")


def hearing(messages, contexts):
    objects = (np.asarray(contexts) / HSL_RANGE).reshape(len(messages), -1).astype(np.float32)
    return {"objects": objects, "message": messages, "my_turn": np.ones((len(messages), 1), np.uint8)}


def bits(evidence, targets):
    return np.log2(evidence[np.arange(len(targets)), targets] / evidence.mean(axis=1))


def test_lift_by_hand():
    heard, unheard = np.array([[0.1, 0.9], [0.9, 0.1], [0.999, 0.001]]), np.array([[0.75, 0.25]] * 3)
    # The second only leans further the way that the objects lean: a guess would tell .75 log 1.5 + .25 log .5 > 0.
    np.testing.assert_allclose(lift(heard, unheard), [[1 / 14, 27 / 14], [1, 1], [333 / 167, 1 / 167]])
    # Without a slip of .2, these are (0, 1) and (.75, .25).
    np.testing.assert_allclose(lift(np.array([[0.1, 0.9]]), np.array([[0.7, 0.3]]), slip=0.2), [[0.2, 1.8]])


@pytest.mark.parametrize("kind", GAMES)
def test_a_message_that_describes_nothing_is_exactly_flat(kind):
    texts = [
        "",
        " ",
        "zzzz",
        "the one",
        "?!...",
        "top left",
        "middle",
        "hello, how are you?",
        "青い",
        "re\ufffd",
        CHATTER,
    ] * 5
    contexts, _ = sample_contexts(kind, len(texts), seed=0)
    assert (listener(kind=kind).evidence(hearing(encode(texts), contexts)) == 1).all()


def test_random_bytes_are_flat_unless_they_spell_a_colour():
    noise = np.random.default_rng(0).integers(256, size=(100, 512), dtype=np.uint8)
    evidence = listener().evidence(hearing(noise, sample_contexts("color", 100, seed=0)[0]))
    assert (evidence == 1).all(axis=1).mean() > 0.95


def test_a_description_favours_what_it_describes():
    texts = ["red", "the gren one", "not red or green", CHATTER + "blue"]
    evidence = listener().evidence(hearing(encode(texts), [[RED, GREEN, BLUE]] * 4))
    assert (bits(evidence, [0, 1, 2, 2]) > 1.4).all()


@pytest.mark.parametrize("kind", GAMES)
@pytest.mark.parametrize("text", ["gray", "not different", "the other one is bright"])
def test_a_constant_message_tells_no_bits(kind, text):
    contexts, targets = sample_contexts(kind, 1000, seed=0)
    assert bits(listener(kind=kind).evidence(hearing(encode([text] * 1000), contexts)), targets).mean() <= 0


def test_people_are_true_and_the_shipped_words_are_those_of_the_train_rounds(corpus_path):
    dev = read_corpus(corpus_path, "dev", "grid")
    told = bits(listener(kind="grid").evidence(hearing(encode(dev.texts), dev.contexts)), dev.target)
    assert (told > 0).mean() > 0.9
    assert told.mean() > 1.2
    meaning = AttentiveMeaning.load(weights(SHIPPED, "attentive"))
    meaning.doubt[:, 0], meaning.doubt[:, 1] = 1, 0  # as it is when training looks for them
    found = descriptive_words(meaning, read_corpus(corpus_path, "train"), color_names())
    assert len({*found} ^ {*meaning.config["descriptive"]}) <= 2  # rounding may move a word across the threshold


def test_the_version_follows_the_weights_and_the_words():
    meaning = AttentiveMeaning.load(weights(SHIPPED, "attentive"))
    versions = [listener().version, version(meaning)]
    meaning.doubt[0, 0] += 1
    versions.append(version(meaning))
    meaning.config["descriptive"].pop()
    assert versions[0] == versions[1]
    assert len({*versions, version(meaning)}) == 3


@pytest.mark.parametrize("before", ["the " * 62, "zzzz " * 100, CHATTER])
def test_attentive_reads_a_message_to_its_end(before):
    agent, everyone = listener(), np.ones(3, bool)
    agent.reset_batch(everyone, np.random.default_rng(0))
    seen = hearing(encode([before + name for name in ("red", "green", "blue")]), [[RED, GREEN, BLUE]] * 3)
    assert agent.act_batch(seen, everyone).tolist() == [0, 1, 2]
    assert agent.cut.tolist() == [0, 0, 0]


def test_the_papers_listener_counts_the_messages_that_it_cut():
    agent, rng = listener("l0"), np.random.default_rng(0)
    agent.reset_batch(np.ones(4, bool), rng)
    seen = hearing(encode(["red " * words for words in (38, 39, 39, 39)]), [[RED, GREEN, BLUE]] * 4)
    agent.act_batch(seen, np.array([True, True, True, False]))
    assert agent.cut.tolist() == [0, 1, 1, 0]
    agent.reset_batch(np.array([False, True, False, False]), rng)
    assert agent.cut.tolist() == [0, 0, 1, 0]


def test_a_rare_colour_word_is_credited():
    evidence = listener().evidence(hearing(encode(["crimson", "emerald", "sapphire"]), [[RED, GREEN, BLUE]] * 3))
    assert (bits(evidence, [0, 1, 2]) > 1.2).all()
