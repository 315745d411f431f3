import threading
from contextlib import ExitStack, contextmanager

import pytest

from cards_bench.play.opening import open_session
from cards_bench.play.server import make_app, make_server
from llm.answers import completion
from llm.conftest import mock  # noqa: F401
from toy_games import toys  # noqa: F401


class Client:
    """The page's requests, without a browser."""

    def __init__(self, session):
        self.session, self.http = session, make_app(session).test_client()

    def send(self, path, body=None, **more):
        method = "GET" if body is None else "POST"
        response = self.http.open(path, "http://127.0.0.1:8123", method=method, json=body, buffered=True, **more)
        while response.is_json and response.json.get("waiting"):
            response = self.send("/state")
        return response

    @property
    def state(self):
        return self.send("/state").json

    def move(self, move):
        return self.send("/move", {"turn": self.state["turn"], "move": move})

    def press(self, button):
        return self.send(f"/{button}", {"turn": self.state["turn"]})


@pytest.fixture
def playing(tmp_path):
    @contextmanager
    def playing(game="Cards-v0", partner="listenerbot", seat=None, out="run", seed=1, **options):
        with open_session(game, partner, seat, tmp_path / out, seed, options) as session:
            session.state()
            yield Client(session)

    return playing


@pytest.fixture
def visit(tmp_path, page):
    """Serves a game, and opens it in the tab. The session's `stop` ends the server."""
    with ExitStack() as stack:

        def visit(game, partner, seat=None, seed=1, **options):
            session = stack.enter_context(open_session(game, partner, seat, tmp_path / "run", seed, options))
            server = make_server(session, 0, "cards-bench play AGAIN")
            assert server.effective_host == "127.0.0.1"
            thread = threading.Thread(target=server.run, daemon=True)
            thread.start()
            serving = stack.enter_context(ExitStack())
            serving.callback(thread.join, 10)
            serving.callback(server.trigger.pull_trigger, lambda: server.asyncore.close_all(server._map))
            serving.callback(server.task_dispatcher.shutdown)
            session.stop = serving.close
            stack.callback(page.goto, "about:blank")
            page.goto(f"http://127.0.0.1:{server.effective_port}/")
            page.locator("#tally", has_text="Game 1").wait_for(timeout=60_000)
            return session

        yield visit


class Model:
    """A language model that gives `reply`, or fails while that is None. It answers only while `awake` is set."""

    def __init__(self, requests):
        self.requests, self.reply = requests, "Move: 2"
        self.asked, self.awake = threading.Event(), threading.Event()
        self.awake.set()

    def stall(self):
        self.asked.clear()
        self.awake.clear()

    def __call__(self, body):
        self.asked.set()
        self.awake.wait(120)
        return (400, {"error": {"message": "out of order"}}) if self.reply is None else completion(self.reply)


@pytest.fixture
def model(mock):  # noqa: F811
    mock.answer = model = Model(mock.requests)
    yield model
    model.awake.set()
