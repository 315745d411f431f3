"""Errors for input that a user can mend. The command prints them without a traceback."""

import os
from collections.abc import Iterable
from numbers import Integral, Real
from pathlib import Path


class InputError(ValueError):
    """A name, option, action or file is wrong. The message says which, and what would be right."""


class CannotPlay(InputError):
    """An agent was offered a game or a seat that it does not play."""


def unknown(kind: str, name: object, choices: Iterable[object]) -> InputError:
    return InputError(f"Unknown {kind} {name!r}. Choose from: {', '.join(map(str, choices))}.")


def one_of(kind: str, name: object, choices: Iterable[object]) -> None:
    choices = list(choices)
    if name not in choices:
        raise unknown(kind, name, choices)


def whole_number(name: str, value: object, low: int, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}.")
    return int(value)


def real_number(name: str, value: object, low: float, high: float) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= float(value) <= high:
        raise InputError(f"{name} must be a number from {low:g} to {high:g}, not {value!r}.")
    return float(value)


def a_path(name: str, value: object) -> Path:
    if not isinstance(value, str | os.PathLike):
        raise InputError(f"{name} must be a path, not {value!r:.80}.")
    return Path(value).expanduser()
