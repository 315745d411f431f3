"""The number of objects, what the speaker sees, noise, the cost of symbols, and the word-blind score."""

import numpy as np
import pytest
from scipy.stats import binomtest, chisquare
from skimage.color import deltaE_ciede2000

import cards_env
from cards_env import InputError
from cards_env.core.registry import make_rules
from cards_env.core.rollout import Rollout
from cards_env.reference import contexts, rules, sample_contexts
from cards_env.reference.colors import hsl_to_lab
from cards_env.reference.dialog import rules as dialog_rules

GAMES = ("ColorReference-v0", "GridReference-v0", "ColorDialog-v0", "GridDialog-v0")
SPEAKER, LISTENER = "speaker_0", "listener_0"


@pytest.fixture
def small_pools(monkeypatch):
    """A whole pool takes seconds to draw."""
    monkeypatch.setattr(contexts, "SET_POOL_SIZE", 200)
    for module in (rules, dialog_rules):
        monkeypatch.setattr(module, "_packed_pool", module._packed_pool.__wrapped__)


def played(name, team, count, **options):
    batch = cards_env.make_batch(name, count, autoreset=False, **options)
    batch.start(0)
    rollout = Rollout.of_team(batch, team, 0)
    while batch.live.any():
        rollout.step()
    return batch


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.parametrize("objects", [2, 5, 10])
def test_any_number_of_objects_in_independent_uniform_orders(small_pools, name, objects):
    batch = cards_env.make_batch(name, 1000, autoreset=False, objects=objects)
    seen, game, rounds = batch.reset(0), batch.game, np.arange(1000)
    mine, yours = (game.contexts(seen[seat]).reshape(1000, objects, -1) for seat in game.seats)
    same = (mine[:, :, None] == yours[:, None]).all(3)
    assert (same.sum(1) == 1).all() and (same.sum(2) == 1).all()
    position = game.targets(seen[SPEAKER])
    answer = same[rounds, position].argmax(1)
    assert chisquare(np.bincount(objects * position + answer, minlength=objects**2)).pvalue > 0.001
    assert batch.rules.listener_positions(0, SPEAKER) == same[0].argmax(1).tolist()
    assert f" {objects}: " in cards_env.text_view(game, LISTENER).prompt(batch.observe_one(LISTENER))
    batch.step({SPEAKER: ["this"] * 1000})
    assert (batch.step({LISTENER: rounds % objects})[4]["success"] == (rounds % objects == answer)).all()


@pytest.mark.parametrize(("condition", "near"), [("close", 7), ("split", 4), ("far", 1)])
def test_seven_colours_keep_to_their_condition(small_pools, condition, near):
    hsl, target = sample_contexts("color", 200, 0, condition, objects=7)
    lab = hsl_to_lab(hsl)
    apart = np.rint(deltaE_ciede2000(*np.broadcast_arrays(lab[:, :, None], lab[:, None])))
    group = apart[np.arange(200), target] <= 19
    inside, pairs = group[:, :, None] & group[:, None], ~np.eye(7, dtype=bool)
    assert (group.sum(1) == near).all() and (apart[~inside & pairs] >= 21).all()
    assert ((apart[inside & pairs] >= 5) & (apart[inside & pairs] <= 19)).all()


def test_the_quick_bound_never_passes_the_distance():
    rng = np.random.default_rng(0)
    one, other = hsl_to_lab(rng.integers((0, 0, 50), (360, 100, 51), (2, 5000, 3)))
    assert not any(map(contexts._surely_beyond, one, other, deltaE_ciede2000(one, other)))


@pytest.mark.parametrize("name", GAMES)
def test_a_speaker_that_sees_only_the_target_has_the_same_deal(name):
    whole, part = (cards_env.make_batch(name, 50, speaker_sees=sees) for sees in ("all", "target"))
    (all_seen, seen), game = (batch.reset(0) for batch in (whole, part)), part.game
    target = game.contexts(all_seen[SPEAKER])[np.arange(50), game.targets(all_seen[SPEAKER])]
    assert (game.contexts(seen[SPEAKER]) == target[:, None]).all() and not game.targets(seen[SPEAKER]).any()
    assert (seen[LISTENER]["objects"] == all_seen[LISTENER]["objects"]).all()
    assert game.observation_space(SPEAKER).contains(part.observe_one(SPEAKER))
    assert game.fingerprint != whole.game.fingerprint


def test_the_controls_keep_their_manner_when_they_see_only_the_target():
    def said(agent):
        batch = played("ColorReference-v0", [agent, "random"], 200, speaker_sees="target")
        hue, saturation, _ = batch.game.contexts(batch.observe(SPEAKER))[:, 0].T
        texts = np.array(batch.game.texts(batch.observe(LISTENER)))
        return ["green" in text for text in texts[(abs(hue - 120) < 20) & (saturation > 30)]]

    assert set(said("truthful")) == {True} and set(said("liar")) == {False}


def test_noise_replaces_each_symbol_with_any_other_at_its_rate():
    def heard(count):
        batch = cards_env.make_batch("ColorReference-v0", count, symbols=4, message_length=2, noise=0.3)
        batch.reset(0)
        return batch.step({SPEAKER: np.full((count, 2), 2)})[0][LISTENER]["message"].reshape(count, 2, 4)

    symbols = heard(5000)
    assert (symbols.sum(2) == 1).all() and (symbols[:9] == heard(9)).all()
    chances = np.array([0.1, 0.1, 0.7, 0.1])
    pairs = np.bincount(symbols.argmax(2) @ [4, 1])
    assert chisquare(pairs, 5000 * np.outer(chances, chances).ravel()).pvalue > 0.001


@pytest.mark.parametrize("channel", ["open", "muted"])
def test_symbols_before_the_end_mark_are_heard_and_paid_for(channel):
    batch = cards_env.make_batch("ColorReference-v0", 4, False, channel, symbols=2, message_length=3, message_cost=0.25)
    game = batch.game
    assert (game.end_mark, game.outcome, game.action_space(SPEAKER).nvec.tolist()) == (2, "reward", [3, 3, 3])
    batch.reset(0)
    batch.step({SPEAKER: np.array([[2, 0, 1], [1, 2, 0], [0, 0, 2], [1, 0, 1]])})
    expected = ["", "1", "0 0", "1 0 1"] if channel == "open" else [""] * 4
    assert [game.heard(batch.observe_one(LISTENER, index)) for index in range(4)] == expected
    rewards = batch.step({LISTENER: (batch.rules.secret + np.array([0, 0, 1, 0])) % 3})[1]
    assert rewards[SPEAKER].tolist() == [1, 0.75, -0.5, 0.25]


def test_the_word_blind_score_is_a_half_on_split_colours_and_chance_on_far_ones():
    """One of the two near colours is the target. Far triples are redrawn whole, so no colour stands out."""
    for condition, chance in [("split", 1 / 2), ("far", 1 / 3)]:
        score = make_rules("ColorReference-v0", 1, condition=condition).word_blind_success()
        assert binomtest(round(score * rules.WORD_BLIND_ROUNDS), rules.WORD_BLIND_ROUNDS, chance).pvalue > 0.001


def test_a_run_prints_the_word_blind_score(cli):
    outcome = cli("run", "GridReference-v0", "--team", "mute,random", "--episodes", 20, "--jobs", 1)
    assert outcome.status == 0 and "objects alone, wins 54." in " ".join(outcome.out.split())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"objects": 1}, "objects must be a whole number from 2 to 10"),
        ({"speaker_sees": "none"}, "Choose from: all, target"),
        ({"noise": 0.1}, "noise goes with symbols"),
        ({"message_cost": 0.1}, "message_cost goes with symbols"),
        ({"symbols": 4, "noise": 1.5}, "noise must be a number from 0 to 1"),
        ({"symbols": 4, "message_cost": "a lot"}, "message_cost must be a number"),
        ({"symbols": 1, "noise": 0.1}, "at least 2 symbols"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(InputError, match=message):
        cards_env.make_game("GridReference-v0", **options)
