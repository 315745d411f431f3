"""What the sentences, the tables and the page say of runs whose rows are written here, so that the truth is known."""

import itertools
import json
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from cards_bench import read_run
from cards_bench.analysis.setting_tables import Tables
from cards_bench.analysis.summary import summary
from cards_bench.analysis.terminal import print_results
from cards_bench.report.matrix import matrix
from cards_bench.report.page import write_report
from cards_bench.report.ranking import ranking
from cards_bench.report.replays import teams_to_show
from cards_bench.storage.run_folder import columns

EPISODES = 200
LUCK = np.arange(EPISODES) % 5 - 2  # of each deal; its mean is 0
CHANGED = {"name": "lab", "version": 3, "changed": True}


def write_run(folder, teams, outcome="moves", failed=(), unfinished=(), **more):
    """`teams` has each team's columns. Its `muted` and `scrambled` are the outcome on those channels."""
    pairs = {team: team.split(",") for team in [*teams, *failed]}
    agents = {agent: {"unfinished": agent in unfinished} for pair in pairs.values() for agent in pair}
    setting = {"title": "Toy", "game": "Toy-v0", "options": {}, "seats": ["p", "q"], "teams": pairs, "labels": []}
    setting |= {"episodes": EPISODES, "max_cycles": 50, "outcome": outcome, "strangers": list(agents)}
    failures = [{"setting": "Toy", "team": team, "agent": "buggy", "error": f"buggy in {team}"} for team in failed]
    manifest = {"format": 2, "finished": True, "seed": 0, "settings": [setting], "agents": agents, "failures": failures}
    manifest |= {"suite": CHANGED | {"changed": False}, "channels": ["open", "muted", "scrambled"]}
    manifest |= {"training_seeds": {}, "versions": {}} | more
    rows = {"episodes.csv": [], "controls.csv": []}
    for (team, given), channel in itertools.product(teams.items(), manifest["channels"]):
        row = {"game": "Toy-v0", "setting": "Toy", "team": team, "channel": channel, "episode": range(EPISODES)}
        row |= {"success": 1, "moves": 10, "messages_0": 1} | given | {outcome: given.get(channel, given[outcome])}
        rows["episodes.csv" if channel == manifest["channels"][0] else "controls.csv"].append(pd.DataFrame(row))
    for name, frames in rows.items():
        table = pd.concat(frames or [pd.DataFrame()]).reindex(columns=columns([], name == "episodes.csv"))
        table.to_csv(folder / name, index=False)
    replays = [{"setting": "Toy", "team": team, "seed": 0, "episode": 0, "steps": []} for team in teams]
    for name, content in {"run.json": manifest, "replays.json": replays, "curves.json": []}.items():
        (folder / name).write_text(json.dumps(content))
    return Tables(read_run(folder), "Toy")


def taking(moves):
    return {team: {"moves": each + LUCK} for team, each in moves.items()}


def test_a_tie_is_not_a_lead(tmp_path):
    (text,) = summary(write_run(tmp_path, taking({"a,a": 12, "b,b": 12, "c,c": 20})))
    assert text.startswith("a,a and b,b tie for first place, with 12.00 moves.")


def test_a_lead_within_the_noise_is_called_unclear(tmp_path):
    teams = taking({"a,a": 12, "c,c": 20})
    assert summary(write_run(tmp_path, teams))[0].startswith("a,a leads, with 12.00 moves. ")
    teams["b,b"] = {"moves": 12 - LUCK + (np.arange(EPISODES) < 10)}
    assert "a,a leads, with 12.00 moves, but is not clearly ahead of b,b." in summary(write_run(tmp_path, teams))[0]


def test_teams_that_tie_share_a_place(tmp_path):
    teams = taking({"a,a": 12, "b,b": 12, "new,a": 12, "b,new": 15})
    (text,) = summary(write_run(tmp_path, teams, newcomers=["new"]))
    assert "as p beside a, with 12.00 moves (tied for place 1 of 4), and worst as q beside b, with 15.00 moves." in text
    (text,) = summary(write_run(tmp_path, taking({"a,a": 9, "new,a": 12, "a,new": 12}), newcomers=["new"]))
    assert text.startswith("new ties in the 2 teams that have a score, with 12.00 moves (tied for place 2 of 3).")


@pytest.mark.parametrize(("messages", "said"), [(2, "It sends 2.00"), (0, "It never speaks."), (np.nan, "1). The ch")])
def test_an_agent_on_a_muted_channel_is_called_silent_only_if_it_was(tmp_path, messages, said):
    tables = write_run(tmp_path, {"new,a": {"moves": 9, "messages_0": messages}}, newcomers=["new"], channels=["muted"])
    assert said in summary(tables)[0] and "The channel was muted." in summary(tables)[0]


def test_every_summary_and_table_tells_what_went_wrong(tmp_path, capsys):
    teams = taking({"a,a": 12, "a,buggy": 14, "buggy,a": 30})
    teams["a,buggy"] |= {"cut_0": [1] * 30 + [0] * 170, "messages_0": 2}
    teams["buggy,a"] = {"moves": 50, "success": 0}
    tables = write_run(tmp_path, teams, failed=["buggy,buggy"], unfinished=["a"], newcomers=["buggy"], suite=CHANGED)
    always = ["lab, version 3, with changed settings", "by a fault of buggy", "The training of a did not finish"]
    always += ["30 of 400 messages were too long", "within the limit of 50 moves"]
    (text,) = summary(tables)
    assert "1 of its 3 teams failed" in text and "50% of the games" in text and "-o max_cycles=200" in text

    _, markdown, latex = (path.read_text("utf-8") for path in write_report(tables.results))
    print_results(tables.results)
    exported = [each for each in markdown.split("###") if "| --- |" in each] + re.findall(r"\\caption.*", latex)
    assert len(exported) >= 12
    for each in [text, " ".join(capsys.readouterr().out.split()), *exported]:
        assert [words for words in always if words not in each] == []
    assert "| a‡,buggy | 100.00 " in markdown and "| 30 |\n" in markdown and "| buggy,buggy | failed |" in markdown
    assert [cell.text for cell in matrix(tables).table.rows[1]] == ["buggy", "50.00", "failed"]


def test_a_setting_in_which_every_team_failed_is_still_reported(tmp_path):
    results = write_run(tmp_path, {}, failed=["buggy,a", "a,buggy"], newcomers=["buggy"]).results
    for path in write_report(results):
        assert "2 teams failed, by a fault of buggy" in path.read_text("utf-8")


def test_a_game_of_reward_is_judged_by_its_reward(tmp_path):
    noise = LUCK / 100
    teams = {
        "a,a": {"reward": 0.4 + noise, "moves": 3, "muted": 0.8 + noise},
        "a,b": {"reward": 0.5 + noise, "moves": 5},
        "b,b": {"reward": 0.9 + noise, "moves": 9, "muted": 0.2 + noise, "scrambled": 0.1 + noise},
    }
    tables = write_run(tmp_path, teams, "reward", training_seeds={"m": ["a", "b"]})
    assert summary(tables)[0].startswith("b,b leads, with a reward of 0.900. Communication helped 1 of 3 teams")
    assert [word for _, word, _ in tables.verdicts()] == ["helped", "no evidence", "hurt"]
    assert "0.700 more reward than muted and 0.800 more reward than scrambled" in tables.verdicts()[0][2]
    assert tables.scores().headings == ["team", "success %", "reward", "muted reward", "scrambled reward", "talk"]
    assert tables.results.crossplay["reward_gap"].tolist() == pytest.approx([-0.1, 0.4])
    assert tables.results.training_seeds["reward"][0] == pytest.approx(0.65)
    positions = [line.marks["mean"] for line in ranking(tables).lines]
    assert positions == sorted(positions, reverse=True) and ranking(tables).axis == "reward (higher is better)"
    assert not any("moves" in heading for table in tables.all() for heading in table.headings)


def test_training_seeds_that_agree_still_have_the_luck_of_the_deals(tmp_path):
    results = write_run(tmp_path, taking({"a,x": 12, "b,x": 12}), training_seeds={"m": ["a", "b"]}).results
    interval = ["moves", "moves_low", "moves_high"]
    assert results.training_seeds.loc[0, interval].tolist() == pytest.approx(results.scores.loc[0, interval].tolist())


def test_replays_begin_with_the_newcomers_worst_team_and_those_that_talk_hurt(tmp_path):
    teams = taking({f"new,{number}": 10 + number for number in range(20)} | {"a,a": 40})
    teams["a,a"]["muted"] = 12
    assert list(teams_to_show(write_run(tmp_path, teams, newcomers=["new"])))[:4] == ["new,19", "new,0", "a,a", "new,1"]


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """81 teams and 18 failures, with three training seeds. Two long names differ only in their first letter."""
    seeds = [f"β_vae/seed-{number}" for number in range(3)]
    names = [*seeds, "中文", "Dvořák", "dialogbot", "ppo-dialog", *(f"{x}/{'experiments/' * 5}final" for x in "ab")]
    teams = taking({",".join(pair): 10 + at % 30 for at, pair in enumerate(itertools.product(names, repeat=2))})
    failed = [team for name in names for team in (f"buggy,{name}", f"{name},buggy")]
    folder = tmp_path_factory.mktemp("large")
    more = {"training_seeds": {"β_vae": seeds}, "newcomers": seeds, "suite": CHANGED}
    tables = write_run(folder, teams, failed=failed, unfinished=seeds[:1], **more)
    write_report(tables.results)
    return folder


@pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs pdflatex and pdftotext")
def test_every_row_of_the_latex_tables_is_on_a_page_in_readable_type(large):
    document = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}\input{tables}\end{document}"
    (large / "paper.tex").write_text(document)
    compiled = subprocess.run(["pdflatex", "-halt-on-error", "paper.tex"], cwd=large, capture_output=True, text=True)
    assert compiled.returncode == 0 and not re.search("Overfull|too large|multiply defined", compiled.stdout)
    subprocess.run(["pdftotext", "-bbox", "paper.pdf"], cwd=large, check=True)
    words = re.findall(r'yMin="(.*?)".*yMax="(.*?)">(.*)</word>', (large / "paper.html").read_text("utf-8"))
    markdown, latex = ((large / name).read_text("utf-8") for name in ("tables.md", "tables.tex"))
    # Each row has an interval, or has failed.
    assert sum(word.startswith("[") for *_, word in words) == len(re.findall(r"\[[+−\d]", markdown)) > 10 * 81
    assert sum(word == "failed" for *_, word in words) == markdown.count("| failed ") == 2 * 18
    assert min(float(bottom) - float(top) for top, bottom, word in words if word.startswith("[")) > 6  # points
    assert {"β", "(U+4E2D)(U+6587)"} <= {word for *_, word in words}
    labels = re.findall(r"\\label\{(.*)}", latex)
    assert len(set(labels)) == latex.count(r"\caption") and labels[0] == "tab:toy-scores"


def test_a_large_report_can_be_read_on_a_phone(large, page):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto((large / "report.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert len(set(page.locator(".ranking .team").all_inner_texts())) == 81
    scores = page.locator(".part").first
    moves = scores.get_by_role("columnheader", name="moves", exact=True).bounding_box()
    assert moves["x"] + moves["width"] < 390
    scores.get_by_text("Scroll sideways").wait_for()
    assert "Yellow rows" in scores.inner_text() and "Muted: no message arrives." in scores.inner_text()
    assert page.locator(".failures summary").count() == 1 and not page.locator(".failures li:visible").count()
    assert page.locator(".heat td.failed").count() == 18
