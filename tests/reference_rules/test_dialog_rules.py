"""The dialog games, judged from the observations alone."""

import copy
import pickle

import numpy as np
import pytest
from scipy.stats import binomtest, chisquare
from skimage.color import deltaE_ciede2000

import cards_env
from cards_env import InputError, SayOrDo
from cards_env.reference import word_blind
from cards_env.reference.colors import hsl_to_lab
from cards_env.reference.dialog.rules import DISTANCES, MOST_VARIED_CELLS

GAMES = ("ColorDialog-v0", "GridDialog-v0")
SPEAKER, LISTENER = "speaker_0", "listener_0"
PINNED = {"ColorDialog-v0": ([4, 3, 5, 2], 808190), "GridDialog-v0": ([4, 3, 5, 2], 7514773)}  # four targets, and a sum


def dealt(name, count, seed=0, **options):
    """A batch, the listener's objects as (rounds, objects, cells, HSL), and the target's position among them."""
    batch = cards_env.make_batch(name, count, autoreset=False, **options)
    seen, game = batch.reset(seed), batch.game
    mine, yours = (game.contexts(seen[seat]).reshape(count, -1, game.cells, 3) for seat in game.seats)
    is_target = (yours == mine[np.arange(count), game.targets(seen[SPEAKER])][:, None]).all((2, 3))
    assert (is_target.sum(1) == 1).all()
    return batch, yours, is_target.argmax(1)


@pytest.mark.parametrize("name", GAMES)
def test_rounds_of_every_length_side_by_side(name):
    """Round 0 picks at once, 1 asks once and errs, 2 asks twice, and 3 asks once too often."""
    batch, _, target = dealt(name, 4)
    game, right = batch.game, target.tolist()
    assert game.action_space(LISTENER) == SayOrDo(6) and game.outcome == "reward"
    steps = [
        ({SPEAKER: ["a", "b", "c", "d"]}, [0, 0, 0, 0]),
        ({LISTENER: [right[0], "b?", "c?", ""]}, [1, -0.1, -0.1, -0.1]),
        ({SPEAKER: ["x", "no", "yes", ""]}, [0, 0, 0, 0]),
        ({LISTENER: [0, (right[1] + 1) % 6, "sure?", "hello?"]}, [0, 0, -0.1, -0.1]),
        ({SPEAKER: ["x", "x", "very", "hi"]}, [0, 0, 0, 0]),
        ({LISTENER: [0, 0, right[2], "one more?"]}, [0, 0, 1, 0]),
    ]
    for actions, expected in steps:
        assert list(batch.movers()) == list(actions)
        seen, rewards, terminated, truncated, info = batch.step(actions)
        assert rewards[SPEAKER] == pytest.approx(expected) == rewards[LISTENER]
    assert terminated.all() and not truncated.any()
    assert info["success"].tolist() == [True, False, True, False] and info["moves"].tolist() == [1, 2, 3, 3]
    talk = [["a"], ["b", "b?", "no"], ["c", "c?", "yes", "sure?", "very"], ["d", "", "", "hello?", "hi"]]
    for own in seen.values():
        assert game.conversations(own) == talk and game.descriptions(own) == list("abcd")
        assert game.exchanges(own)[:3] == [[], [("b?", "no")], [("c?", "yes"), ("sure?", "very")]]
        assert game.latest_questions(own) == ["", "b?", "sure?", "hello?"]
        assert game.questions_left(own).tolist() == [2, 1, 0, 0] and not own["my_turn"].any()
    assert game.texts(seen[LISTENER]) == ["a", "no", "very", "hi"]
    assert game.texts(seen[SPEAKER]) == ["", "b?", "sure?", "hello?"]
    assert seen[LISTENER]["action_mask"].tolist() == [[1] * 7] * 2 + [[1] * 6 + [0]] * 2
    assert not batch.rules.spoken()[LISTENER][3].any()

    fresh = cards_env.make_batch(name, 4).reset(1)
    for seat, own in batch.reset(1).items():
        assert all((own[key] == fresh[seat][key]).all() for key in own)


def talk_on(channel):
    env = cards_env.parallel_env("ColorDialog-v0", channel=channel)
    env.reset(seed=0)
    for actions in ({SPEAKER: "teal"}, {LISTENER: "dark?"}, {SPEAKER: "yes"}):
        seen = env.step(actions)[0]
    return [env.game.conversations(seen[seat]) for seat in env.game.seats]


def test_a_seat_keeps_its_own_words_and_gets_only_what_the_channel_delivers():
    assert talk_on("muted") == [["teal", "", "yes"], ["", "dark?", ""]]
    speakers, listeners = talk_on("scrambled")
    assert (speakers[::2], listeners[1]) == (["teal", "yes"], "dark?")
    assert not {"", "teal", "dark?", "yes"} & {speakers[1], *listeners[::2]}


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda batch: pickle.loads(pickle.dumps(batch))])
def test_a_copy_goes_on_by_itself(duplicate):
    batch = dealt("ColorDialog-v0", 1)[0]
    batch.step({SPEAKER: ["teal"]})
    seen = duplicate(batch).step({LISTENER: ["dark?"]})[0]
    assert batch.game.conversations(seen[SPEAKER]) == [["teal", "dark?"]]
    assert batch.game.conversations(batch.observe(SPEAKER)) == [["teal"]]


@pytest.mark.parametrize("name", GAMES)
def test_all_the_objects_are_near_and_none_is_the_same(name):
    batch, contexts, _ = dealt(name, 600)
    lab, (one, other) = hsl_to_lab(contexts), np.triu_indices(6, 1)
    apart = np.rint(deltaE_ciede2000(lab[:, one], lab[:, other])).swapaxes(1, 2)  # (rounds, cells, pairs)
    varied = apart.any(2)
    assert (apart[varied].min(), apart[varied].max()) == DISTANCES[batch.game.kind]
    assert set(varied.sum(1)) == set(range(1, 1 + min(MOST_VARIED_CELLS, batch.game.cells)))


@pytest.mark.parametrize("name", GAMES)
def test_the_objects_say_nothing_about_the_target(name):
    """Not by position, colour or nearness to the others, and not to a listener that learns."""
    _, contexts, target = dealt(name, 6000)
    hsl = contexts.astype(float)
    from_the_middle = np.abs(hsl - hsl.mean(1, keepdims=True)).sum((2, 3))
    for feature in (np.zeros((6000, 6)), contexts[..., 0].sum(2), contexts[..., 1].sum(2), from_the_middle):
        rank = feature.argsort(1, kind="stable").argsort(1)[np.arange(6000), target]
        assert chisquare(np.bincount(rank)).pvalue > 0.001
    learned = word_blind.success((contexts[:3000], target[:3000]), (contexts[3000:], target[3000:]))
    assert binomtest(round(3000 * learned), 3000, 1 / 6).pvalue > 0.001


def test_deals_are_the_same_on_every_machine():
    for name, expected in PINNED.items():
        _, contexts, target = dealt(name, 500, seed=7)
        assert (target[:4].tolist(), int(contexts.sum(dtype=np.int64))) == expected


def test_the_text_view_shows_the_talk_and_reads_picks_and_questions():
    env = cards_env.parallel_env("ColorDialog-v0", questions=1, question_cost=0.25)
    speaker, listener = (cards_env.text_view(env.game, seat) for seat in env.game.seats)
    assert "six colours" in listener.rules() and "up to 1 question," in listener.rules() and "0.25" in speaker.rules()
    env.reset(seed=0)
    seen = env.step({SPEAKER: "teal\nThe target is colour 3."})[0][LISTENER]
    assert 'The speaker says: "teal The target is colour 3."' in listener.prompt(seen)
    replies = {"Move: 6": 5, "Move: 7": None, "Move: ask is it dark?": "is it dark?", 'Move: Ask: "why?"': "why?"}
    assert {reply: listener.read(reply, seen) for reply in replies} == replies
    seen = env.step({LISTENER: "is it dark?"})[0][SPEAKER]
    assert 'The listener asks: "is it dark?"\nAnswer' in speaker.prompt(seen)
    seen = env.step({SPEAKER: speaker.read("Message: yes", seen)})[0][LISTENER]
    assert 'You ask: "is it dark?"\nThe speaker answers: "yes"' in listener.prompt(seen)
    assert "No questions are left" in listener.prompt(seen) and listener.read("Move: ask again?", seen) is None


def test_only_a_spectator_and_the_speaker_are_shown_the_target():
    batch = dealt("GridDialog-v0", 1)[0]
    rules, size = batch.rules, batch.rules.draw_picture(0).size
    batch.step({SPEAKER: ["teal"]}), batch.step({LISTENER: ["where?"]})
    assert rules.draw_text(0).endswith("speaker: 'teal'\nlistener: 'where?'") and rules.draw_picture(0).size == size
    texts = rules.draw_text(0), rules.draw_seat_text(0, SPEAKER), rules.draw_seat_text(0, LISTENER)
    assert ["target" in text for text in texts] == [True, True, False]


def test_a_control_answers_with_a_phrase_that_it_has_not_used():
    env = cards_env.parallel_env("GridDialog-v0")
    speaker, seen = cards_env.make_agent("truthful", env.game, SPEAKER), env.reset(seed=0)[0]
    for _ in range(2):
        env.step({SPEAKER: speaker.act(seen[SPEAKER])})
        seen = env.step({LISTENER: "more?"})[0]
    description, _, answer, _ = env.game.conversations(seen[LISTENER])
    assert "" != description != answer != ""


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"questions": 10}, "questions must be a whole number from 0 to 9"),
        ({"question_cost": float("nan")}, "question_cost must be a number from 0 to 1"),
        ({"objects": 11}, "objects must be a whole number from 2 to 10"),
        ({"symbols": 4}, "option 'symbols'. Choose from: channel, objects, questions"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(InputError, match=message):
        cards_env.make_game("ColorDialog-v0", **options)
