"""Reads Cassandra's `.pomdp` format. Keywords may be in any letter case; names are matched exactly."""

import itertools
import math
import re

import numpy as np
from scipy import sparse

from cards_agents.pomdp.entries import ANY, Entries
from cards_agents.pomdp.flat import Flat
from cards_env.errors import InputError
from cards_env.files.storage import StrPath, read_text

MAX_BYTES = 100_000_000
MOST = {"states": 200_000, "actions": 1_000, "observations": 20_000}
MAX_CELLS = 20_000_000  # of (action, state, next state, observation) that can happen
MAX_NUMBER = 1e12
ROUNDING = 0.015  # how far from 1 a distribution may sum
PREAMBLE = ("discount", "values", *MOST)
AXES = {
    "t": ("actions", "states", "states"),
    "o": ("actions", "states", "observations"),
    "r": ("actions", "states", "states", "observations"),
}
TOKEN = re.compile(r"[:*]|[^\s:]+")


def read_pomdp(path: StrPath) -> Flat:
    return parse_pomdp(read_text(path, "model", MAX_BYTES), str(path))


def parse_pomdp(text: str, where: str = "The model") -> Flat:
    return _Reader(text, where).read()


class _Reader:
    def __init__(self, text: str, where: str) -> None:
        rows = [TOKEN.findall(line.partition("#")[0]) for line in text.split("\n")]
        self.tokens = list(itertools.chain.from_iterable(rows))
        self.lines = [number for number, row in enumerate(rows, 1) for _ in row]
        self.where, self.at, self.line = where, 0, 1  # `line` is that of the last token taken
        self.names: dict[str, dict[str, int]] = {}
        self.sizes: dict[str, int] = {}

    def error(self, message: str, line: int = 0) -> InputError:
        return InputError(f"{self.where}, line {line or self.line}: {message}.")

    def peek(self, ahead: int = 0) -> str:
        return self.tokens[self.at + ahead].lower() if self.at + ahead < len(self.tokens) else ""

    def take(self, wanted: str) -> str:
        if self.at == len(self.tokens):
            raise self.error(f"the file ends where {wanted} is due")
        self.line = self.lines[self.at]
        self.at += 1
        return self.tokens[self.at - 1]

    def keyword(self, *choices: str) -> str:
        wanted = " or ".join(repr(choice.upper() if choice in AXES else choice) for choice in choices)
        if (token := self.take(wanted)).lower() not in choices:
            raise self.error(f"expected {wanted}, not {token!r:.40}")
        return token.lower()

    def number(self, low: float, high: float, wanted: str) -> float:
        if (token := self.take(wanted)) in ("+", "-"):  # the format lets a sign stand apart from its number
            token += self.take(wanted)
        try:
            value = float(token)
        except ValueError:
            value = math.nan
        if not low <= value <= high:
            raise self.error(f"expected {wanted}, from {low:g} to {high:g}, not {token!r:.40}")
        return value

    def index(self, axis: str) -> int:
        token, names = self.take(f"one of the {axis}"), self.names[axis]
        if token in names:
            return names[token]
        if token == "*":
            return ANY
        if token.isdecimal() and len(token) < 10 and int(token) < self.sizes[axis]:
            return int(token)
        listed = f"{', '.join(list(names)[:12])}{', …' * (len(names) > 12)}, or " * bool(names)
        raise self.error(f"{token!r:.40} is not among the {axis}: {listed}0 to {self.sizes[axis] - 1}")

    def list_length(self) -> int:
        """How many tokens come before the next statement."""
        length = 0
        while self.peek(length) and self.peek(length + 1) != ":":
            if self.peek(length) == "start" and self.peek(length + 1) in ("include", "exclude"):
                break
            length += 1
        return length

    def read(self) -> Flat:
        discount, is_cost = self.preamble()
        if self.sizes["actions"] * self.sizes["states"] > MAX_CELLS:
            raise self.too_large()
        self.start = self.start_belief()
        self.tables = {name: Entries(*map(self.sizes.__getitem__, axes)) for name, axes in AXES.items()}
        while self.peek():
            self.statement()
        moves, sights = self.distributions("t"), self.distributions("o")
        rewards = self.expected_rewards(moves, sights)
        return Flat(discount, self.start, moves, sights, -rewards if is_cost else rewards, is_cost)

    def preamble(self) -> tuple[float, bool]:
        discount, is_cost, due = 0.0, False, list(PREAMBLE)
        while due and (due != ["values"] or self.peek() == "values"):
            due.remove(key := self.keyword(*due))
            self.keyword(":")
            if key == "discount":
                if (discount := self.number(0, 1, "a discount")) == 1:
                    raise self.error("the discount must be below 1, as the solver plans with no horizon")
            elif key == "values":
                is_cost = self.keyword("reward", "cost") == "cost"
            else:
                self.axis(key)
        return discount, is_cost

    def axis(self, key: str) -> None:
        tokens = [self.take("a name") for _ in range(self.list_length())]
        counted = len(tokens) == 1 and tokens[0].isdecimal()
        size = float(tokens[0]) if counted else len(tokens)
        if not 1 <= size <= MOST[key]:
            raise self.error(f"a model has from 1 to {MOST[key]:,} {key}, not {size:,.0f}")
        self.sizes[key], self.names[key] = int(size), {} if counted else {name: at for at, name in enumerate(tokens)}
        for at, name in enumerate([] if counted else tokens):
            if self.names[key][name] != at or name in ("*", ":"):
                raise self.error(
                    f"{name!r:.40} cannot name {'two' if self.names[key][name] != at else 'one'} of the {key}"
                )

    def start_belief(self) -> np.ndarray:
        states = self.sizes["states"]
        if self.peek() != "start":
            return np.full(states, 1 / states)
        self.keyword("start")
        if (form := self.keyword(":", "include", "exclude")) != ":":
            self.keyword(":")
        length, belief = self.list_length(), np.zeros(states)
        if form == ":" and self.peek() == "uniform":
            self.keyword("uniform")
            return belief + 1 / states
        numeric = self.peek()[:1] in "0123456789.+-"
        if form == ":" and numeric and not (length == 1 and self.peek().isdecimal() and int(self.peek()[:9]) < states):
            belief[:] = [self.number(0, 1, f"one of {states} start probabilities") for _ in range(states)]
            if abs(belief.sum() - 1) > ROUNDING:
                raise self.error(f"the start probabilities sum to {belief.sum():g}, not 1")
        else:
            for _ in range(length):
                belief[slice(None) if (state := self.index("states")) == ANY else state] = 1
            belief = 1 - belief if form == "exclude" else belief
            if not belief.any():
                raise self.error("no state is left to start in")
        return belief / belief.sum()

    def statement(self) -> None:
        name = self.keyword(*AXES)
        table, axes = self.tables[name], AXES[name]
        index: list[int] = []
        while not index or (self.peek() == ":" and len(index) < len(axes)) or len(index) < len(axes) - 2:
            self.keyword(":")
            index.append(self.index(axes[len(index)]))
        rest = table.shape[len(index) :]
        whole = (*index, *[ANY] * len(rest))
        limits = (-MAX_NUMBER, MAX_NUMBER, "a reward") if name == "r" else (0, 1, "a probability")
        if not rest:
            table.add(whole, self.number(*limits), self.line)
        elif self.peek() == "uniform" and name != "r":
            self.keyword("uniform")
            table.add(whole, 1 / rest[-1], self.line)
        else:
            table.add(whole, 0, self.line)
            if self.peek() == "identity" and name != "r" and rest == (rest[0],) * 2:
                self.keyword("identity")
                for state in range(rest[0]):
                    table.add((*index, state, state), 1, self.line)
            elif self.peek() == "reset" and name == "t":
                self.keyword("reset")
                for state in self.start.nonzero()[0].tolist():
                    table.add((*whole[:-1], state), self.start[state], self.line)
            else:
                for cell in itertools.product(*map(range, rest)):
                    if value := self.number(*limits):
                        table.add((*index, *cell), value, self.line)
        if name != "r" and table.cells > MAX_CELLS:
            raise self.too_large()

    def too_large(self) -> InputError:
        return self.error(f"more than {MAX_CELLS:,} combinations of action, states and observation can happen")

    def distributions(self, name: str) -> list[sparse.csr_array]:
        table = self.tables[name]
        (actions, states, width), (cells, chances) = table.shape, table.nonzero()
        rows = cells[:, 0] * states + cells[:, 1]
        totals = np.bincount(rows, chances, actions * states)
        for row in (abs(totals - 1) > ROUNDING).nonzero()[0][:1]:
            index = divmod(int(row), states)
            action, state = (
                [*self.names[axis]][at] if self.names[axis] else at for axis, at in zip(AXES[name], index, strict=False)
            )
            message = f"the probabilities of {name.upper()}: {action} : {state} sum to {totals[row]:g}, not 1"
            raise self.error(message, table.last_line(index))
        stacked = sparse.csr_array((chances / totals[rows], (rows, cells[:, 2])), (actions * states, width))
        return [stacked[action * states : (action + 1) * states] for action in range(actions)]

    def expected_rewards(self, moves: list[sparse.csr_array], sights: list[sparse.csr_array]) -> np.ndarray:
        if sum(np.diff(seen.indptr)[move.indices].sum() for move, seen in zip(moves, sights, strict=True)) > MAX_CELLS:
            raise self.too_large()
        cells, chances = [], []
        for action, (move, seen) in enumerate(zip((each.tocoo() for each in moves), sights, strict=True)):
            joint = seen[move.col].tocoo()
            cells.append(
                np.column_stack([np.full(joint.nnz, action), move.row[joint.row], move.col[joint.row], joint.col])
            )
            chances.append(move.data[joint.row] * joint.data)
        every, rewards = np.concatenate(cells), np.zeros(self.tables["r"].shape[:2])
        np.add.at(rewards, (every[:, 0], every[:, 1]), np.concatenate(chances) * self.tables["r"].at(every))
        return rewards
