"""Both designs ask and answer. The sentences and their right readings are model-written."""

import numpy as np
import pytest

import cards_env
from cards_agents import load_listener, load_speaker
from cards_agents.dialog.asking import FURTHER, expected_gains
from cards_agents.dialog.common_ground import SLIP, follow
from cards_agents.dialog.wording import Kind
from cards_env import InputError
from cards_env.core.rollout import Rollout

DESIGNS = ["attentive", "lexicon"]
BRIGHT, DULL, RED, BLUE, GREY = (120, 95, 50), (120, 25, 50), (0, 85, 50), (230, 85, 50), (0, 2, 50)
COLORS = np.array([BRIGHT, DULL, RED])
GRIDS = np.array([[BLUE, *[GREY] * 7, last] for last in (BRIGHT, RED, BLUE)])


def play(game, team, episodes=100, channel="open", **options):
    batch = cards_env.make_batch(game, episodes, autoreset=False, channel=channel, **options)
    batch.reset(0)
    rollout = Rollout.of_team(batch, team, seed=0)
    while batch.live.any():
        rollout.step()
    return batch.rules.success.mean(), batch.game.questions_asked(batch.observe("listener_0"))


@pytest.mark.parametrize("name", DESIGNS)
def test_a_speaker_answers_truly(name):
    cases = [
        ("is it green?", 0, "yes"),
        ("is it green?", 2, "no"),
        ("is it blue?", 1, "no"),
        ("the brighter green?", 1, "no"),
        ("not the red one?", 0, "no, not the red one"),
        ("not the red one, right?", 0, "yes, not the red one"),
        ("not the red one?", 2, "yes, that one"),
        ("bright green or dull green?", 1, "dull green"),
        ("red or green?", 2, "red"),
        ("blue or purple?", 0, "neither"),
    ]
    questions, targets, expected = zip(*cases, strict=True)
    replies = load_speaker(name).answer(questions, [COLORS] * len(cases), targets)
    assert [reply.split(".")[0] for reply in replies] == list(expected)


@pytest.mark.parametrize("name", DESIGNS)
def test_what_all_objects_share_is_still_answered_truly(name):
    questions = ["is the top left blue?", "is the top left red?", "what color is the bottom right?"]
    yes, no, named = load_speaker(name).answer(questions, [GRIDS] * 3, [1] * 3)
    assert yes.startswith("yes") and no.startswith("no")
    assert named.startswith("bottom right is") and "red" in named.split(".")[0]


@pytest.mark.parametrize("name", DESIGNS)
def test_one_answer_means_different_things_after_different_questions(name):
    cases = [
        (["green", "the bright one?", "yes"], 0),
        (["green", "the dull one?", "yes"], 1),
        (["green", "the bright one?", "nope"], 1),
        (["green", "dull or bright?", "the second one"], 0),
        (["green", "bright or dull?", "the second one"], 1),
    ]
    conversations, targets = zip(*cases, strict=True)
    belief = follow(load_listener(name), conversations, np.array([COLORS] * len(cases))).belief()
    assert belief.argmax(axis=1).tolist() == list(targets)
    about_cells = [["top left blue", f"what color is the {place}?", "red"] for place in ("bottom right", "center")]
    right, center = follow(load_listener(name), about_cells, np.array([GRIDS] * 2)).belief()
    assert right[1] > 0.8 and center[1] < 0.6


def test_the_expected_gain_of_a_choice_by_hand():
    class Exact:
        def listen(self, texts, contexts):
            return np.array([{"a": [0.6, 0.4], "left": [1.0, 0.0], "far": [0.0, 1.0]}[text] for text in texts])

    ground = follow(Exact(), [["a"]], np.zeros((1, 2, 3)))
    # Each object gets its own option, unless the answer slips: then it is one of three, and "neither" picks the first.
    right = 0.6 * (1 - SLIP / 3) + 0.4 * (1 - 2 * SLIP / 3)
    gain = expected_gains(ground, ground.belief(), ["left or far?"])
    assert gain == pytest.approx(right + FURTHER[Kind.CHOICE] * (1 - right) - 0.6, abs=0.02)


@pytest.mark.parametrize("game", ["ColorDialog-v0", "GridDialog-v0"])
@pytest.mark.parametrize("team", [DESIGNS, DESIGNS[::-1]])
def test_asking_helps_beside_the_other_design(game, team):
    (silent, none), (talking, asked) = play(game, team, 150, questions=0), play(game, team, 150)
    assert not none.any() and 0.1 < (asked > 0).mean() < 0.55
    assert talking > silent + 0.02


def test_a_listener_asks_less_as_questions_cost_more_and_never_asks_silence():
    team = ["lexicon"] * 2
    cheap, usual, dear = (play("ColorDialog-v0", team, question_cost=cost)[1].sum() for cost in (0.01, 0.1, 1))
    assert cheap > usual > dear == 0
    assert not play("ColorDialog-v0", team, channel="muted")[1].any()


@pytest.mark.parametrize("options", [{"objects": 2}, {"speaker_sees": "target"}, {"questions": 9}])
@pytest.mark.parametrize("team", [DESIGNS, DESIGNS[::-1]])
def test_every_option_is_played_better_than_by_chance(team, options):
    # A speaker that sees one grid cannot know which cell matters, so 40 grids would not tell it from chance.
    game = "ColorDialog-v0" if "speaker_sees" in options else "GridDialog-v0"
    assert play(game, team, 40, **options)[0] > 1 / options.get("objects", 6) + 0.1


@pytest.mark.parametrize("name", DESIGNS)
def test_a_speaker_answers_anything_about_ten_objects(name):
    questions = ["", "?", "or or or?", "\0\ufffd", "a, b, c, d, e or f?", "is it blue? " * 200, "蓝色?", "what?"]
    grids = np.random.default_rng(0).integers((360, 101, 101), size=(len(questions), 10, 9, 3))
    replies = load_speaker(name).answer(questions, grids, [9] * len(questions))
    assert all(replies) and max(len(reply.encode()) for reply in replies) <= 512


def test_bad_questions_are_refused():
    speaker = load_speaker("lexicon")
    assert speaker.answer([], np.zeros((0, 3, 3)), []) == []
    with pytest.raises(InputError, match="list of 1 strings"):
        speaker.answer("is it red?", [COLORS], [0])
    with pytest.raises(InputError, match="whole exchanges"):
        speaker.answer(["red?"], [COLORS], [0], earlier=[["green", "bright?"]])
    with pytest.raises(InputError, match="only describes"):
        load_speaker("s0").answer(["red?"], [COLORS], [0])
