"""A place as a sentence names it, on any board."""

from typing import NamedTuple

from cards_env.cards.language.formula import BOARD, DIRECTIONS, Formula

AXES = (("top", "bottom"), ("left", "right"))
Box = tuple[tuple[int, int], tuple[int, int]]  # the first and last open row, and the first and last open column


class Place(NamedTuple):
    """Words such as "top left", numbers such as "row 3", or steps from either."""

    literals: frozenset[str] = frozenset()
    domain: str = BOARD
    row: int | None = None
    column: int | None = None
    steps: tuple[int, int] | None = None  # down, and to the right
    on_edge: bool = False  # "the top row", and not only "the top"
    region: int | None = None  # by its number, as the text view gives it

    @property
    def formula(self) -> Formula:
        return Formula.of(self.domain, self.literals)

    @property
    def directions(self) -> frozenset[str]:
        return self.literals.intersection(DIRECTIONS)

    @property
    def is_counted(self) -> bool:
        return (self.row, self.column, self.steps, self.region) != (None,) * 4

    def sides(self, axis: int) -> frozenset[str]:
        return self.literals.intersection(AXES[axis])

    def joined(self, other: "Place") -> "Place | None":
        """The one place that both describe, if there is one."""
        literals = self.literals | other.literals
        if len(literals.intersection(DIRECTIONS)) > 2 or any(map(literals.issuperset, AXES)):
            return None
        if None not in (self.row, other.row) or None not in (self.column, other.column):
            return None
        if BOARD != self.domain != other.domain != BOARD or (self.region, other.region) != (None, None):
            return None
        steps = self.steps or other.steps
        if self.steps and other.steps:
            steps = self.steps[0] + other.steps[0], self.steps[1] + other.steps[1]
        return Place(
            literals,
            other.domain if self.domain == BOARD else self.domain,
            other.row if self.row is None else self.row,
            other.column if self.column is None else self.column,
            steps,
            self.on_edge or other.on_edge,
        )

    def corrected(self, other: "Place") -> "Place":
        """A correction may give only the part that was wrong: "top left, I mean right"."""
        if None not in (self.row, self.column) and (other.row is None) != (other.column is None):
            return self._replace(column=other.column) if other.row is None else self._replace(row=other.row)
        for axis in range(2):
            if self.sides(axis) and other.literals and other.literals == other.sides(axis) and not other.is_counted:
                return self._replace(literals=self.literals - self.sides(axis) | other.literals)
        return other

    def coordinates(self, box: Box) -> tuple[int | None, int | None] | None:
        """The row and the column of a counted place, each None if it is left open. None if it cannot be placed."""
        found: list[int | None] = []
        for axis, (number, (first, last)) in enumerate(zip((self.row, self.column), box, strict=True)):
            step, (start, end) = self.steps[axis] if self.steps else 0, AXES[axis]
            if number is None and (self.steps or self.on_edge):
                middle = (first + last) // 2 if "middle" in self.literals else None
                number = first if start in self.literals else last if end in self.literals else middle
            if number is None and step:
                return None
            found.append(None if number is None else number + step)
        return None if self.domain != BOARD or found == [None, None] else (found[0], found[1])
