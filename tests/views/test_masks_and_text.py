"""Masks against brute force, and text through the channel."""

import copy

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cards_env
from cards_env.core.registry import game_options
from cards_env.reference import ReferenceGame

GAMES = [cards_env.make_game(name) for name in cards_env.games()]
MASKED = [game.name for game in GAMES if "action_mask" in game.observation_space(game.seats[0]).spaces]
TEXTUAL = [(game.name, {}) for game in GAMES if isinstance(game, ReferenceGame)]
TEXTUAL += [(name, {"english": True}) for name in cards_env.games() if "english" in game_options(name)]


@pytest.mark.parametrize("name", MASKED)
@pytest.mark.parametrize("number", [0, 1])
def test_the_mask_permits_exactly_the_actions_that_do_something(name, number):
    """Waiting, which may double as searching, is always permitted. Any other action must do more than it does.

    That is, the partner hears it, or the player's place or hand changes. Where an action is several numbers, the mask
    is about the first, and some choice of the others must do something.
    """
    batch = cards_env.make_batch(name, 64, autoreset=False, max_cycles=100)
    game, rng, observations = batch.game, np.random.default_rng(0), batch.reset(0)
    seat, other = game.seats[number], game.seats[1 - number]
    space, names = game.action_space(seat), game.action_names()
    wait = names.index("wait" if "wait" in names else "search")
    own = [field for field in ("region", "square", "held") if field in game.fields]

    def outcome(action):
        twin = copy.deepcopy(batch, {id(game): game})
        seen = twin.step({seat: np.stack([action] * 64), other: np.full(64, wait)})[0]
        changes = [game.field(seen[seat], field) != game.field(observations[seat], field) for field in own]
        return np.hstack([game.field(seen[other], "just_heard"), *changes]).any(1)

    def is_useful(first):
        details = np.linspace(0, space.nvec[1:] - 1, 2, dtype=int) if space.shape else None
        actions = [first] if details is None else [[first, *each] for each in details]
        return np.any([outcome(action) for action in actions], 0) | (first == wait)

    for _ in range(4):  # the first is the reset's
        useful = np.column_stack([is_useful(first) for first in range(len(names))])
        assert (observations[seat]["action_mask"] == useful)[batch.live].all()
        assert (batch.action_masks(seat)[:, : len(names)] == useful)[batch.live].all()
        for _ in range(10):
            observations = batch.step({each: rng.integers(len(names), size=64) for each in game.seats})[0]


def heard_after(env, message):
    speaker, hearer = env.possible_agents
    env.reset(seed=0)
    return cards_env.decode(env.step({speaker: message, hearer: 0})[0][hearer]["message"])


@pytest.mark.parametrize(("name", "options"), TEXTUAL)
def test_any_text_that_fits_survives_the_channel(name, options):
    env = cards_env.parallel_env(name, **options)

    @settings(max_examples=40, deadline=None, derandomize=True, database=None)
    @given(st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=128))
    def survives(text):
        assert heard_after(env, text) == text

    survives()


@pytest.mark.parametrize(("name", "options"), TEXTUAL)
@pytest.mark.parametrize(
    ("said", "heard"),
    [("", ""), ("a" * 512, "a" * 512), ("a" * 513, "a" * 512), ("青" * 171, "青" * 170)],
    ids=["empty", "full", "over-long", "cut between characters"],
)
def test_messages_at_the_limits(name, options, said, heard):
    assert heard_after(cards_env.parallel_env(name, **options), said) == heard


@pytest.mark.parametrize("name", [name for name, options in TEXTUAL if not options])
def test_bytes_spoken_as_an_action_are_heard_as_text(name):
    assert heard_after(cards_env.parallel_env(name), cards_env.encode("più blu 青")) == "più blu 青"
