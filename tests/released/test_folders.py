"""Runs, play folders and a suite file that the release bdf70cc wrote still open, and give what they gave."""

from pathlib import Path

import pandas as pd
import pytest

from cards_bench import read_run
from cards_env import InputError
from released import samples


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("[!.]*") if path.is_file()}


@pytest.mark.parametrize("run", samples.RUNS)
def test_a_run_gives_the_same_rows_and_means(released, run):
    tables = samples.tables_of(run)
    for name, columns in released["tables"][run].items():
        for column, cells in columns.items():
            assert tables[name][column] == pytest.approx(cells, abs=1e-5), (name, column)


@pytest.mark.parametrize("run", samples.RUNS)
def test_a_run_is_reported_and_left_as_it_was(released, cli, run):
    before = contents(run)
    assert cli("report", run).status == 0
    assert contents(run).items() >= before.items()
    page = Path(run, "report.html").read_text("utf-8")
    assert all(team in page for team in released["tables"][run]["scores"]["team"])


def test_a_failed_team_is_still_told_of(released, cli):
    (failure,) = read_run("run").manifest["failures"]
    assert failure["team"] == "random,faulty:Raises" and "ZeroDivisionError" in failure["error"]
    cli("report", "run")
    assert "faulty:Raises" in Path("run/report.html").read_text("utf-8")


def test_an_unfinished_run_is_neither_read_nor_mixed_with_new_rows(released, cli):
    before = contents("run-unfinished")
    with pytest.raises(InputError, match="unfinished"):
        read_run("run-unfinished")
    same = "run Cards-v0 -o regions=4 --team truthful,mute --team liar,mute --episodes 20 --out run-unfinished"
    assert cli(*same.split()).status == 2 and contents("run-unfinished") == before


def test_the_rounds_that_a_person_played_are_a_corpus(released):
    assert samples.rounds_of("play-colors/corpus") == released["rounds"]


def test_a_suite_file_plays_the_same_episodes(released, cli):
    """Planners and shipped listeners may improve. The deals, and so what the colour speakers say, must stay."""
    assert cli("run", "--suite", "suite.toml", "--out", "again").status == 1  # its faulty team
    again, before = read_run("again").episodes, pd.DataFrame(released["tables"]["run"]["episodes"])
    keys, results = ["setting", "team", "episode"], ["condition", "said_0"]
    assert again[keys].to_numpy().tolist() == before[keys].to_numpy().tolist()
    colours = before["game"] == "ColorReference-v0"
    assert again[colours][results].to_numpy().tolist() == before[colours][results].to_numpy().tolist()
