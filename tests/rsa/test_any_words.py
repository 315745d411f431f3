"""Rare words, lightness, denials and counts: the generated rounds, and what the shipped agent made of them."""

import colorsys
import json
import random
import re
from pathlib import Path

import numpy as np
import pytest
from skimage.color import deltaE_ciede2000

from cards_agents import load_listener, load_speaker
from cards_agents.rsa.attentive.comparison import ALL, compare
from cards_agents.rsa.attentive.generated.crowds import close_colors, crowded
from cards_agents.rsa.attentive.generated.grids import GridRounds
from cards_agents.rsa.attentive.spelling import Speller
from cards_agents.rsa.objects import features
from cards_bench.reproduce.attentive_words import WRONG, hard_descriptions, hue_errors
from cards_env import InputError
from cards_env.reference import sample_contexts
from cards_env.reference.colors import hsl_to_lab

RED, GREEN, BLUE, BLACK, WHITE = [0, 80, 50], [120, 80, 50], [230, 80, 50], [0, 0, 3], [0, 0, 98]
DEV = Path(__file__).parents[1] / "data" / "attentive_dev.jsonl"


def reds(count):
    return [RED] * count + [BLUE] * (9 - count)


@pytest.mark.parametrize(
    ("text", "objects"),
    [
        ("crimson", [RED, GREEN, BLUE]),
        ("emerald", [GREEN, RED, BLUE]),
        ("black", [BLACK, WHITE, [0, 0, 50]]),
        ("white", [WHITE, BLACK, [0, 0, 50]]),
        ("dark blue", [[230, 80, 20], BLUE, [230, 80, 80]]),
        ("anything but blue or red", [GREEN, BLUE, RED]),
        ("the other two are red and green", [BLUE, RED, GREEN]),
        ("the lightest", [[30, 60, lightness] for lightness in range(95, 0, -10)]),
        ("three red squares", [reds(3), reds(2), reds(5)]),
        ("the fewest reds", [reds(1), reds(3), reds(5)]),
    ],
)
def test_the_first_object_is_meant(text, objects):
    assert load_listener("attentive").listen([text], [objects])[0, 0] > 0.6


def test_an_unknown_word_leaves_the_listener_unsure():
    words = ["zaffre", "the smaragdine one", "glass", "runs", "it is isabelline", "qwzx"]
    assert load_listener("attentive").listen(words, [[RED, GREEN, BLUE]] * len(words)).max() < 0.6


def test_only_a_likely_typo_is_corrected():
    speller = Speller(["grass", "blue", "rust", "teal", "crimson"], common=3)
    texts = ["gtass", "bleu", "bloe", "crimsen", "glass", "runs", "teel"]
    assert speller.decode(speller.encode(texts)) == ["grass", "blue", "blue", "crimson", *["<unknown>"] * 3]


def test_ranks_by_hand():
    greys = np.array([[[0, 0, 10], [0, 0, 90], [0, 0, 50]]])
    found = compare(features(greys), ranked=True).numpy()[0, :, 0]
    np.testing.assert_allclose(found[:, ALL], [-2.4, 2.4, 0], atol=1e-5)
    np.testing.assert_allclose(found[:, ALL + 7], [-1 / 3, 1, 0], atol=1e-5)  # two, none and one are lighter


def test_generated_rounds_are_true():
    """Texts of a few plain forms are read here, and checked against their colours."""
    maker, checked = GridRounds(random.Random(0)), {"denial": 0, "darkest": 0, "count": 0}

    def is_green(color):
        red, green, blue = colorsys.hls_to_rgb(color[0] / 360, color[2] / 100, color[1] / 100)
        return 85 <= color[0] <= 153 and green > max(red, blue) + 0.05 and color[1] >= 32 and 20 <= color[2] <= 76

    for text, colors in (maker.colors.round(3) for _ in range(4000)):
        if re.match(r"(not|anything but|neither) (the )?green\b", text):
            checked["denial"] += 1
            assert not is_green(colors[0])
        if re.fullmatch(r"(pick )?(the )?darkest \w+\W?", text):
            checked["darkest"] += 1
            assert colors[0][2] < min(color[2] for color in colors[1:])
    maker.in_games, maker.terms = False, [maker.lexicon.families[name] for name in ("green", "red", "blue")]
    for claim in (maker._count(1) for _ in range(300)):
        if found := re.fullmatch(
            r"(?:exactly |only |it has )?(two|three|four) green(s| squares| cells| tiles)?", claim.text
        ):
            checked["count"] += 1
            target = [claim.cells.get(cell, 0) for cell in range(9)]
            own, other = (sum(map(is_green, grid)) for grid in maker._painted([target, maker._broken(target, claim)]))
            assert other != own == 2 + ["two", "three", "four"].index(found[1])
    assert min(checked.values()) > 0


def test_added_objects_are_near_and_keep_the_shared_cells():
    grids, _ = sample_contexts("grid", 20, seed=0)
    more = crowded(grids, 6, np.random.default_rng(0))
    assert (more[:, :3] == grids).all()
    lab, shared = hsl_to_lab(more), (grids == grids[:, :1]).all(axis=(1, 3))
    nearest = np.min([deltaE_ciede2000(lab[:, 5], lab[:, old]) for old in range(3)], axis=0)
    assert (nearest[shared] == 0).all()
    assert ((nearest[~shared] > 4.9) & (nearest[~shared] < 19.1)).all()


def test_the_survey_tells_a_wrong_hue():
    errors = hue_errors(["green", "bright blue", "teal", "blue green"], np.array([[226, 70, 50]] * 4))
    assert (errors > WRONG).tolist() == [True, False]
    assert (hue_errors(["bright red top middle", "red top right"], np.array([reds(2)] * 2)) > WRONG).tolist() == [
        False,
        True,
    ]


@pytest.mark.parametrize("cells", [1, 9])
def test_the_speaker_names_no_wrong_hue_and_is_understood_among_six(cells):
    contexts, targets = close_colors(300 * cells, 6, np.random.default_rng(0)), np.zeros(300, int)
    contexts = contexts if cells == 1 else contexts.reshape(300, 9, 6, 3).swapaxes(1, 2)
    texts = load_speaker("attentive").describe(contexts, targets)
    assert hue_errors(texts, contexts[np.arange(300), targets]).max() < WRONG + 3
    assert (load_listener("attentive").listen(texts, contexts).argmax(axis=1) == targets).mean() > 0.8


def test_hard_descriptions_are_totalled(tmp_path):
    lines = [
        {"kind": kind, "text": "red", "objects": [RED, BLUE], "target": target} for target, kind in enumerate("ab")
    ]
    (tmp_path / "two").write_text("\n".join(map(json.dumps, lines)))
    listener = load_listener("attentive")
    rows = [[float(cell.text) for cell in row[1:]] for row in hard_descriptions(listener, tmp_path / "two").rows]
    assert rows == [[2, 50, 50], [1, 100, 0], [1, 0, 100]]
    assert float(hard_descriptions(listener, DEV).rows[0][2].text) > 80
    with pytest.raises(InputError, match="Cannot read the descriptions"):
        hard_descriptions(listener, tmp_path / "none")
