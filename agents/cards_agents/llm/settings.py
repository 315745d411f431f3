"""Which model to ask, and how: from a TOML file, or else from the environment."""

import json
import math
import os
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from cards_env import CannotPlay, InputError
from cards_env.errors import one_of, unknown, whole_number
from cards_env.files.storage import read_toml
from cards_env.views.text import COLORS

PREFIX = "CARDS_LLM_"
KEY = PREFIX + "KEY"
OMISSIBLE = ("temperature", "seed", "max_tokens", "model")  # every field that is sent, apart from the messages


@dataclass(frozen=True)
class Settings:
    url: str  # such as http://127.0.0.1:8000/v1. There is no default host.
    model: str
    colors: str = "numbers"  # or "picture", for a model that sees
    temperature: float = 0.0
    max_tokens: int = 1024  # a reply that is cut off here counts as unparsed
    concurrency: int = 8  # requests in flight, in each process
    timeout: float = 120.0  # seconds for one request
    retries: int = 5
    key_variable: str = KEY
    system_role: bool = True  # or else the rules begin the user's message
    omit: tuple[str, ...] = ()  # fields to leave out of each request
    request: dict[str, Any] = field(default_factory=dict)  # fields to add to each request, or to replace

    def __post_init__(self) -> None:
        try:
            parts = urlsplit(self.url)
            is_plain = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_plain = False
        if not is_plain or "@" in parts.netloc or parts.query:  # the URL is not shown, in case it holds a secret
            raise InputError(
                f"llm's url must look like http://127.0.0.1:8000/v1, with no password or query. The key goes in {KEY}."
            )
        one_of("colors", self.colors, COLORS)
        whole_number("max_tokens", self.max_tokens, 1, 1_000_000)
        whole_number("concurrency", self.concurrency, 1, 256)
        whole_number("retries", self.retries, 0, 100)
        if not (0 <= self.temperature <= 2 and 0 < self.timeout < math.inf):
            raise InputError("llm's temperature must be from 0 to 2, and its timeout above 0.")
        if not self.key_variable.startswith(KEY):  # so that someone else's file cannot send off some other secret
            raise InputError(f"llm's key_variable is the name of an environment variable that begins with {KEY}.")
        for name in self.omit:
            one_of("field in llm's omit", name, OMISSIBLE)
        if "messages" in self.request or self.request.get("stream"):
            raise InputError("llm's request cannot replace messages or ask for a stream.")

    def __str__(self) -> str:
        """All that decides the model's play, as a run records it."""
        changed = [f", omit={'+'.join(self.omit)}"] * bool(self.omit) + [", system_role=false"] * (not self.system_role)
        changed += [f", request={json.dumps(self.request, sort_keys=True)}"] * bool(self.request)
        return (
            f"{self.model} at {self.url}, colors={self.colors}, temperature={self.temperature:g}, "
            f"max_tokens={self.max_tokens}{''.join(changed)}"
        )

    @property
    def is_sampled(self) -> bool:
        """Whether replies to one prompt may differ. A server that is sent no temperature uses its own."""
        return self.request.get("temperature", None if "temperature" in self.omit else self.temperature) != 0

    @property
    def key(self) -> str:
        key = os.environ.get(self.key_variable, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"{self.key_variable} holds characters that no key has.")
        return key


def _flag(value: Any) -> bool:
    return bool(["false", "true"].index(str(value).lower()))


def _names(value: Any) -> tuple[str, ...]:
    return tuple(value.replace(",", " ").split() if isinstance(value, str) else value)


def _table(value: Any) -> dict[str, Any]:
    table = {**(json.loads(value) if isinstance(value, str) else value)}
    json.dumps(table, allow_nan=False)  # TOML has dates and nan, which a request cannot carry
    return table


# By a setting's type: how to read it from TOML or from a variable's text, and what it must be.
CONVERSIONS: dict[Any, tuple[Callable[[Any], Any], str]] = {
    str: (str, "text"),
    int: (lambda value: int(str(value)), "a whole number"),
    float: (lambda value: float(str(value)), "a number"),
    bool: (_flag, "true or false"),
    tuple[str, ...]: (_names, "a list of names"),
    dict[str, Any]: (_table, "a table of JSON values"),
}


def read_settings(path: Path | None) -> Settings:
    """Without a file, each setting is the variable CARDS_LLM_URL, CARDS_LLM_MODEL, and so on."""
    kinds: dict[str, Any] = {each.name: each.type for each in fields(Settings)}
    given: dict[str, Any]
    if path is None:
        given = {name: value for name in kinds if (value := os.environ.get(PREFIX + name.upper()))}
    else:
        given = read_toml(path, "llm settings file", 100_000)
    for name, value in given.items():
        if name not in kinds:
            raise InputError(f"{unknown('llm setting', name, kinds)} A field for the server goes in request.")
        convert, wanted = CONVERSIONS[kinds[name]]
        try:
            given[name] = convert(value)
        except (ValueError, TypeError):
            raise InputError(f"llm's {name} must be {wanted}, not {value!r:.80}.") from None
    if not (given.get("url") and given.get("model")):
        raise (CannotPlay if path is None else InputError)(
            f"llm has no default host or model. Set {PREFIX}URL and {PREFIX}MODEL, or name it as llm:FILE.toml, "
            "with url and model in that file."
        )
    return Settings(**given)
