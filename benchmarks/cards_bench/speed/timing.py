"""Rates by CPU time, which other work on the machine disturbs less than it does the clock."""

import json
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TypeVar

from cards_env import InputError

Key = TypeVar("Key")
PATIENCE = 20  # how many times its allowance a loop may take to finish an episode


class Lap(NamedTuple):
    steps: float
    seconds: float

    @property
    def rate(self) -> float:
        return self.steps / self.seconds


Timer = Callable[[float], Lap]  # plays for about this many CPU seconds


def run_for(loop: Iterator[float], seconds: float, calls: int = 1) -> Lap:
    """Plays `loop`, which yields the steps of each call, for `seconds` and, within reason, at least `calls` calls."""
    steps, made, spent, began = 0.0, 0, 0.0, time.process_time()
    while spent < seconds or (made < calls and spent < PATIENCE * seconds):
        more = 1 + made // 4  # reading the clock costs as much as a fast step
        steps += sum(islice(loop, more))
        made, spent = made + more, time.process_time() - began
    return Lap(steps, spent)


def interleaved(timers: Mapping[Key, Timer], seconds: float, repeats: int) -> dict[Key, list[Lap]]:
    """Every timer in turn, again and again, so that all meet the same load. A first turn warms them up."""
    turns = [{key: timer(seconds) for key, timer in timers.items()} for _ in range(1 + repeats)]
    return {key: [turn[key] for turn in turns[1:]] for key in timers}


def total(laps: list[Lap]) -> Lap:
    return Lap(sum(lap.steps for lap in laps), sum(lap.seconds for lap in laps))


class Peers:
    """The other end of `peers.py`."""

    def __init__(self, process: "subprocess.Popen[str]") -> None:
        self.process = process

    def ask(self, name: str) -> dict:
        assert self.process.stdin and self.process.stdout
        try:
            print(name, file=self.process.stdin, flush=True)
            return json.loads(self.process.stdout.readline())
        except (BrokenPipeError, ValueError):
            raise InputError(f"The interpreter given as --peers failed while timing {name}.") from None

    def timer(self, name: str) -> Timer:
        def timed(seconds: float) -> Lap:
            laps: list[Lap] = []
            while total(laps).seconds < seconds:
                answer = self.ask(name)
                laps.append(Lap(answer["steps"], answer["seconds"]))
            return total(laps)

        return timed


@contextmanager
def peers_in(python: str) -> Iterator[Peers]:
    command = [python, "-P", str(Path(__file__).with_name("peers.py"))]
    try:
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    except OSError as error:
        raise InputError(f"Cannot run {python}: {error.strerror}. --peers takes a Python interpreter.") from None
    try:
        yield Peers(process)
    finally:
        process.kill()
        process.communicate()
