"""The reference games' rules, judged from the observations alone wherever that can be done."""

from itertools import permutations

import numpy as np
import pytest
from scipy.stats import binomtest, chisquare
from skimage.color import deltaE_ciede2000

import cards_env
from cards_env import InputError
from cards_env.reference import Corpus, sample_contexts
from cards_env.reference.colors import hsl_to_lab

GAMES = ("ColorReference-v0", "GridReference-v0")
SPEAKER, LISTENER = "speaker_0", "listener_0"


def dealt(name, count, **options):
    """A batch, each seat's objects as (rounds, 3, cells, HSL), and the target's position for each seat."""
    batch = cards_env.make_batch(name, count, autoreset=False, **options)
    seen, game = batch.reset(seed=0), batch.game
    mine, yours = (game.contexts(seen[seat]).reshape(count, 3, -1, 3) for seat in game.seats)
    target = game.targets(seen[SPEAKER])
    is_target = (yours == mine[np.arange(count), target][:, None]).all((2, 3))
    assert (is_target.sum(1) == 1).all()
    return batch, mine, yours, target, is_target.argmax(1)


def is_chance(wins, chance=1 / 3):
    return binomtest(int(wins.sum()), len(wins), chance).pvalue > 0.001


@pytest.mark.parametrize("name", GAMES)
def test_a_round_is_a_message_then_a_pick_and_only_the_target_pays(name):
    batch, _, _, _, target = dealt(name, 300)
    assert [batch.observe(seat)["my_turn"].mean() for seat in batch.game.seats] == [1, 0]
    texts, picks = [f"number {index}" for index in range(300)], np.arange(300) % 3
    seen, rewards, terminated, _, _ = batch.step({SPEAKER: texts})
    assert batch.game.texts(seen[LISTENER]) == texts and not terminated.any() and not rewards[SPEAKER].any()
    assert [seen[seat]["my_turn"].mean() for seat in batch.game.seats] == [0, 1]
    seen, rewards, terminated, truncated, info = batch.step({LISTENER: picks})
    for outcome in (rewards[SPEAKER], rewards[LISTENER], info["success"]):
        assert (outcome == (picks == target)).all()
    assert terminated.all() and not truncated.any() and (info["moves"] == 1).all()
    assert [seen[seat]["my_turn"].mean() for seat in batch.game.seats] == [0, 0]


@pytest.mark.parametrize("name", GAMES)
def test_the_seats_see_the_same_objects_in_independent_uniform_orders(name):
    _, mine, yours, target, _ = dealt(name, 9000)
    fits = np.array([(mine[:, order] == yours).all((1, 2, 3)) for order in permutations(range(3))])
    assert (fits.sum(0) == 1).all()
    assert chisquare(np.bincount(3 * fits.argmax(0) + target)).pvalue > 0.001


@pytest.mark.parametrize("name", GAMES)
def test_a_speaker_that_names_only_the_targets_position_scores_at_the_word_blind_level(name):
    """No way of answering does better: the word named and the listener's right answer are independent."""
    batch, _, _, position, answer = dealt(name, 30_000, symbols=3)
    heard = batch.step({SPEAKER: position})[0][LISTENER]["message"].argmax(1)
    assert is_chance(batch.step({LISTENER: heard})[4]["success"])
    assert chisquare(np.bincount(3 * heard + answer)).pvalue > 0.001


def test_a_split_context_alone_tells_a_word_blind_listener_something():
    """One of the two nearest colours is the target, so picking either wins half of the rounds."""
    contexts, targets = sample_contexts("color", 6000, seed=0, condition="split")
    lab = hsl_to_lab(contexts)
    odd_one = deltaE_ciede2000(lab[:, [1, 2, 0]], lab[:, [2, 0, 1]]).argmin(1)
    assert (odd_one != targets).all() and is_chance((odd_one + 1) % 3 == targets, 1 / 2)


@pytest.mark.parametrize(("kind", "far"), [("color", 21), ("grid", 20)])
@pytest.mark.parametrize("condition", ["close", "split", "far"])
def test_contexts_keep_to_their_condition(kind, far, condition):
    contexts, targets = sample_contexts(kind, 1500, seed=1, condition=condition)
    contexts = contexts.reshape(1500, 3, -1, 3)
    assert contexts.min() >= 0 and (contexts.max((0, 1, 2)) == (359, 99, 50)).all() and (contexts[..., 2] == 50).all()
    lab = hsl_to_lab(contexts[np.arange(1500)[:, None], (targets[:, None] + np.arange(3)) % 3])  # the target first
    apart = np.rint(deltaE_ciede2000(lab[:, [0, 0, 1]], lab[:, [1, 2, 2]])).swapaxes(1, 2)  # (rounds, cells, pairs)
    apart = apart[apart.any(2)]
    near = (apart >= 5) & (apart <= 19)
    assert (near | (apart >= far)).all()
    assert (near.sum(1) == {"close": 3, "split": 1, "far": 0}[condition]).all()
    assert condition == "close" or not near[:, 2].any()


def test_half_of_the_grids_vary_every_cell_and_the_rest_a_uniform_set_of_one_to_eight():
    contexts, _ = sample_contexts("grid", 32_000, seed=2)
    differs = (contexts != np.roll(contexts, 1, axis=1)).any(3)  # (rounds, pairs, cells)
    assert (differs == differs[:, :1]).all()
    varied = differs[:, 0]
    sizes = np.bincount(varied.sum(1), minlength=10)
    assert sizes[0] == 0 and chisquare(sizes[1:], [2000] * 8 + [16_000]).pvalue > 0.001
    for size, subsets in [(1, 9), (2, 36), (7, 36)]:
        _, counts = np.unique(varied[varied.sum(1) == size], axis=0, return_counts=True)
        assert len(counts) == subsets and chisquare(counts).pvalue > 0.001


@pytest.mark.parametrize("name", GAMES)
def test_conditions_are_mixed_evenly(name):
    batch = dealt(name, 6000)[0]
    conditions, counts = np.unique(batch.rules.labels()["condition"], return_counts=True)
    assert conditions.tolist() == ["close", "far", "split"] and chisquare(counts).pvalue > 0.001


def test_symbols_arrive_one_hot():
    env = cards_env.parallel_env("ColorReference-v0", symbols=3, message_length=2)
    for said, heard in [([2, 0], [0, 0, 1, 1, 0, 0]), ([1, 1], [0, 1, 0, 0, 1, 0])]:
        assert not env.reset()[0][LISTENER]["message"].any()
        assert env.step({SPEAKER: np.array(said)})[0][LISTENER]["message"].tolist() == heard


def test_the_idle_seats_action_is_ignored():
    env = cards_env.parallel_env("ColorReference-v0")
    env.reset(seed=0)
    env.step({SPEAKER: "teal", LISTENER: 99})
    assert cards_env.decode(env.step({SPEAKER: "red", LISTENER: 0})[0][LISTENER]["message"]) == "teal"


@pytest.mark.parametrize("options", [{}, {"symbols": 4}, {"symbols": 4, "message_length": 3}], ids=str)
def test_muted_and_scrambled_channels_carry_nothing_of_the_message(options):
    def heard(channel, word):
        batch = dealt("ColorReference-v0", 400, channel=channel, **options)[0]
        said = np.full((400, *batch.game.action_space(SPEAKER).shape), word)
        return batch, batch.step({SPEAKER: said})[0][LISTENER]["message"]

    (speaker, plainly), (muted, silence), (_, noise) = (heard(each, 1) for each in ("open", "muted", "scrambled"))
    assert not silence.any()
    assert (noise == heard("scrambled", 2)[1]).all() and noise.any(1).all() and len(np.unique(noise, axis=0)) >= 4
    muted.rules.overhear(SPEAKER, speaker.rules.spoken()[SPEAKER])
    assert (muted.observe(LISTENER)["message"] == plainly).all()


@pytest.fixture
def corpus():
    """Twelve colour rounds. Object k of round r has the hue 10 r + k, and the target's hue is what was said."""
    rounds = np.arange(12)
    objects = np.full((12, 3, 9, 3), 50, np.int16)
    objects[..., 0] = (10 * rounds[:, None] + np.arange(3))[..., None]
    return Corpus(
        texts=[str(10 * each + each % 3) for each in rounds],
        objects=objects,
        target=rounds % 3,
        clicked=rounds // 4,
        condition=rounds // 6,
        game_ids=np.full(12, "a"),
        round_numbers=rounds,
        kind=np.full(12, "color"),
        split=np.full(12, "dev"),
    )


def test_a_corpus_is_dealt_once_through_with_what_people_said_and_clicked(corpus):
    batch, _, yours, _, target = dealt("ColorReference-v0", 12, corpus=corpus, split="dev")
    hues, everyone = yours[:, :, 0, 0], np.arange(12)
    rounds = hues[:, 0] // 10
    assert sorted(rounds) == list(range(12)) != list(rounds) and batch.rules.num_deals == 12
    assert cards_env.decode(batch.rules.recorded_actions(SPEAKER)) == list(map(str, hues[everyone, target]))
    assert (hues[everyone, batch.rules.recorded_actions(LISTENER)] % 10 == rounds // 4).all()
    assert dealt("ColorReference-v0", 6, corpus=corpus, condition="split")[2][..., 0].min() == 60


def test_the_game_that_agents_get_holds_no_rounds(corpus):
    game = cards_env.make_game("ColorReference-v0", corpus=corpus)
    assert vars(game) == vars(cards_env.make_game("ColorReference-v0"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"condition": "easy"}, "'easy'. Choose from: close, split, far"),
        ({"symbols": 0}, "symbols must be a whole number from 1 to 4,096"),
        ({"symbols": 2, "message_length": 65}, "message_length must be a whole number from 1 to 64"),
        ({"message_length": 2}, "message_length goes with symbols"),
        ({"split": "dev"}, "needs corpus=PATH"),
        ({"corpus": "missing.csv"}, "no corpus at missing.csv"),
        ({"corpus": 3}, "corpus must be a path"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(InputError, match=message):
        cards_env.make_game("GridReference-v0", **options)


def test_a_corpus_without_the_games_rounds_is_refused(corpus):
    with pytest.raises(InputError, match="no grid rounds"):
        cards_env.make_game("GridReference-v0", corpus=corpus)


def test_text_is_refused_where_there_is_no_text_channel():
    env = cards_env.parallel_env("ColorReference-v0", symbols=4)
    env.reset(seed=0)
    with pytest.raises(InputError, match=r"cannot send text.*Discrete\(4\)"):
        env.step({SPEAKER: "blue"})


def test_pictures_show_the_listeners_objects_and_what_it_heard():
    env = cards_env.parallel_env("ColorReference-v0", render_mode="rgb_array")
    hsl = env.game.contexts(env.reset(seed=0)[0][LISTENER])
    env.step({SPEAKER: "teal"})
    middles = env.render()[84, [90, 240, 390]]
    assert np.abs(middles - 255 * cards_env.reference.colors.hsl_to_rgb(hsl)).max() <= 1
    assert "heard: 'teal'" in env.batch.rules.draw_text(0)
