"""How a collector plays: its style, which makes partners differ, and the numbers behind its choices."""

from dataclasses import dataclass, fields
from numbers import Real
from typing import NamedTuple

from cards_env.errors import InputError, one_of
from cards_env.files.storage import StrPath, read_toml

TALKS = ("silent", "terse", "normal", "chatty")
ROLES = ("following", "leading", "stubborn")
SILENT, TERSE, NORMAL, CHATTY = range(len(TALKS))
FOLLOWING, LEADING, STUBBORN = range(len(ROLES))


class Tuning(NamedTuple):
    """Chosen by `scripts/tune_collector.py`, on the train mazes. A card's chance is that of being in the final run."""

    # Exploring. A face-down card is worth 1.
    discount: float = 0.81  # for each step to it
    unseen: float = 0.19  # the worth of a square that has not been seen
    near_partner: float = 0.63  # the share of a square's worth that is left to a partner who is on it
    partner_reach: float = 10.0  # in steps: where that share has halved
    near_trail: float = 0.78  # the same, for a place that the partner has reported
    trail_reach: float = 4.6
    found: float = 1.75  # each card of a run that has been found multiplies the run's odds by this
    # Chances above which it reports a card, or asks for it.
    report: float = 0.07
    report_if_told_more: float = 0.24  # while the partner reports more than it does
    ask: float = 0.84
    # In moves.
    dearest_run: float = 120.0  # it explores on, rather than propose a run that takes longer to collect
    better_run: float = 17.0  # the saving for which it proposes another run
    better_split: float = 2.0  # the saving for which it says where it is
    quiet: float = 21.0  # after so long without naming a place, it says where it is


class Manner(NamedTuple):
    """A `Style`, as the kernels take it."""

    seat: int
    talk: int
    role: int
    vague: bool
    tuning: Tuning


@dataclass(frozen=True)
class Style:
    """See docs/six-cards.md for what each value does."""

    talk: str = "normal"
    role: str = "leading"
    places: str = "exact"
    mistakes: float = 0.0  # the share of its statements that come out wrong

    def __post_init__(self) -> None:
        one_of("talk", self.talk, TALKS)
        one_of("role", self.role, ROLES)
        one_of("places", self.places, ("exact", "vague"))
        if not isinstance(self.mistakes, Real) or not 0 <= self.mistakes <= 1:
            raise InputError(f"mistakes must be a number from 0 to 1, not {self.mistakes!r}.")

    def manner(self, seat: int, tuning: Tuning) -> Manner:
        talk = TALKS.index(self.talk)
        if talk == TERSE:
            tuning = tuning._replace(report=3 * tuning.report, ask=1.0, quiet=1e9)
        elif talk == CHATTY:
            tuning = tuning._replace(report=0.0, report_if_told_more=0.0, quiet=8.0)
        return Manner(seat, talk, ROLES.index(self.role), self.places == "vague", Tuning(*map(float, tuning)))


def read_style(path: StrPath) -> Style:
    table = read_toml(path, "style", 10_000)
    for key in table:
        one_of(f"key in {path}", key, [field.name for field in fields(Style)])
    return Style(**table)
