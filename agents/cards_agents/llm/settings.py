"""Which model to ask, and how: from a TOML file, or else from the environment."""

import math
import os
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from cards_env import CannotPlay, InputError
from cards_env.errors import one_of, whole_number
from cards_env.storage import read_toml
from cards_env.views.text import COLORS

PREFIX = "CARDS_LLM_"
KEY = PREFIX + "KEY"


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
        if not self.key_variable.startswith(KEY):  # so that a stranger's file cannot send off some other secret
            raise InputError(f"llm's key_variable is the name of an environment variable that begins with {KEY}.")

    @property
    def key(self) -> str:
        key = os.environ.get(self.key_variable, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"{self.key_variable} holds characters that no key has.")
        return key


def read_settings(path: Path | None) -> Settings:
    """Without a file, each setting is the variable CARDS_LLM_URL, CARDS_LLM_MODEL, and so on."""
    kinds: dict[str, Any] = {each.name: each.type for each in fields(Settings)}
    given: dict[str, Any]
    if path is None:
        given = {name: value for name in kinds if (value := os.environ.get(PREFIX + name.upper()))}
    else:
        given = read_toml(path, "llm settings file", 100_000)
    for name, value in given.items():
        one_of("llm setting", name, kinds)
        try:
            given[name] = kinds[name](str(value))
        except ValueError:
            raise InputError(
                f"llm's {name} must be a {'whole ' * (kinds[name] is int)}number, not {value!r}."
            ) from None
    if not (given.get("url") and given.get("model")):
        raise (CannotPlay if path is None else InputError)(
            f"llm has no default host or model. Set {PREFIX}URL and {PREFIX}MODEL, or name it as llm:FILE.toml, "
            "with url and model in that file."
        )
    return Settings(**given)
