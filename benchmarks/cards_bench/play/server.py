"""The page's server. It listens on loopback only, and answers only its own page."""

import os
import socket
from collections.abc import Callable
from pathlib import Path
from typing import Any

import flask
import waitress
from werkzeug.exceptions import BadRequest, Forbidden, HTTPException, NotFound

from cards_bench.play.journal import NotSaved
from cards_bench.play.session import Session, Stale
from cards_env import InputError
from cards_env.errors import whole_number

HOST = "127.0.0.1"
MAX_REQUEST_BYTES = 4096
PATIENCE = 0.5  # seconds for which a request waits for the partner, before it answers that the partner is thinking
STATIC = Path(__file__).with_name("static")
TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}  # Windows may call a script text/plain
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def make_app(session: Session, command: str = "") -> flask.Flask:
    """`command` starts this server again. The page shows it once the server has stopped."""
    app = flask.Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES

    def ask(method: Callable[..., Any], *fields: str) -> Any:
        body = flask.request.get_json() if fields else {}
        if not isinstance(body, dict) or not body.keys() >= set(fields):
            raise BadRequest(f"Send a JSON object with {' and '.join(fields)}.")
        return method(*(body[name] for name in fields), patience=PATIENCE) | {"command": command}

    def send_file(folder: Path, name: str) -> flask.Response:
        if (suffix := Path(name).suffix) not in TYPES:
            raise NotFound
        return flask.send_from_directory(folder, name, mimetype=TYPES[suffix])

    @app.before_request
    def refuse_other_sites() -> None:
        """Another site's page can reach loopback, under our address or, by rebinding, under its own name."""
        headers, port = flask.request.headers, flask.request.environ["SERVER_PORT"]
        ours = [name + f":{port}" * (port != "80") for name in (HOST, "localhost")]
        if headers.get("Host") not in ours:
            raise Forbidden(f"This server answers only as {' or '.join(ours)}.")
        if headers.get("Origin") not in (None, f"http://{headers['Host']}"):
            raise Forbidden("This server answers only its own page.")

    @app.after_request
    def add_headers(response: flask.Response) -> flask.Response:
        response.headers.update(HEADERS)
        return response

    @app.errorhandler(HTTPException)
    def refusal(error: HTTPException) -> tuple[dict[str, Any], int]:
        return {"error": error.description}, error.code or 500

    @app.errorhandler(InputError)
    def bad_move(error: InputError) -> tuple[dict[str, Any], int]:
        return {"error": str(error)}, 409 if isinstance(error, Stale) else 500 if isinstance(error, NotSaved) else 400

    app.add_url_rule("/", "page", lambda: send_file(STATIC, "index.html"))
    app.add_url_rule("/static/<name>", "static", lambda name: send_file(STATIC, name))
    app.add_url_rule("/game/<name>", "game", lambda name: send_file(session.journal.page.screen, name))
    app.add_url_rule("/state", "state", lambda: ask(session.state))
    app.add_url_rule("/move", "move", lambda: ask(session.move, "turn", "move"), methods=["POST"])
    app.add_url_rule("/next", "next", lambda: ask(session.deal_again, "turn"), methods=["POST"])
    app.add_url_rule("/retry", "retry", lambda: ask(session.retry, "turn"), methods=["POST"])
    app.add_url_rule("/give-up", "give_up", lambda: ask(session.give_up, "turn"), methods=["POST"])
    return app


def make_server(session: Session, port: int, command: str = "") -> Any:
    """A bound server, with `effective_port`, `run` and `close`. Port 0 takes any free one."""
    whole_number("--port", port, 0, 65535)
    try:
        bound = socket.create_server((HOST, port))
    except OSError as error:
        raise InputError(
            f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}. Choose another --port."
        ) from None
    app = make_app(session, f"{command} --port {bound.getsockname()[1]}")
    return waitress.create_server(app, sockets=[bound], threads=8, max_request_body_size=MAX_REQUEST_BYTES)
