"""The play server, through Flask's test client."""

import colorsys
import mimetypes
import socket

import numpy as np
import pytest

from cards_bench import read_run
from cards_bench.play.server import make_server
from cards_env import InputError, make_game
from cards_env.cards.search.page import keys_for
from cards_env.reference import read_corpus


@pytest.mark.parametrize(
    "headers",
    [{"Host": "example.invalid:8123"}, {"Origin": "http://example.invalid"}, {"Origin": "http://127.0.0.1:9"}],
)
def test_other_hosts_and_origins_are_refused(playing, headers):
    with playing() as client:
        before = client.state
        assert client.send("/state", headers=headers).status_code == 403
        assert client.send("/move", {"turn": before["turn"], "move": 16}, headers=headers).status_code == 403
        assert client.send("/state", headers={"Origin": "http://127.0.0.1:8123"}).json == before


def test_bad_moves_are_refused_and_cost_nothing(playing):
    with playing() as client:
        before = client.state
        for move in (99, -1, 2**70, 1.5, True, None, [1], "", "  ", "two\nlines", "\ud800", "é" * 257):
            assert client.move(move).status_code == 400, move
        assert client.move("a" * 5000).status_code == 413
        assert client.send("/move", {"move": 1}).status_code == client.send("/move", [1]).status_code == 400
        assert client.press("next").status_code == 409 and client.state == before

        assert client.move("é" * 256).status_code == 200
        assert client.send("/move", {"turn": before["turn"], "move": 16}).status_code == 409  # from a tab left behind
        assert client.state["view"]["moves"] == 1


@pytest.mark.parametrize("game", ["Cards-v0", "CardsMaze-v0"])
def test_the_page_cannot_tell_where_the_card_or_the_partner_is(playing, game):
    """Deals that start the person in one place look the same, until the game is over."""
    views = {}
    for seed in range(200):
        with playing(game, "random", out=str(seed), seed=seed, max_cycles=1) as client:
            state = {key: value for key, value in client.state.items() if key not in ("session", "turn")}
            end = client.move(state["view"]["wait"]).json["end"]
        hidden = end["card"], end["frames"][0]["partner"]
        earlier, its_hidden = views.setdefault(state["view"]["here"], (state, hidden))
        assert earlier == state
        if all(np.not_equal(hidden, its_hidden)):
            return
    pytest.fail("no two deals began in one place")


def test_a_partner_that_has_no_english_gets_the_set_messages(playing):
    with playing(partner="ppo") as client:
        view = client.state["view"]
        assert not view["english"] and client.move("top").status_code == 400
        assert client.move(dict(view["messages"])["top"]).json["view"]["chat"][0]["text"] == "top"


def test_a_listener_is_sent_no_target(playing):
    with playing("ColorReference-v0", "truthful") as client:
        assert client.state["view"].keys() == {"speaks", "noun", "objects", "said"} and "end" not in client.state


def test_scripts_are_javascript_whatever_the_system_calls_them(playing, monkeypatch):
    mimetypes.init()
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")
    assert mimetypes.guess_type("app.js")[0] == "text/plain"
    with playing() as client:
        assert {client.send(path).mimetype for path in ("/static/app.js", "/game/board.js")} == {"text/javascript"}
        assert client.send("/game/__init__.py").status_code == 404


def test_a_port_that_is_taken_is_named(playing):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="Cannot listen on port"):
        make_server(None, taken.getsockname()[1])


def test_every_link_between_regions_has_a_key_of_its_own():
    game = make_game("Cards-v0")
    places = game.world.board.squares[game.square_of]
    directions = {"ArrowUp": (-1, 0), "ArrowDown": (1, 0), "ArrowLeft": (0, -1), "ArrowRight": (0, 1)}
    for place, is_adjacent in zip(places, game.world.adjacent, strict=True):
        ways = places[is_adjacent] - place
        keys = keys_for(ways)
        assert all(keys) and len(set(keys)) == len(ways)
        assert all(key.isdigit() or way @ directions[key] > 0 for key, way in zip(keys, ways, strict=True))
    assert keys_for(np.array([[-5, 0], [-5, 4], [-5, 1]])) == ["ArrowUp", "ArrowRight", "1"]


@pytest.mark.parametrize("game", ["ColorReference-v0", "GridReference-v0"])
def test_rounds_become_a_run_and_a_corpus(playing, tmp_path, cli, game):
    ends = []
    with playing(game, "random", "speaker_0") as client:
        for number in range(6):
            ends.append(client.move(f"=round {number}, très gris").json["end"])
            client.press("next")
    won = [end["won"] for end in ends]
    assert won == [end["picked"] == end["target"] for end in ends] and 0 < sum(won) < 6
    assert read_run(tmp_path / "run").episodes["success"].tolist() == won and cli("report", "run").status == 0

    corpus = read_corpus(tmp_path / "run" / "corpus")
    assert list(corpus.texts) == [f"=round {number}, très gris" for number in range(6)]
    assert (corpus.clicked == corpus.target).tolist() == won
    assert cli("run", game, "--team", "human,human", "--corpus", "run/corpus", "--out", "again").status == 0
    assert read_run("again").episodes["success"].sum() == sum(won)


def test_the_listeners_probabilities_follow_the_persons_order(playing, monkeypatch):
    def by_saturation(self, observations, live):
        self.beliefs = self.game.contexts(observations)[..., 1] / 100
        return self.beliefs.argmax(1)

    monkeypatch.setattr("cards_agents.random.RandomAgent.act_batch", by_saturation)
    with playing("ColorReference-v0", "random", "speaker_0") as client:
        for _ in range(8):
            state = client.move("any").json
            shown = [colorsys.rgb_to_hls(*np.ravel(rgb) / 255)[2] for rgb in state["view"]["objects"]]
            assert state["end"]["belief"] == pytest.approx(shown, abs=0.01)
            assert state["end"]["picked"] == np.argmax(state["end"]["belief"])
            client.press("next")


def test_a_seat_may_move_twice_in_a_row_or_never(playing, toys, cli):
    """The guide is random, so it sometimes stops the game before the seeker's first turn."""
    turns = []
    with playing("HigherLower-v0", "random", "seeker_0") as client:
        for _ in range(20):
            state, count = client.state, 0
            while "end" not in state:
                state, count = client.move(0).json, count + 1
            turns.append(count)
            assert client.press("next").status_code == 200
    assert {0, 2} <= set(turns) and cli("report", "run").status == 0
    assert read_run("run").episodes["episode"].tolist()[:20] == list(range(20))
