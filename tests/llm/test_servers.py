"""The llm agent beside mocks of the ways in which real servers differ."""

import json
import os
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest

import cards_env
from cards_agents.llm.agent import LanguageModel
from cards_env import InputError
from cards_env.files.storage import digest
from llm.answers import KEY, completion

RULES = "A speaker and a listener see"


def listener():
    """A new agent, and a function that has it pick in one and the same round."""
    env = cards_env.parallel_env("ColorReference-v0", symbols=2)
    seen = env.reset(seed=0)[0]["listener_0"] | {"my_turn": np.ones(1, np.uint8)}
    agent = LanguageModel(env.unwrapped.game, "listener_0")

    def pick(seed=0):
        agent.reset(np.random.default_rng(seed))
        action = agent.act(seen)
        return None if agent.unparsed[0] else action + 1

    return pick


def refusal(message, status=400):
    return status, {"error": {"message": message}}


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (completion("Move: 1", "error"), 'finish_reason "error"'),
        (completion("Move: 1", "abort"), 'finish_reason "abort"'),
        (refusal("Overloaded", 200), "Overloaded"),
        ((200, completion("Move: 1")[1] | {"error": "Overloaded"}), "Overloaded"),
        ((200, {"choices": [{"message": {"content": "Move: 1"}, "error": {"message": "Lost"}}]}), "Lost"),
        ((200, {"error": {"message": "Provider error", "metadata": {"raw": "No credit"}}}), "No credit"),
        (
            (400, [{"error": {"code": 400, "message": "API key not valid.", "status": "INVALID"}}]),
            ": API key not valid.",
        ),
        ((404, {"detail": "No such model"}), "No such model"),
        (refusal("Who are you?", 401), "The key is read from CARDS_LLM_KEY"),
    ],
)
def test_a_failure_gives_its_reason_and_is_not_cached(mock, monkeypatch, answer, reason):
    monkeypatch.setenv("CARDS_LLM_RETRIES", "0")
    mock.answer = lambda body: answer
    with pytest.raises(InputError, match=reason):
        listener()()
    mock.answer = lambda body: completion("Move: 3")
    assert listener()() == 3


def test_a_failure_with_status_200_is_retried(mock):
    script = iter([completion("Move: 1", "error"), refusal("Overloaded", 200), completion("Move: 3")])
    mock.answer = lambda body: next(script)
    assert listener()() == 3


@pytest.mark.parametrize("answer", [completion(None), completion("Move: 1", "content_filter")])
def test_an_empty_or_filtered_reply_is_unparsed_and_not_cached(mock, answer):
    script = iter([answer, completion("Move: 3")])
    mock.answer = lambda body: next(script)
    assert [listener()(), listener()()] == [None, 3]


def test_what_the_release_cached_is_not_served(mock, tmp_path):
    listener()()
    (entry,), ((_, body),) = (tmp_path / "cache" / "llm").iterdir(), mock.requests
    body["max_completion_tokens"] = body.pop("max_tokens")
    released = entry.with_stem(digest(1, os.environ["CARDS_LLM_URL"], json.dumps(body)))
    for path in (entry, released):
        path.write_text('{"reply": "Move: 1"}')
    assert listener()() == 2


def test_a_reply_cut_off_says_so_also_from_the_cache(mock, caplog):
    mock.answer = lambda body: completion("Move: 1", "length")
    assert [listener()(), listener()()] == [None, None] and len(mock.requests) == 1
    assert caplog.text.count("cut off at the token limit. Raise max_tokens from 1024") == 2


def test_text_parts_are_read_and_reasoning_is_not(mock):
    parts = [
        {"type": "text", "text": "Move:"},
        {"type": "text", "text": " 3"},
        {"type": "thinking", "thinking": [{"type": "text", "text": "\nMove: 1"}]},
        {"type": "reasoning", "text": "\nMove: 1"},
    ]
    mock.answer = lambda body: (200, {"choices": [{"message": {"content": parts, "reasoning_content": "Move: 1"}}]})
    assert listener()() == 3


@pytest.mark.parametrize(
    ("known", "answer_to_the_other", "sent"),
    [
        ("max_tokens", completion("Move: 1"), 2),  # Ollama ignores the other name
        ("max_tokens", (422, {"message": {"detail": [{"loc": ["body", "max_completion_tokens"]}]}}), 2),  # Mistral
        ("max_completion_tokens", refusal("'max_tokens' is not supported. Use 'max_completion_tokens' instead."), 3),
    ],
)
def test_the_token_limit_reaches_each_kind_of_server(mock, monkeypatch, known, answer_to_the_other, sent):
    def answer(body):
        limits = {name: value for name, value in body.items() if name.endswith("tokens")}
        return completion("Move: 3") if limits == {known: 1024} else answer_to_the_other

    mock.answer = answer
    monkeypatch.setenv("CARDS_LLM_TEMPERATURE", "1")
    pick = listener()
    assert [pick(0), pick(1)] == [3, 3] and len(mock.requests) == sent


def test_a_limit_that_is_too_large_is_not_sent_under_a_name_that_is_ignored(mock):
    mock.answer = lambda body: refusal("max_tokens is too large") if "max_tokens" in body else completion("1")
    with pytest.raises(InputError, match="too large"):
        listener()()


@pytest.mark.parametrize("colors", ["numbers", "picture"])
@pytest.mark.parametrize(
    ("message", "system_role"),
    [
        ("System role not supported", "true"),
        ("Conversation roles must alternate user/assistant/user/assistant/...", "true"),
        ("Developer instruction is not enabled for models/gemma-3-27b-it", "true"),
        ("No.", "false"),
    ],
)
def test_without_a_system_role_the_rules_begin_the_users_message(mock, monkeypatch, message, system_role, colors):
    monkeypatch.setenv("CARDS_LLM_SYSTEM_ROLE", system_role)
    monkeypatch.setenv("CARDS_LLM_COLORS", colors)
    mock.answer = lambda body: refusal(message) if body["messages"][0]["role"] == "system" else completion("3")
    assert listener()() == 3
    (sent,) = map(json.dumps, mock.requests[-1][1]["messages"])
    assert sent.index(RULES) < sent.index("Legal moves") and ("image_url" in sent) == (colors == "picture")


@pytest.mark.parametrize("name", ["temperature", "seed"])
def test_a_refused_field_can_be_left_out_and_episodes_still_differ(mock, monkeypatch, name):
    monkeypatch.setenv("CARDS_LLM_TEMPERATURE", "0.5")
    picks = iter("13")
    mock.answer = lambda body: refusal(f"Unsupported: '{name}'") if name in body else completion(next(picks))
    with pytest.raises(InputError, match=f"To leave {name} out of the request, use llm's setting omit"):
        listener()()
    monkeypatch.setenv("CARDS_LLM_OMIT", name)
    assert [listener()(seed) for seed in (0, 1, 0)] == [1, 3, 1]


def test_any_field_can_be_added_replaced_or_left_out(mock, monkeypatch):
    added = {"reasoning_effort": "low", "chat_template_kwargs": {"enable_thinking": False}, "max_tokens": 7}
    monkeypatch.setenv("CARDS_LLM_REQUEST", json.dumps(added))
    monkeypatch.setenv("CARDS_LLM_OMIT", "temperature, seed,model")
    listener()()
    ((_, body),) = mock.requests
    assert body == added | {"messages": body["messages"]}


def test_no_header_comes_from_the_environment(mock, monkeypatch):
    theirs = ["Authorization: Bearer theirs", "api-key: theirs", "Cookie: theirs", "User-Agent: theirs", "Host: theirs"]
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "\n".join(theirs))
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID", "WEBHOOK_SECRET"):
        monkeypatch.setenv(f"OPENAI_{name}", "theirs")
    script = iter([(503, {}), completion("3")])
    mock.answer = lambda body: next(script)
    assert listener()() == 3
    for headers, _ in mock.requests:
        assert headers.get_all("Authorization") == [f"Bearer {KEY}"] and "theirs" not in str(headers)


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")
def test_ctrl_c_ends_the_process_while_the_server_stalls(mock):
    asked, ended = threading.Event(), threading.Event()
    mock.answer = lambda body: asked.set() or (ended.wait(60) and None)
    program = """
import signal
from cards_agents.llm.endpoint import Endpoint
from cards_agents.llm.settings import read_settings
signal.signal(signal.SIGINT, signal.default_int_handler)
Endpoint(read_settings(None)).complete([{"model": "a"}, {"model": "b"}], [0, 0])
"""
    with subprocess.Popen([sys.executable, "-c", program], stderr=subprocess.DEVNULL) as process:
        try:
            assert asked.wait(60)
            process.send_signal(signal.SIGINT)
            assert process.wait(20) == -signal.SIGINT
        finally:
            process.kill()
            ended.set()
