"""The report, and other people's words in it."""

import csv
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cards_bench import read_run
from cards_bench.analysis.setting_tables import Tables
from cards_bench.analysis.summary import summary
from cards_bench.report.page import write_report
from cards_bench.runs import run_suite
from cards_bench.storage.escaping import from_cell, printable, to_cell, to_latex, to_markdown
from cards_bench.suite import Setting, Suite
from cards_env import BatchAgent, agents
from cards_env.drawing import fit
from cards_env.reference import read_corpus

SCRIPT, FORMULA, TEX = "<script>document.title='x'</script>", "=1+1", r"\input{a}_&%"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A run of agents that say their own names."""
    root = tmp_path_factory.mktemp("report")
    (root / "curve.csv").write_text("steps,success,moves\n1000,0.1,48\n2000,0.6,30\n")

    def saying(text):
        class Sayer(BatchAgent):
            curve = root / "curve.csv"

            def act_batch(self, observations, live):
                return [text] * len(live)

        return Sayer

    names, find = (SCRIPT, FORMULA, TEX), agents.find_agent
    options = {"english": True, "max_cycles": 3}
    setting = Setting("Cards-v0", options, 3, crossplay=(*names, "listenerbot"), label=f"@{SCRIPT}")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            "cards_bench.running.players.find_agent", lambda name: saying(name) if name in names else find(name)
        )
        patch.setattr("cards_bench.running.agent_process.is_built_in", lambda name: True)
        run = run_suite(Suite(SCRIPT, (setting,)), root / "run", jobs=1, command=SCRIPT)
    write_report(read_run(run))
    return run


def test_no_cell_of_the_csv_is_a_formula_and_python_gets_the_words_back(folder):
    with (folder / "episodes.csv").open(encoding="utf-8", newline="") as file:
        cells = {cell for row in csv.reader(file) for cell in row}
    assert "'=1+1,=1+1" in cells and not any(re.match(r"[=+@]|-\D", cell) for cell in cells)
    rows = read_run(folder).episodes.set_index("team").loc[f"{FORMULA},{SCRIPT}"].iloc[0]
    assert (rows["said_0"], rows["said_1"]) == (" | ".join([FORMULA] * 3), " | ".join([SCRIPT] * 3))


def test_names_stay_text_in_latex_and_markdown(folder):
    latex, markdown = ((folder / name).read_text(encoding="utf-8") for name in ("tables.tex", "tables.md"))
    assert r"\textbackslash{}input\{a\}\_\&\%" in latex and r"\input" not in latex and "<" not in latex
    assert "&lt;script&gt;" in markdown and "<" not in markdown


def test_the_page_works_in_a_browser_and_loads_nothing(folder, page):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((folder / "report.html").as_uri())
    assert [url for url in requests if not url.startswith("data:")] == [(folder / "report.html").as_uri()]
    assert page.title() == f"{SCRIPT} · cards-bench" and page.locator("script").count() == 1
    assert page.locator(".heat td:not(.name)").count() == 16
    assert page.locator(".heat th").all_inner_texts().count(SCRIPT) == 1
    assert page.evaluate("[...document.images].every((image) => image.naturalWidth > 100)")
    assert page.locator("img.curves:visible").count() == 2 and page.locator(".ranking .team").count() == 16

    replay = page.locator(".replay[open]")
    assert f"1. player_0: {SCRIPT}" in replay.inner_text()
    replay.get_by_role("slider").fill("2")
    assert replay.locator("img:visible").get_attribute("alt") == "Picture 3 of 4"
    assert [line[:3] for line in replay.locator(".now").all_inner_texts()] == ["2. ", "2. "]
    assert [line[:3] for line in replay.locator(".later").all_inner_texts()] == ["3. ", "3. "]
    replay.get_by_role("button", name="Play").click()
    replay.get_by_alt_text("Picture 4 of 4").wait_for()


def test_a_replay_shows_the_episode_of_the_row(cli):
    cli("run", "Cards-v0", "--team", "truthful,listenerbot", "--episodes", 2, "--seed", 9, "--out", "a")
    assert cli("report", "a").status == 0
    for row in read_run("a").episodes.itertuples():
        assert f"episode {row.episode}: won in {row.moves} moves" in Path("a/report.html").read_text(encoding="utf-8")
    assert "Choose from: truthful,listenerbot" in cli("report", "a", "--against", "a,b").err


def test_a_newcomers_summary_follows_from_the_rows(tmp_path):
    setting = Setting("Cards-v0", episodes=200, partners=("liar",), seats=("player_0",))
    results = read_run(run_suite(Suite("s", (setting,), newcomers=("babbler",)), tmp_path))
    rows = results.episodes
    (text,) = summary(Tables(results, "Cards-v0"))
    assert set(rows["team"]) == {"babbler,liar"}
    assert text.startswith(f"babbler plays as player_0 beside liar, with {rows['moves'].mean():.2f} moves")
    assert f"{rows['messages_0'].mean():.2f} messages an episode" in text
    assert f"{rows['true_0'].sum() / rows['messages_0'].sum():.0%} of them true" in text
    assert text.endswith("Communication helped 0 of 1 team that talked, and hurt 1.")


def test_a_talker_on_a_muted_channel_and_its_long_messages_are_reported(tmp_path, monkeypatch):
    class Rambler(BatchAgent):
        def act_batch(self, observations, live):
            return ["left " * 200] * len(live)

    monkeypatch.setattr("cards_bench.running.players.find_agent", lambda name: Rambler)
    monkeypatch.setattr("cards_bench.running.agent_process.is_built_in", lambda name: True)
    setting = Setting("Cards-v0", {"english": True, "max_cycles": 3}, 5, label="a")
    suite = Suite("s", (setting,), channels=("muted",), newcomers=("rambler",))
    (text,) = summary(Tables(read_run(run_suite(suite, tmp_path, jobs=1)), "a"))
    assert "It sends 3.00 messages an episode" in text and "30 of 30 messages were too long" in text


def test_a_picture_has_no_boxes_for_letters_that_its_font_lacks():
    assert fit("left 左边 слева β", 500, 15) == "left […] слева β"


def test_a_run_on_the_real_corpus_gets_a_report(cli, corpus_path):
    teams = ["--team", "human,human", "--team", "human,random"]
    assert cli("run", "GridReference-v0", *teams, "--corpus", corpus_path, "--split", "dev", "--out", "a").status == 0
    assert cli("report", "a").status == 0
    rounds = read_corpus(corpus_path, "dev", "grid")
    mean, low, high = re.search(
        r"human†,human† \| (\S+) \[(\S+), (\S+)]", Path("a/tables.md").read_text("utf-8")
    ).groups()
    assert float(low) < float(mean) == round(100 * rounds.correct.mean(), 2) < float(high)
    page = Path("a/report.html").read_text("utf-8")
    assert "over human games" in page and page.count('<details class="replay"') == 4


@settings(max_examples=200, derandomize=True, database=None, deadline=None)
@given(st.text("=+-@'\t\n\x1b <>&\\{}$%#_^~[]|`*aé\u202e"))
def test_any_text_is_escaped(text):
    assert from_cell(to_cell(text)) == printable(text) and not to_cell(text).lstrip().startswith(tuple("=+-@"))
    assert printable(text).isprintable()
    assert not re.search(
        r"[\\{}$%#_^~&<>|\[\]]", re.sub(r"\\text[a-z]+\{\}|\\'\{e\}|\\[&%$#_{}]|\{[][*]\}", "", to_latex(text))
    )
    assert not re.search(r"[<>|`*\[]", re.sub(r"\\.", "", to_markdown(text)))
