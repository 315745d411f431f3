"""A game that counts its own talk: from its rules to the rows, the tables and the summary."""

import os
from pathlib import Path

import numpy as np
import pytest

from cards_bench import read_run
from cards_bench.analysis.setting_tables import Tables
from cards_bench.analysis.summary import summary
from cards_bench.episodes import play
from cards_bench.runs import run_suite
from cards_bench.suite import Setting, Suite
from toys.talker import Talker

OPTIONS = {"max_cycles": 6}


def test_the_counts_are_those_of_their_own_channel():
    """The muted games are played last, on the same batch. In them nothing is answered, and a repeat is still new."""
    rows = play("SixCards-v0", [Talker, Talker], 2, channel=["open", "muted"], **OPTIONS)
    counts = ["messages", "statements", "true", "new", "questions", "answered"]
    for seat in range(2):
        opened = rows.loc[rows["channel"] == "open", [f"{name}_{seat}" for name in counts]]
        assert opened.to_numpy().tolist() == [[5, 3, 2, 1, 1, 1]] * 2
        assert rows[f"bits_{seat}"].isna().all()


def test_a_run_shows_the_shares_only_for_the_game_that_has_them(tmp_path, monkeypatch):
    monkeypatch.setattr("cards_bench.running.planning.registered", lambda game, part: None)  # a bound takes long
    name = "toys.talker:Talker"
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1]), prepend=os.pathsep)
    six = Setting("SixCards-v0", OPTIONS, episodes=2, teams=((name, name),))
    cards = Setting("Cards-v0", {"regions": 2}, episodes=2, teams=(("truthful", "truthful"),))
    results = read_run(run_suite(Suite("two", (six, cards), newcomers=(name,)), tmp_path / "run", jobs=1))
    own, other = (results.maxims[results.maxims["setting"] == each.title].iloc[0] for each in (six, cards))
    assert own[["quality", "new", "answered"]].tolist() == pytest.approx([2 / 3, 1 / 3, 1])
    assert np.isnan([own["bits"], own["relevant"], other["new"]]).all() and not np.isnan(other["bits"])
    own, other = (Tables(results, each.title) for each in (six, cards))
    assert set(other.maxims().headings) - set(own.maxims().headings) == {"quantity: bits"}
    assert "new to the hearer %" in set(own.maxims().headings) - set(other.maxims().headings)
    assert "true (67% of its statements)" in summary(own)[0]
