"""Chat requests, several at once, with every reply kept on disk so that a rerun costs nothing."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import openai

from cards_agents.llm.settings import Settings
from cards_env import InputError
from cards_env.progress import progress
from cards_env.storage import cache_dir, digest, write_text

FORMAT = 1  # of the cache
UNSENT: dict[str, Any] = dict.fromkeys(("OpenAI-Organization", "OpenAI-Project"), openai.Omit())  # from OPENAI_*
Request = dict[str, Any]


class Endpoint:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def complete(self, requests: list[Request]) -> list[str]:
        """A reply to each request. One that was empty or cut off is "". Equal requests are sent once."""
        settings = self.settings
        names = [digest(FORMAT, settings.url.rstrip("/"), json.dumps(request)) for request in requests]
        replies = {name: reply for name in set(names) if (reply := self._recall(name)) is not None}
        if missing := {name: request for name, request in zip(names, requests, strict=True) if name not in replies}:
            client = openai.OpenAI(
                base_url=settings.url,
                api_key=settings.key or "none",  # never None, for which the client would send OPENAI_API_KEY
                default_headers=UNSENT,
                timeout=settings.timeout,
                max_retries=settings.retries,
            )
            with client, ThreadPoolExecutor(settings.concurrency) as pool, progress("Asking", len(missing)) as report:
                answers = pool.map(lambda name: self._ask(client, name, missing[name]), missing)
                for done, (name, reply) in enumerate(zip(missing, answers, strict=True), 1):
                    replies[name] = reply
                    report(done, settings.model)
        return [replies[name] for name in names]

    def _recall(self, name: str) -> str | None:
        with suppress(OSError, ValueError, KeyError, TypeError):
            return str(json.loads((cache_dir() / "llm" / f"{name}.json").read_bytes())["reply"])
        return None

    def _ask(self, client: openai.OpenAI, name: str, request: Request) -> str:
        where = f"{self.settings.model} at {self.settings.url}"
        try:
            choice = client.chat.completions.create(**request).choices[0]
            content = choice.message.content if choice.finish_reason != "length" else ""
        except openai.OpenAIError as error:
            raise InputError(
                f"{where} failed ({type(error).__name__}): {self._without_key(str(error)):.300} "
                "The replies so far are cached, so the same command goes on from here."
            ) from None
        except (AttributeError, IndexError, KeyError, TypeError, ValueError):
            raise InputError(f"{where} answered, but not with a chat completion. Does the url end in /v1?") from None
        reply = self._without_key(content) if isinstance(content, str) else ""
        write_text(cache_dir() / "llm" / f"{name}.json", json.dumps({"reply": reply}))
        return reply

    def _without_key(self, text: str) -> str:
        """Servers have been known to quote the key back. One of a few letters is a placeholder, and no secret."""
        key = self.settings.key
        return text.replace(key, "[key]") if len(key) >= 8 else text
