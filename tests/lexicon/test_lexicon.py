"""The lexicon reads plain English as a person would. The sentences and their answers are model-written."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import cards_env
from cards_agents import load_listener, load_speaker
from cards_agents.lexicon.chunks import Stance
from cards_agents.lexicon.grammar import parse
from cards_env import InputError
from cards_env.reference import sample_contexts

HSL = {
    "red": (0, 85, 50),
    "orange": (30, 90, 50),
    "yellow": (58, 90, 50),
    "green": (120, 70, 45),
    "blue": (225, 80, 50),
    "purple": (280, 70, 45),
    "grey": (0, 2, 50),
    "black": (0, 0, 4),
    "white": (0, 0, 97),
    "navy": (225, 80, 20),
    "sky": (215, 80, 80),
    "sage": (120, 20, 50),
}
LETTERS = {"r": "red", "y": "yellow", "g": "green", "b": "blue", "p": "purple", ".": "grey"}

COLORS = [  # the target is first
    ("crimson", "red green blue"),
    ("like an emerald", "green red blue"),
    ("sapphire", "blue orange green"),
    ("BLAKC", "black white grey"),
    ("white as snow", "white black grey"),
    ("the darkest blue", "navy blue sky"),
    ("the palest one", "sky blue navy"),
    ("the medium blue", "blue navy sky"),
    ("second darkest", "blue navy sky"),
    ("neither the lightest nor the darkest", "blue navy sky"),
    ("almost black", "navy blue sky"),
    ("the less vivid green", "sage green red"),
    ("green, but not as bright", "sage green red"),
    ("anything but blue or red", "green blue red"),
    ("not red, blue or green", "yellow red blue green"),
    ("not red, blue", "blue red green"),
    ("it isn't the purple, and it isn't the yellow", "green purple yellow"),
    ("don't pick red or yellow", "blue red yellow"),
    ("avoid the greens", "red green sage"),
    ("red is wrong and so is blue", "green red blue"),
    ("the other two are blue", "red blue navy"),
    ("the others are red and yellow", "green red yellow"),
    ("there's a red and a blue, pick the remaining one", "green red blue"),
    ("I see a red, a blue and a green. Take the blue", "blue red green"),
    ("you have two greens there, ours is the other one", "red green sage"),
    ("the red and the blue are decoys", "green red blue"),
    ("the only one that is not green", "red green sage"),
    ("more red than orange", "red orange yellow"),
    ("redder than the others", "orange yellow green"),
    ("darker than the sky blue but lighter than the navy", "blue navy sky"),
    ("red... no wait, blue", "blue red green"),
    ("last round was red lol. this time purple", "purple red green"),
    ("hi there! nice job, go with the yellow I guess", "yellow red blue"),
    ("skip the two blues and take what's left", "red blue navy"),
    ("the warm one", "orange blue green"),
    ("it has no color at all", "grey blue green"),
]
GRIDS = [
    ("top left is red", "r........ ..r...... ......r.."),
    ("blue top left red bottom right", "b.......r r.......b b.......b"),
    ("bottom row: red, green, blue", "......rgb ......bgr rgb......"),
    ("left column is yellow blue red", "y..b..r.. r..b..y.. ybr......"),
    ("second row, third square is green", ".....g... ...g..... .......g."),
    ("red in the center with blue below it", "....r..b. .b..r.... ....rb..."),
    ("blue directly above a red square", ".b..r.... ....r..b. ...br...."),
    ("green to the left of a yellow", "...gy.... ....yg... g.......y"),
    ("the center is not green", "g...r...g ....g.... r...g...."),
    ("three blue squares", "b.b...b.. b.b...... bbb.b.b.."),
    ("exactly one red cell", "..r...... r.r...... ........."),
    ("blue appears twice", "b.b...... b........ bbb.b...."),
    ("blue is not in the center", "b........ ....b.... b...b...."),
    ("two of them have a red center, take the other one", "r...b.... ....r.... b...r...."),
    ("no purple anywhere", "r...g...b r...p...b p...g...b"),
    ("the one with the most green", "ggg.g.g.. g...g.... gg......g"),
    ("the fewest yellow squares", "y........ yy.y..... yyy.y...."),
    ("more red than blue", "rrr.r.b.. bbb.b.r.. rr.bbb..."),
    ("all four corners are purple", "p.p...p.p p.p...... .p.p.p.p."),
    ("the whole top row is green", "ggg...... g.g...... ......ggg"),
    ("the others have red in the middle", "r...b.... ....r.... b...r...."),
    ("top left and bottom right match", "rg..b...r rg..b...g bg..b...r"),
]


def grid(letters):
    return [HSL[LETTERS[letter]] for letter in letters]


@pytest.fixture(scope="module")
def listener():
    return load_listener("lexicon")


@pytest.mark.parametrize(("text", "names"), COLORS)
def test_plain_descriptions_of_colours(listener, text, names):
    belief = listener.listen([text], [[HSL[name] for name in names.split()]])[0]
    assert belief[0] > 1.5 * belief[1:].max()


@pytest.mark.parametrize(("text", "grids"), GRIDS)
def test_plain_descriptions_of_grids(listener, text, grids):
    belief = listener.listen([text], [list(map(grid, grids.split()))])[0]
    assert belief[0] > 1.5 * belief[1:].max()


def test_a_text_is_parsed_into_claims(listener):
    dictionary, entries = listener.lexicon.dictionary, listener.lexicon.config["entries"]
    claims = parse("Top right is bluish, and no red in the bottom row", True, dictionary)
    found = [([entries[entry] for entry, _ in claim.terms], claim.place[0][0], claim.stance) for claim in claims]
    assert found == [(["blue"], 2, Stance.SAID), (["red"], 6, Stance.DENIED)]


@pytest.mark.parametrize("kind", ["color", "grid"])
def test_words_that_it_does_not_know_leave_it_unsure(listener, kind):
    texts = ["", "zzzz", "hello, are you there?", "\0\ufffd", "蓝色", "top left", "the one " * 500]
    contexts, _ = sample_contexts(kind, len(texts), seed=0)
    assert np.allclose(listener.listen(texts, contexts), 1 / 3)


@pytest.mark.parametrize("kind", ["color", "grid"])
def test_the_order_of_objects_and_the_rest_of_the_batch_do_not_matter(listener, kind):
    contexts, targets = sample_contexts(kind, 20, seed=1)
    texts = load_speaker("lexicon").describe(contexts, targets)
    beliefs = listener.listen(texts, contexts)
    assert np.allclose(listener.listen(texts[::-1], contexts[::-1, ::-1]), beliefs[::-1, ::-1], atol=1e-4)


@pytest.mark.parametrize("kind", ["color", "grid"])
@pytest.mark.parametrize("objects", [2, 10])
def test_the_other_design_understands_its_speaker(kind, objects):
    rng = np.random.default_rng(0)
    contexts = rng.integers((0, 0, 50), (360, 100, 51), (60, objects, *[9] * (kind == "grid"), 3))
    texts = load_speaker("lexicon").describe(contexts, np.ones(60, int))
    assert (load_listener("attentive").listen(texts, contexts).argmax(axis=1) == 1).mean() > 0.75


def test_it_names_colours_that_the_games_never_show():
    colors = [HSL["black"], HSL["white"], HSL["red"]]
    assert load_speaker("lexicon").describe([colors] * 2, [0, 1]) == ["black", "white"]


def test_the_held_out_descriptions(listener):
    """With `pytest -s`, this prints the totals that the manual quotes."""
    lines = (Path(__file__).parents[1] / "data" / "held_out" / "descriptions.jsonl").read_text("utf-8").splitlines()
    scores = []
    for each in map(json.loads, lines):
        belief = listener.listen([each["text"]], [each["objects"]])[0]
        others = np.delete(belief, each["target"]).max()
        scores.append({"kind": each["kind"], "right": belief[each["target"]] > others, "sure and wrong": others > 0.8})
    totals = (frame := pd.DataFrame(scores)).drop(columns="kind").mean()
    print(frame.groupby("kind").mean().round(3), totals, sep="\n")
    assert totals["right"] > 0.7


def test_bad_input_is_refused(listener):
    with pytest.raises(InputError, match="list of 1 strings"):
        listener.listen("blue", [[HSL["red"], HSL["blue"]]])
    with pytest.raises(InputError, match="HSL integers"):
        listener.listen(["blue"], [[(0, 0, 500), HSL["blue"]]])


def test_training_makes_an_agent_and_a_judge_of_its_own_version(cli, shared, tmp_path):
    sample = shared / "corpora" / "colors-sample.csv"
    assert cli("train", "lexicon", "--out", "mine", "--corpus", sample, "--steps", 5).status == 0
    assert load_listener(tmp_path / "mine").listen(["green"], [[HSL["red"], HSL["green"]]]).argmax() == 1
    game = cards_env.make_game("ColorDialog-v0", objects=4)
    mine, shipped = (cards_env.make_agent(name, game, "listener_0") for name in (tmp_path / "mine", "lexicon"))
    assert mine.version != shipped.version
    with pytest.raises(cards_env.CannotPlay, match="not GridReference-v0"):
        cards_env.make_agent(tmp_path / "mine", cards_env.make_game("GridDialog-v0"), "listener_0")
