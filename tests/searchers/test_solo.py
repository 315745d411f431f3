"""The best silent team."""

import numpy as np
import pytest

from cards_bench.episodes import play
from cards_env import CannotPlay, make_agent, make_game


def test_two_solos_need_under_14_3_moves_and_say_nothing():
    rows = play("Cards-v0", "solo,solo", 20_000)  # a standard error of 0.07
    assert rows["success"].all() and rows["moves"].mean() < 14.3
    assert rows["messages_0"].sum() == rows["messages_1"].sum() == 0


@pytest.mark.parametrize("game", ["Cards-v0", "CardsMaze-v0"])
def test_solo_does_not_listen(game):
    heard, unheard = (play(game, "solo,liar", 30, channel=channel) for channel in ("open", "muted"))
    assert heard["success"].all() and heard["messages_1"].sum() > 0
    np.testing.assert_array_equal(heard["moves"], unheard["moves"])


def test_a_table_shows_the_silent_team_on_its_own_deals(cli):
    moves = play("Cards-v0", "solo,solo", 40, 3)["moves"].mean()
    out = cli("run", "Cards-v0", "--team", "random,random", "--episodes", 40, "--seed", 3).out
    assert f"scores {moves:.2f} moves on the first 40 deals" in " ".join(out.split())


def test_solo_says_why_it_refuses_a_game():
    with pytest.raises(CannotPlay, match="at most 36 regions"):
        make_agent("solo", make_game("Cards-v0", regions=37), "player_0")
