"""The play server, through Flask's test client."""

import colorsys
from contextlib import contextmanager

import numpy as np
import pytest

from cards_bench import read_run
from cards_bench.play.opening import open_session
from cards_bench.play.server import make_app
from cards_env import InputError
from cards_env.reference import read_corpus

OURS = "127.0.0.1:8123"


class Client:
    def __init__(self, session):
        self.session, self.http = session, make_app(session).test_client()

    def send(self, path, body=None, **more):
        return self.http.open(path, f"http://{OURS}", method="GET" if body is None else "POST", json=body, **more)

    @property
    def state(self):
        return self.send("/state").json

    def move(self, move):
        return self.send("/move", {"turn": self.state["turn"], "move": move})

    def next(self):
        return self.send("/next", {"turn": self.state["turn"]})


@pytest.fixture
def playing(tmp_path):
    @contextmanager
    def playing(game="Cards-v0", partner="listenerbot", seat=None, out="run", seed=1, **options):
        with open_session(game, partner, seat, tmp_path / out, seed, options) as session:
            yield Client(session)

    return playing


@pytest.mark.parametrize(
    "headers",
    [{"Host": "example.invalid:8123"}, {"Origin": "http://example.invalid"}, {"Origin": "http://127.0.0.1:9"}],
)
def test_other_hosts_and_origins_are_refused(playing, headers):
    with playing() as client:
        before = client.state
        assert client.send("/state", headers=headers).status_code == 403
        assert client.send("/move", {"turn": before["turn"], "move": 16}, headers=headers).status_code == 403
        assert client.send("/state", headers={"Origin": f"http://{OURS}"}).json == before


def test_bad_moves_are_refused_and_cost_nothing(playing):
    with playing() as client:
        before = client.state
        for move in (99, -1, 2**70, 1.5, True, None, [1], "", "  ", "two\nlines", "\ud800", "é" * 257):
            assert client.move(move).status_code == 400, move
        assert client.move("a" * 5000).status_code == 413
        assert client.send("/move", {"move": 1}).status_code == client.send("/move", [1]).status_code == 400
        assert client.next().status_code == 409 and client.state == before

        assert client.move("é" * 256).status_code == 200
        assert client.send("/move", {"turn": before["turn"], "move": 16}).status_code == 409  # from a tab left behind
        assert client.state["view"]["moves"] == 1


@pytest.mark.parametrize("game", ["Cards-v0", "CardsMaze-v0"])
def test_the_page_cannot_tell_where_the_card_or_the_partner_is(playing, game):
    """Deals that start the person in one place look the same, until the game is over."""
    views = {}
    for seed in range(200):
        with playing(game, "random", out=str(seed), seed=seed, max_cycles=1) as client:
            state = {key: value for key, value in client.state.items() if key != "turn"}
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
        assert client.state["view"].keys() == {"speaks", "noun", "objects", "heard"} and "end" not in client.state


def test_a_restart_loses_nothing_and_another_team_is_refused(playing):
    with playing(max_cycles=3) as client:
        for move in (16, 16, 16, None, "it is at the top", 16):
            client.move(move) if move else client.next()
        before = client.state
        with pytest.raises(InputError, match="Another process"), playing(max_cycles=3):
            pass
    with playing(max_cycles=3, seed=None) as client:
        assert client.state == before and (before["played"], before["view"]["moves"]) == (1, 2)
    with pytest.raises(InputError, match="different run"), playing(partner="random", max_cycles=3):
        pass


def test_a_partners_failure_is_shown_and_the_game_goes_on(playing, monkeypatch):
    def fail(*arguments):
        raise RuntimeError("no answer")

    with playing(partner="random") as client:
        client.move(16)
        with monkeypatch.context() as patch:
            patch.setattr("cards_agents.random.RandomAgent.act_batch", fail)
            assert "random as player_1, in game 1, raised RuntimeError" in client.move(16).json["error"]
        assert client.move(16).json["view"]["moves"] == 2


@pytest.mark.parametrize("game", ["ColorReference-v0", "GridReference-v0"])
def test_rounds_become_a_run_and_a_corpus(playing, tmp_path, cli, game):
    ends = []
    with playing(game, "random", "speaker_0") as client:
        for number in range(6):
            ends.append(client.move(f"=round {number}, très gris").json["end"])
            client.next()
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
            client.next()
