"""What the Cards agents achieve, on the default board."""

from functools import cache

import numpy as np
import pytest

from cards_agents.cards.routes import rearrange
from cards_bench.episodes import play
from cards_env import CannotPlay, make_agent, make_batch, make_game

BOTS = LB, DB, GB = "listenerbot", "dialogbot", "gricebot"


@cache
def rows(one, other, channel="open"):
    return play("Cards-v0", [one, other], 2000, 7, channel)


def moves(*team):
    return rows(*team)["moves"].mean()


def test_talk_saves_moves_as_in_the_papers_table_2():
    assert all(rows(*team)["success"].mean() >= 0.99 for team in ((LB, LB), (LB, DB), (DB, DB)))
    assert moves(LB, LB) > moves(LB, DB) > moves(DB, DB)
    assert moves(DB, DB) < 0.9 * moves(LB, LB) < 0.98 * moves(DB, DB, "muted")
    assert rows(DB, DB)["true_0"].sum() > 0.95 * rows(DB, DB)["messages_0"].sum()


@pytest.mark.parametrize("name", BOTS)
@pytest.mark.parametrize("manner", ["stands", "lies", "babbles"])
def test_the_card_is_found_whatever_the_partner_says_on_every_move(name, manner):
    batch, rng = make_batch("Cards-v0", 100, False), np.random.default_rng(0)
    game, seen = batch.game, batch.reset(3)["player_0"]
    agent = make_agent(name, game, "player_0")
    agent.reset_batch(np.ones(100, bool), rng)
    while batch.live.any():
        words = {"stands": np.full(100, -1), "lies": game.likelihood.argmin(0)[batch.rules.secret]}
        partner = game.first_message + words.get(manner, rng.integers(len(game.messages), size=100))
        seen = batch.step({"player_0": agent.act_batch(seen, batch.live), "player_1": partner})[0]["player_0"]
        assert agent.beliefs.sum(1) == pytest.approx(1)
    assert game.field(seen, "found").any(1).all()


def test_in_the_maze_all_win_and_talk_still_helps():
    silent, talking, sharing = (play("CardsMaze-v0", [name, name], 150, 7) for name in BOTS)
    assert all(each["success"].all() for each in (silent, talking, sharing))
    assert silent["moves"].mean() > talking["moves"].mean() > sharing["moves"].mean()


def test_english_carries_what_the_formulae_do():
    assert play("Cards-v0", [DB, DB], 2000, 7, english=True)["moves"].mean() == pytest.approx(moves(DB, DB), abs=0.1)


@pytest.mark.parametrize("name", BOTS)
def test_a_sentence_about_no_place_moves_no_belief(name):
    def belief_after(text):
        batch = make_batch("Cards-v0", 1, english=True)
        agent = make_agent(name, batch.game, "player_0")
        agent.reset(None)
        action = agent.act_batch(batch.reset(0)["player_0"], batch.live)
        agent.act_batch(batch.step({"player_0": action, "player_1": [text]})[0]["player_0"], batch.live)
        return agent.beliefs[0]

    assert belief_after("hello, how are you?") == pytest.approx(belief_after(16))
    assert belief_after("it is on the left") != pytest.approx(belief_after(16))


def test_too_many_regions_or_another_game_is_refused():
    with pytest.raises(CannotPlay, match="at most 36 regions"):
        make_agent(DB, make_game("Cards-v0", regions=37), "player_0")
    with pytest.raises(CannotPlay, match="not ColorReference"):
        make_agent(GB, make_game("ColorReference-v0"), "speaker_0")


@pytest.mark.parametrize(
    ("one", "other", "reverse", "expected"),
    [(1, 3, True, [0, 3, 2, 1, 4]), (1, 3, False, [0, 2, 3, 1, 4]), (4, 0, False, [4, 0, 1, 2, 3])],
)
def test_a_route_is_rearranged(one, other, reverse, expected):
    rearrange(np.arange(5), one, other, reverse, out := np.zeros(5, np.int64))
    assert out.tolist() == expected
