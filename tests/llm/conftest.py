"""A mock chat endpoint on loopback."""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from llm.answers import KEY, completion


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.headers, body))
        if answer := self.server.answer(body):
            content = json.dumps(answer[1]).encode()
            self.send_response(answer[0])
            for header in [("Content-Type", "application/json"), ("retry-after-ms", "1")]:
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *arguments): ...


@pytest.fixture
def mock(monkeypatch, tmp_path):
    """A server whose `answer` a test sets. The environment names it."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.answer = [], lambda body: completion("Move: 2")
        for name in [name for name in os.environ if name.startswith("CARDS_LLM_")]:
            monkeypatch.delenv(name)
        for name, value in {"URL": f"http://127.0.0.1:{server.server_port}/v1", "MODEL": "mock", "KEY": KEY}.items():
            monkeypatch.setenv(f"CARDS_LLM_{name}", value)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr("cards_agents.llm.endpoint.cache_dir", lambda: tmp_path / "cache")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
