"""The page's server. It listens on loopback only, and answers only its own page."""

import os
import socket
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import flask
import waitress
from werkzeug.exceptions import BadRequest, Forbidden, HTTPException

from cards_bench.play.session import Session, Stale
from cards_bench.referee import Fault
from cards_env import InputError
from cards_env.errors import whole_number

HOST = "127.0.0.1"
MAX_REQUEST_BYTES = 4096
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def make_app(session: Session) -> flask.Flask:
    app = flask.Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
    one_at_a_time = ThreadPoolExecutor(1)  # and on one thread, which the partner's process belongs to

    def ask(method: Callable[..., Any], *fields: str) -> Any:
        body = flask.request.get_json() if fields else {}
        if not isinstance(body, dict) or not body.keys() >= set(fields):
            raise BadRequest(f"Send a JSON object with {' and '.join(fields)}.")
        return one_at_a_time.submit(method, *(body[name] for name in fields)).result()

    @app.before_request
    def refuse_strangers() -> None:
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
        return {"error": str(error)}, 409 if isinstance(error, Stale) else 502 if isinstance(error, Fault) else 400

    app.add_url_rule("/", "page", lambda: app.send_static_file("index.html"))
    app.add_url_rule("/state", "state", lambda: ask(session.state))
    app.add_url_rule("/move", "move", lambda: ask(session.move, "turn", "move"), methods=["POST"])
    app.add_url_rule("/next", "next", lambda: ask(session.deal_again, "turn"), methods=["POST"])
    return app


def make_server(session: Session, port: int) -> Any:
    """A bound server, with `effective_port`, `run` and `close`. Port 0 takes any free one."""
    whole_number("--port", port, 0, 65535)
    try:
        bound = socket.create_server((HOST, port))
    except OSError as error:
        raise InputError(
            f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}. Choose another --port."
        ) from None
    return waitress.create_server(
        make_app(session), sockets=[bound], threads=8, max_request_body_size=MAX_REQUEST_BYTES
    )
