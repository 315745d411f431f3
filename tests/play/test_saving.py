"""Nothing that a person has played is lost or rewritten."""

import errno
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tarfile
import urllib.request
from contextlib import contextmanager

import pytest

from cards_bench import read_run
from cards_bench.play.opening import open_session
from cards_env import InputError
from cards_env.reference import read_corpus
from released.samples import DATA

SEARCH = 16


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("[!.]*") if path.is_file()}


def test_a_restart_loses_nothing_and_another_team_is_refused(playing):
    with playing(max_cycles=3) as client:
        for move in (SEARCH, SEARCH, SEARCH, None, "it is at the top", SEARCH):
            client.move(move) if move else client.press("next")
        before = client.state
    with playing(max_cycles=3, seed=None) as client:
        assert client.state == before and (before["played"], before["view"]["moves"]) == (1, 2)
    refusal = r"other partner \(listenerbot, not random\); see its run.json. Choose another folder.$"
    with pytest.raises(InputError, match=refusal), playing(partner="random", max_cycles=3):
        pass


def test_a_planner_plays_on_after_a_restart_as_it_would_have(playing, tmp_path):
    moves = ["it is at the bottom right", *[SEARCH] * 9]
    for out, sittings in {"whole": [moves], "parted": [moves[:3], moves[3:]]}.items():
        for sitting in sittings:
            with playing(out=out, max_cycles=10) as client:
                for move in sitting:
                    client.move(move)
    whole, parted = ((tmp_path / out / "games" / "00000.json").read_text() for out in ("whole", "parted"))
    assert whole == parted


def test_a_language_models_past_moves_stand_without_its_cache(playing, model, tmp_path):
    with playing(partner="llm") as client:
        for model.reply in ("Move: say it is at the top", "Hmm.", "Move: search"):
            client.move(SEARCH)
        before = client.state
    shutil.rmtree(tmp_path / "cache")
    model.reply = "Move: say something else"
    with playing(partner="llm") as client:
        assert client.state == before and len(model.requests) == 3
        state = client.move(SEARCH).json
    assert [line["text"] for line in state["view"]["chat"]] == ["it is at the top", "something else"]
    assert state["unreadable"] == [2] and len(model.requests) == 4
    prompt = model.requests[-1][1]["messages"][-1]["content"]
    assert "Your latest: say it is at the top; (no legal move); search." in prompt


def test_a_move_outlives_the_failure_of_the_partner(playing, model):
    with playing(partner="llm") as client:
        model.reply = None
        state = client.move("top left").json
        assert "llm as player_1, in game 1" in state["failure"] and client.move(SEARCH).status_code == 409
    model.reply = "Move: search"
    with playing(partner="llm") as client:
        assert [line["text"] for line in client.state["view"]["chat"]] == ["top left"]


PLUG_IN = """
class Agent:
    def __init__(self, game, seat): ...
    def reset(self, rng): ...
    def act(self, observation):
        return {}
"""


def test_a_mended_partner_carries_on_and_is_never_blended_with_its_old_self(playing, tmp_path, monkeypatch, cli):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "mine.py").write_text(PLUG_IN.format("16 if not observation['message'].any() else 1 / 0"))
    with playing(partner="mine:Agent", max_cycles=2) as client:
        for move in (SEARCH, SEARCH, None, "hello", SEARCH):
            client.move(move) if move else client.press("next")
        assert "ZeroDivisionError" in client.state["failure"]
    first = (tmp_path / "run/games/00000.json").read_bytes()

    (tmp_path / "mine.py").write_text(PLUG_IN.format("17"))
    with playing(partner="mine:Agent", max_cycles=2) as client:
        assert "end" in client.state and client.state["version"] == 2
        for move in (None, SEARCH, SEARCH):
            client.move(move) if move else client.press("next")
    teams = [f"person,mine:Agent (version {version})" for version in ("1", "1+2", "2")]
    results = read_run(tmp_path / "run")
    assert results.episodes["team"].tolist() == results.scores["team"].tolist() == teams
    assert results.episodes["messages_1"].tolist() == [0, 1, 2]
    assert (tmp_path / "run/games/00000.json").read_bytes() == first and cli("report", "run").status == 0


def test_a_file_that_the_partner_opens_as_it_plays_is_part_of_its_version(playing, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    weights = tmp_path / "weights.txt"
    (tmp_path / "mine.py").write_text(PLUG_IN.format(f"int(open({str(weights)!r}).read())"))
    weights.write_text("16")
    for changes_meanwhile in (False, True):
        with playing(partner="mine:Agent", max_cycles=1) as client:
            client.move(SEARCH)
            if changes_meanwhile:
                weights.write_text("17")
                client.press("next")
                client.move(SEARCH)
    games = [json.loads(path.read_text()) for path in sorted((tmp_path / "run" / "games").iterdir())]
    assert [game["partner_versions"] for game in games] == [[1], [1], [2]]


@contextmanager
def full_disk(monkeypatch, name):
    """No file whose name ends so can be put in place."""
    replace = os.replace

    def refuse(source, target):
        if str(target).endswith(name):
            raise OSError(errno.ENOSPC, "No space left on device")
        replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", refuse)
        yield


@pytest.mark.parametrize("name", ["00000.json", "episodes.csv"])
def test_a_failed_save_is_explained_and_the_round_is_kept(playing, tmp_path, monkeypatch, name):
    with playing("ColorReference-v0", "random", "listener_0", symbols=2) as client:
        with full_disk(monkeypatch, "current.json"):
            assert "No space left on device" in client.move(1).json["error"] and client.state["myTurn"]
        with full_disk(monkeypatch, name):
            failed = client.move(1).json
            assert "No space left on device" in failed["failure"] and client.press("next").status_code == 409
        saved = client.press("retry").json
        assert (saved["failure"], saved["end"], saved["played"]) == (None, failed["end"], 1)
        assert client.press("next").json["number"] == 2
    assert read_run(tmp_path / "run").episodes["episode"].tolist() == [0]


def test_a_finished_game_is_never_overwritten(playing, tmp_path):
    games = tmp_path / "run" / "games"
    with playing(partner="random") as client:
        for button in ("give-up", "next", "give-up", "next"):
            client.press(button)
        shutil.copy(games / "00000.json", games / "00002.json")
        assert "already holds a game" in client.press("give-up").json["failure"]
    (games / "00001.json").unlink()
    before = contents(games)
    with playing(partner="random") as client:
        assert client.press("give-up").json["number"] == 4
    assert contents(games).items() > before.items()


def test_a_partner_that_answers_after_the_end_writes_nothing(model, tmp_path):
    model.stall()
    with open_session("ColorReference-v0", "llm", "listener_0", tmp_path / "run") as session:
        assert model.asked.wait(60)
    before = contents(tmp_path / "run")
    model.awake.set()
    assert session.state()["failure"] == "The server has stopped." and contents(tmp_path / "run") == before


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")
def test_ctrl_c_during_a_stall_and_a_second_server(model, tmp_path, cli):
    def request(path, body=None):
        data, headers = body and json.dumps(body).encode(), {"Content-Type": "application/json"}
        with urllib.request.urlopen(urllib.request.Request(address + path, data, headers)) as response:
            return json.load(response)

    line = "play ColorReference-v0 --partner llm -o symbols=2 --out 'my games'"
    code = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"  # a background job ignores it
    code += "; from cards_bench.cli import main; main()"
    arguments = [*shlex.split(line), "--no-browser"]
    model.reply = "Move: a reply that no cache holds"
    model.stall()
    with subprocess.Popen([sys.executable, "-c", code, *arguments], stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http://\S+", server.stdout.readline())[0]
            while (state := request("state"))["waiting"]:
                pass
            assert request("move", {"turn": state["turn"], "move": 1})["waiting"] and model.asked.wait(60)

            before = contents(tmp_path / "my games")
            second = cli(*arguments)
            assert second.status == 2 and "Another process" in second.err and contents(tmp_path / "my games") == before

            server.send_signal(signal.SIGINT)
            assert server.wait(15) == 0  # the model would stall for 120 s
            assert f"To carry on: cards-bench {line}\n" in server.stdout.read()
        finally:
            server.kill()
    model.reply = "Move: 2"
    model.awake.set()
    with open_session("ColorReference-v0", "llm", out=tmp_path / "my games", options={"symbols": 2}) as session:
        state = session.state()
    assert state["played"] == 1 and state["view"]["history"] == [{"mine": True, "text": "1"}]


@pytest.fixture
def released_folders(tmp_path):
    with tarfile.open(DATA / "samples.tar.xz") as archive:
        archive.extractall(tmp_path, [each for each in archive if "play-" in each.name], filter="data")
    return tmp_path


def test_a_released_folder_carries_on_in_mid_game(released_folders, playing, cli):
    folder = released_folders / "play-cards"
    games, row = contents(folder / "games"), read_run(folder).episodes.drop(columns="team").iloc[0]
    with playing(out="play-cards", seed=None) as client:
        state = client.state
        assert (state["number"], state["view"]["moves"]) == (2, 2)
        assert state["view"]["chat"][0]["text"] == "it is at the bottom"
        client.press("give-up")
    rows = read_run(folder).episodes
    assert rows["team"].tolist() == ["person,listenerbot (version 1)", "person,listenerbot (version 2)"]
    assert rows.drop(columns="team").iloc[0].dropna().to_dict() == row.dropna().to_dict()
    assert contents(folder / "games").items() > games.items() and cli("report", folder).status == 0


def test_a_released_folder_of_rounds_keeps_its_corpus(released_folders, playing):
    with playing("ColorReference-v0", "attentive", out="play-colors", seed=None) as client:
        assert client.move("red").json["played"] == 4
    texts = read_corpus(released_folders / "play-colors" / "corpus").texts
    assert list(texts) == ["the green one", "=1+1, dull blue", "紫色", "red"]


@pytest.mark.parametrize(
    ("name", "text"),
    [("current.json", "[]"), ("current.json", '{"episode": 1, "moves": [99]}'), ("games/00000.json", '{"row": "a"}')],
)
def test_a_damaged_file_is_named_and_nothing_is_changed(playing, tmp_path, name, text):
    with playing(partner="random") as client:
        client.press("give-up")
    (tmp_path / "run" / name).write_text(text)
    before = contents(tmp_path / "run")
    with pytest.raises(InputError, match=f"{name}.* is corrupt"), playing(partner="random"):
        pass
    assert contents(tmp_path / "run") == before
