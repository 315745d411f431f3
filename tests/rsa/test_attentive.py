import re

import numpy as np
import pytest
import torch

from cards_agents import load_listener
from cards_agents.rsa.attentive import training
from cards_agents.rsa.attentive.augment import MIRRORED_WORDS, Mirror, jitter
from cards_agents.rsa.attentive.comparison import ACROSS, ALONE, SPREAD, compare
from cards_agents.rsa.attentive.composed_rounds import Composer
from cards_agents.rsa.attentive.meaning import calibrated
from cards_agents.rsa.attentive.phrasebook import Phrasebook
from cards_agents.rsa.attentive.spelling import Speller
from cards_agents.rsa.checkpoints import SHIPPED, weights
from cards_agents.rsa.objects import FEATURES, features
from cards_agents.rsa.picture import attention_picture
from cards_agents.rsa.text import Vocabulary, split_words
from cards_agents.rsa.training.batches import TrainingBatch
from cards_agents.rsa.training.muon import orthogonalize
from cards_bench.reproduce.attentive import calibration_error, mistype
from cards_env import InputError
from cards_env.reference import read_corpus, sample_contexts

RED, GREEN, BLUE, GREY = [0, 80, 50], [120, 80, 50], [230, 80, 50], [0, 3, 50]
PLACES = [f"{row} {column}" for row in ("top", "middle", "bottom") for column in ("left", "middle", "right")]


def greens(*saturations):
    return [[120, saturation, 50] for saturation in saturations]


def lone_cells(color):
    """Nine grey grids, each with `color` in a different cell."""
    return np.where(np.eye(9, dtype=bool)[..., None], color, GREY)


@pytest.fixture(scope="module")
def listener():
    return load_listener("attentive")


@pytest.mark.parametrize(
    ("text", "objects"),
    [
        ("BLUE!!", [BLUE, GREEN, RED]),
        ("bule", [BLUE, GREEN, RED]),
        ("brightgreen", [GREEN, *greens(25), RED]),
        ("not the blue one", [GREEN, BLUE]),
        ("not blue or green", [RED, BLUE, GREEN]),
        ("green, not the bright one", [*greens(40, 95), RED]),
        ("the brighter green", [*greens(55, 25), RED]),  # the same colour is the brighter here
        ("the duller green", [*greens(55, 95), RED]),  # and the duller here
        ("less blue", [[285, 60, 50], [260, 60, 50]]),
        ("medium green", greens(60, 95, 25)),
        ("brightest green", [*greens(95, 15, 30, 45, 55), BLUE, RED]),
    ],
)
def test_the_first_object_is_meant(listener, text, objects):
    assert listener.listen([text], [objects])[0, 0] > 0.6


def test_a_place_picks_its_cell(listener):
    for frame in ["{} is blue", "blue in the {}"]:
        beliefs = listener.listen([frame.format(place) for place in PLACES], [lone_cells(BLUE)] * 9)
        assert beliefs.argmax(axis=1).tolist() == list(range(9))


def test_the_picture_shows_where_each_word_looked(listener):
    figure = attention_picture(listener, "$blue$ bottom left", lone_cells(BLUE)[[0, 6]])
    maps = {axes.get_xlabel(): axes.images[0].get_array() for axes in figure.subfigs[1].axes}
    assert np.unravel_index(maps["blue"].argmax(), (3, 3)) == (2, 0)
    with pytest.raises(InputError, match="only on grids"):
        attention_picture(listener, "blue", [BLUE, RED])


def test_spelling():
    speller = Speller(["green", "blue", "greed", "dark"])
    texts = ["gren", "bleu", "darkblue", "greenest", "zzz", "Dark, BLUE"]
    read = [[speller.words[token] for token in row if token > 2] for row in speller.encode(texts)]
    assert read == [["green"], ["blue"], ["dark", "blue"], ["green"], ["<unknown>"], ["dark", "<unknown>", "blue"]]


def test_words_and_endings():
    assert split_words("It's GREENISH-blue\n赤い", endings=True) == [
        "its",
        "green",
        "+ish",
        "-",
        "blue",
        "\n",
        "赤",
        "い",
    ]


def test_comparisons_against_plain_arrays():
    objects = features(sample_contexts("grid", 5, seed=0)[0])
    cells, found = objects.numpy() * SPREAD, compare(objects).numpy()
    across = [2 * (cells - summary(cells, axis=1, keepdims=True)) for summary in (np.mean, np.max, np.min)]
    np.testing.assert_allclose(found[..., ALONE : ALONE + 3 * FEATURES], np.concatenate(across, axis=-1), atol=1e-5)
    squares = np.square(cells[..., None, :3] - cells[..., None, :, :3]).sum(axis=-1) + np.diag([np.inf] * 9)
    np.testing.assert_allclose(found[..., -1], 3 / (1 + 4 * squares.min(axis=-1)), atol=1e-5)
    steps = cells[:, 0] - cells[:, 1]  # of two objects, each is the other's nearest rival
    nearness = compare(objects[:, :2]).numpy()[:, 0, :, ACROSS - 1]
    np.testing.assert_allclose(nearness, 3 * np.exp(-np.linalg.norm(steps, axis=-1)), atol=1e-5)


def test_orthogonalize_keeps_directions_and_evens_out_sizes():
    matrix = torch.from_numpy(np.random.default_rng(0).normal(size=(12, 5)) * [1, 2, 4, 8, 16]).float()
    left, _, right = torch.linalg.svd(matrix, full_matrices=False)
    sizes = left.T @ orthogonalize(matrix) @ right.T
    torch.testing.assert_close(sizes, sizes.diag().diag(), atol=0.03, rtol=0)  # it may work in bfloat16
    assert ((sizes.diag() > 0.6) & (sizes.diag() < 1.3)).all()


def test_a_mirrored_round_stays_true():
    texts = [f"blue {place}" for place in PLACES] * 20 + ["first row, left"] * 20
    vocabulary = Vocabulary(list(dict.fromkeys([*split_words(" ".join(sorted(set(texts)))), *MIRRORED_WORDS])))
    examples = TrainingBatch(vocabulary.encode(texts), lone_cells(BLUE)[np.arange(200) % 9, None], np.zeros(200, int))
    mirrored = Mirror(texts, vocabulary)(examples, np.random.default_rng(0))
    said = vocabulary.decode(mirrored.tokens)
    assert said[:180] == [f"blue {PLACES[cell]}" for cell in mirrored.contexts[:180, 0, :, 0].argmax(axis=1)]
    assert said[:180] != texts[:180]
    assert said[180:] == texts[180:]


def test_jitter_keeps_the_differences_between_objects():
    contexts = np.array([[[10, 40, 50], [359, 60, 50]]] * 100)
    moved = jitter(contexts, np.random.default_rng(0))
    assert (moved != contexts).any()
    assert ((moved[:, 1] - moved[:, 0]) % 360 == [349, 20, 0]).all()
    assert moved[..., 0].max() < 360


def test_composed_rounds_describe_their_first_object(corpus_path):
    """By the paper's listener, which never saw one. It cannot follow a place, so a grid's cell is cut out for it."""
    composer = Composer(read_corpus(corpus_path, "train", "color"), Phrasebook.load(weights(SHIPPED, "phrasebook")))
    texts, contexts = composer.compose("color", 1000, np.random.default_rng(0))
    assert (load_listener("l0").listen(texts, contexts).argmax(axis=1) == 0).mean() > 0.65
    texts, grids = composer.compose("grid", 3000, np.random.default_rng(0))
    simple = re.compile(rf"({'|'.join(PLACES)}) is (\w+)")
    found = [(match, grid) for text, grid in zip(texts, grids, strict=True) if (match := simple.fullmatch(text))]
    cells = [grid[:, PLACES.index(match[1])] for match, grid in found]
    assert (load_listener("l0").listen([match[2] for match, _ in found], cells).argmax(axis=1) == 0).mean() > 0.8


def test_nothing_is_composed_for_another_language(toy):
    composer = Composer(toy.select("train", "color"), Phrasebook.load(weights(SHIPPED, "phrasebook")))
    assert composer.compose("grid", 10, np.random.default_rng(0))[0] == []


def test_calibration_finds_the_doubt_that_made_the_data():
    rng = np.random.default_rng(0)
    scores = torch.from_numpy(rng.normal(0, 6, (20_000, 3)))
    target = (calibrated(scores, 2.0, 0.1).numpy() + rng.gumbel(size=scores.shape)).argmax(axis=1)
    np.testing.assert_allclose(training._fit_calibration(scores.softmax(dim=1).numpy(), target), [2, 0.1], rtol=0.1)
    np.testing.assert_allclose(calibrated(torch.tensor([9.0, 1.0]).log(), 2, 0.2).exp(), [0.7, 0.3], atol=1e-6)


def test_calibration_error_by_hand():
    beliefs = np.array([[0.95, 0.05], [0.95, 0.05], [0.65, 0.35], [0.35, 0.65]])
    assert calibration_error(beliefs, np.array([0, 0, 0, 0])) == pytest.approx(0.5 * 0.05 + 0.5 * 0.15)


def test_a_typo_touches_one_long_word():
    typed = {mistype("a dull red", np.random.default_rng(seed)) for seed in range(50)}
    assert {"a ull red", "a udll red", "a ddull red"} <= typed
    assert all(text.startswith("a ") and text.endswith(" red") for text in typed)
