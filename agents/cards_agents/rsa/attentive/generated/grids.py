"""Grid rounds in plain English: counts, regions, neighbours and denials.

A grid is first a layout: each cell holds the number of a colour word, or 0 for the background. The target's layout
makes every claim true. Each distractor is the target's layout, changed until a claim is false.
"""

import itertools
import random
from collections.abc import Callable, Sequence
from typing import NamedTuple

from cards_agents.rsa.attentive.generated.colors import COMMON, DARK, IN_GAMES, LIGHT, ColorRounds
from cards_agents.rsa.attentive.generated.frames import say
from cards_agents.rsa.attentive.generated.lexicon import TRIES, Color, Term, Unsatisfiable, lexicon

Layout = list[int]
Round = tuple[str, list[list[Color]]]  # the target comes first
ALL = list(range(9))
CELLS = [
    "top left, upper left, top left corner, top-left, upper left corner, first square, northwest corner",
    "top middle, top center, top centre, middle of the top row, upper middle, top-middle",
    "top right, upper right, top right corner, top-right, upper right corner, northeast corner",
    "middle left, center left, left middle, left of the middle row, middle of the left column, middle-left",
    "center, centre, middle, very middle, center square, middle cell, dead center, central tile",
    "middle right, center right, right middle, right of the middle row, middle of the right column, middle-right",
    "bottom left, lower left, bottom left corner, bottom-left, lower left corner, southwest corner",
    "bottom middle, bottom center, bottom centre, middle of the bottom row, lower middle, bottom-middle",
    "bottom right, lower right, bottom right corner, bottom-right, lower right corner, last square, southeast corner",
]
LINES = {
    "top row, top row, first row, top, upper row, top line, top edge": [0, 1, 2],
    "middle row, middle row, second row, center row": [3, 4, 5],
    "bottom row, bottom row, last row, third row, bottom, lowest row, bottom edge": [6, 7, 8],
    "left column, left column, first column, left side, leftmost column, left edge": [0, 3, 6],
    "middle column, middle column, second column, center column, centre column": [1, 4, 7],
    "right column, right column, last column, third column, right side, rightmost column, right edge": [2, 5, 8],
}
REGIONS = LINES | {
    "corners, four corners, 4 corners, corner squares, corner": [0, 2, 6, 8],
    "corners, corner cells, corner": [0, 2, 6, 8],
    "top corners, two top corners, upper corners": [0, 2],
    "bottom corners, two bottom corners, lower corners": [6, 8],
    "left corners": [0, 6],
    "right corners": [2, 8],
    "main diagonal, diagonal from top left to bottom right, diagonal from the top left": [0, 4, 8],
    "diagonal from top right to bottom left, diagonal from bottom left to top right, diagonal from the top right": [
        2,
        4,
        6,
    ],
    "border, outer ring, outside, edge, frame, ring around the center": [0, 1, 2, 3, 5, 6, 7, 8],
}
SHAPES = {
    "diagonal, diagonal line, diagonal stripe": [[0, 4, 8], [2, 4, 6]],
    "row, full row, horizontal line, horizontal stripe": [[0, 1, 2], [3, 4, 5], [6, 7, 8]],
    "column, full column, vertical line, vertical stripe": [[0, 3, 6], [1, 4, 7], [2, 5, 8]],
    "plus, plus sign, cross": [[1, 3, 4, 5, 7]],
    "x, x shape, checkerboard": [[0, 2, 4, 6, 8]],
    "l, l shape": [[0, 3, 6, 7, 8]],
    "t, t shape": [[0, 1, 2, 4, 7]],
}
RELATIONS = {
    "above, above, on top of, over": [(-1, 0)],
    "below, below, under, underneath, beneath": [(1, 0)],
    "left of, to the left of": [(0, -1)],
    "right of, to the right of": [(0, 1)],
    "next to, beside, touching, adjacent to": [(0, 1), (0, -1), (0, 1), (0, -1), (1, 0), (-1, 0)],
}
TURNS = [
    [2, 1, 0, 5, 4, 3, 8, 7, 6],
    [6, 7, 8, 3, 4, 5, 0, 1, 2],
    [0, 3, 6, 1, 4, 7, 2, 5, 8],
    ALL[::-1],
    [*ALL[3:], 0, 1, 2],
    [1, 2, 0, 4, 5, 3, 7, 8, 6],
]


class Claim(NamedTuple):
    text: str
    holds: Callable[[Layout], bool]
    cells: dict[int, int]  # the target's, that make it true


class GridRounds:
    def __init__(self, rng: random.Random) -> None:
        self.rng, self.lexicon, self.colors = rng, lexicon(), ColorRounds(rng)
        self.terms: list[Term] = []  # of the round in the making, numbered from 1
        self.in_games = False

    def round(self, k: int) -> Round:
        forms = [self._claimed, self._compared, self._matching, self._within_grid]
        while True:
            self.in_games = self.colors.in_games = self.rng.random() < 1.5 * IN_GAMES
            try:
                text, grids = self.rng.choices(forms, [16, 3, 0.6, 0.4])[0](k)
            except Unsatisfiable:
                continue
            return say("message", self.rng, text=text), grids

    def _claimed(self, k: int) -> Round:
        rng = self.rng
        self.terms = self.lexicon.distinct(3, COMMON, rng, self.in_games)
        single, double = [self._count, self._cell, self._region], [self._two_colors, self._two_colors, self._listed]
        if rng.random() < 0.25:
            claims = [rng.choices(single, [3, 3, 1])[0](term) for term in (1, rng.choice([1, 2, 2, 2]))]
            text = say("both", rng, first=claims[0].text, second=claims[1].text)
        else:
            claims = [rng.choices(single + double, [6, 3, 4, 2, 2, 0.7])[0](1)]
            text = claims[0].text
        extra = rng.choice([0, 0, 0.15, 0.3])
        for _ in range(5):
            target = [rng.randint(1, 3) if rng.random() < extra else 0 for _ in ALL]
            for cell, term in itertools.chain.from_iterable(claim.cells.items() for claim in claims):
                target[cell] = term
            if all(claim.holds(target) for claim in claims):
                return text, self._painted([target, *(self._broken(target, rng.choice(claims)) for _ in range(k - 1))])
        raise Unsatisfiable

    def _broken(self, target: Layout, claim: Claim) -> Layout:
        rng, layout = self.rng, list(target)
        used = [0, *sorted({1, *claim.cells.values()}), rng.randint(1, 2)]
        for _ in range(TRIES):
            change = rng.random()
            if change < 0.25:
                layout = [layout[cell] for cell in rng.choice(TURNS)]
            elif change < 0.32:
                layout = [(0, 2, 1, 3)[term] for term in layout]
            elif change < 0.4:
                rng.shuffle(layout)
            else:
                term = rng.choice(used)
                for cell in rng.sample(ALL, rng.choice([1, 1, 2, 3])):
                    layout[cell] = term
            if not claim.holds(layout):
                return layout
        raise Unsatisfiable

    def _painted(self, layouts: list[Layout]) -> list[list[Color]]:
        """The background is one colour, a few or many, and is the same in all the grids or is not."""
        rng = self.rng
        plain = [self.lexicon.outside(self.terms, rng, self.in_games) for _ in range(rng.choice([1, 2, 4, 9, 14]))]
        shades = rng.choice([1, 1, 5])
        paints = [plain, *([term.draw(rng, self.in_games) for _ in range(shades)] for term in self.terms)]
        shared, fresh = [rng.choices(paint, k=9) for paint in paints], rng.random() < 0.5
        return [
            [rng.choice(paints[term]) if fresh else shared[term][cell] for cell, term in enumerate(layout)]
            for layout in layouts
        ]

    def _count(self, term: int) -> Claim:
        rng, n = self.rng, self.rng.choice([1, 2, 2, 2, 3, 3, 3, 4, 4, 5, 6, 7])
        m = rng.choice([count for count in (n - 2, n - 1, n + 1, n + 2) if count > 0])
        few, many = rng.randint(1, 3), rng.randint(3, 7)
        rule, low, high, own = rng.choices(
            [
                ("count", n, n, n),
                ("count_not", n, n, n),
                ("single", 1, 1, 1),
                ("at_least", n, 9, n + rng.randint(0, 2)),
                ("at_most", 0, n, max(n - rng.randint(0, 2), 1)),
                ("mostly", 5, 9, rng.randint(6, 8)),
                ("none", 0, 0, 0),
                ("any", 1, 9, rng.randint(1, 2)),
                ("most_cells", many, 9, many),
                ("fewest_cells", 0, few, few),
            ],
            [10, 1.5, 1.5, 1, 0.8, 1, 3.5, 1, 2.2, 2],
        )[0]
        numbers = {"n": n, "m": m, "less": n - 1, "more": n + 1}
        slots = {slot: self.colors.number(value) for slot, value in numbers.items()}
        times = {1: "once", 2: "twice"}.get(n, f"{slots['n']} times")
        return self._counted(say(rule, rng, a=self._name(term), times=times, **slots), ALL, term, low, high, own)

    def _cell(self, term: int) -> Claim:
        cell, other = self.rng.sample([*ALL, 4], 2)
        rule = self.rng.choices(["at", "at_not", "not_at"], [5, cell != other, 3])[0]
        text = say(rule, self.rng, a=self._name(term), place=self._word(CELLS[cell]), other=self._word(CELLS[other]))
        own = int(rule != "not_at")
        return self._counted(text, [cell], term, own, own, own)

    def _region(self, term: int) -> Claim:
        rng, rule = (
            self.rng,
            self.rng.choices(["filled", "not_at", "count_in", "some_in", "shape"], [4, 2, 2, 1.5, 1.5])[0],
        )
        if rule == "shape":
            names, forms = rng.choice(list(SHAPES.items()))
            text = say(rule, rng, a=self._name(term), place=self._word(names))
            return Claim(
                text,
                lambda layout: any(all(layout[cell] == term for cell in form) for form in forms),
                dict.fromkeys(rng.choice(forms), term),
            )
        names, cells = rng.choice(list(REGIONS.items()))
        size, n = len(cells), rng.randint(1, min(len(cells), 3))
        limits = {"filled": (size, size, size), "not_at": (0, 0, 0), "count_in": (n, n, n), "some_in": (1, 9, 1)}[rule]
        text = say(rule, rng, a=self._name(term), place=self._word(names), n=self.colors.number(n))
        return self._counted(text, cells, term, *limits)

    def _counted(self, text: str, region: Sequence[int], term: int, low: int, high: int, own: int) -> Claim:
        """That from `low` to `high` cells of `region` are of `term`. The target has `own` of them."""
        cells = dict.fromkeys(self.rng.sample(region, own), term)
        if not own and len(region) < 9 and self.rng.random() < 0.6:  # the colour is there, but elsewhere
            cells = {self.rng.choice([cell for cell in ALL if cell not in region]): term}
        return Claim(text, lambda layout: low <= [layout[cell] for cell in region].count(term) <= high, cells)

    def _two_colors(self, _: int) -> Claim:
        rng, cell = self.rng, self.rng.choice([*ALL, 4])
        slots = {"a": self._name(1), "b": self._name(2), "place": self._word(CELLS[cell])}
        rule = rng.choices(["beside", "outnumbers", "at_instead", "not_at_either"], [5, 1.5, 1.5, 1])[0]
        if rule == "at_instead":
            return Claim(say(rule, rng, **slots), lambda layout: layout[cell] == 1, {cell: 1, (cell + 4) % 9: 2})
        if rule == "not_at_either":
            return Claim(say(rule, rng, **slots), lambda layout: layout[cell] not in (1, 2), {(cell + 4) % 9: 2})
        if rule == "outnumbers":
            fewer = rng.randint(1, 3)
            terms = [2] * fewer + [1] * rng.randint(fewer + 1, 9 - fewer)
            cells = dict(zip(rng.sample(ALL, 9), terms, strict=False))
            return Claim(say(rule, rng, **slots), lambda layout: layout.count(1) > layout.count(2), cells)
        names, steps = rng.choice(list(RELATIONS.items()))
        pairs = [
            (cell + 3 * down + across, cell)
            for cell in ALL
            for down, across in steps
            if 0 <= cell // 3 + down < 3 and 0 <= cell % 3 + across < 3
        ]
        return Claim(
            say(rule, rng, relation=self._word(names), **slots),
            lambda layout: any(layout[first] == 1 and layout[second] == 2 for first, second in pairs),
            dict(zip(rng.choice(pairs), (1, 2), strict=True)),
        )

    def _listed(self, _: int) -> Claim:
        names, cells = self.rng.choice(list(LINES.items()))
        terms = self.rng.choice([[1, 2, 3], [1, 2, 3], [1, 2, 3], [1, 2, 1], [1, 1, 2], [1, 2, 2]])
        a, b, c = map(self._name, terms)
        text = say("listed", self.rng, a=a, b=b, c=c, place=self._word(names))
        return Claim(
            text, lambda layout: [layout[cell] for cell in cells] == terms, dict(zip(cells, terms, strict=True))
        )

    def _compared(self, k: int) -> Round:
        """A colour round in one cell, in a line, or all over."""
        rng = self.rng
        text, colors = rng.choice([self.colors.compared, self.colors.named])(k)
        grids = self._backgrounds(k)
        cell = rng.choice([*ALL, 4])
        names, cells = rng.choices([(CELLS[cell], [cell]), rng.choice(list(LINES.items())), ("", ALL)], [6, 1, 1.5])[0]
        for grid, color in zip(grids, colors, strict=True):
            for cell in cells:
                grid[cell] = color
        return say("compared" if names else "overall", rng, text=text, place=self._word(names)), grids

    def _matching(self, k: int) -> Round:
        rng, grids = self.rng, [self._backgrounds(1)[0] for _ in range(k)]
        first, second = rng.sample(ALL, 2)
        pair = f"{self._word(CELLS[first])} and {self._word(CELLS[second])}", [first, second]
        names, cells = rng.choice([pair, rng.choice(list(REGIONS.items()))])
        for place, grid in enumerate(grids):
            alike = rng.choice(list(REGIONS.values())) if place else cells
            for cell in alike if not place or not set(cells) <= set(alike) else []:
                grid[cell] = grid[alike[0]]
        return say("matching", rng, place=self._word(names)), grids

    def _within_grid(self, k: int) -> Round:
        """Where a grid's darkest or lightest cell is."""
        rng, cell, dark = self.rng, self.rng.choice([*ALL, 4]), self.rng.random() < 0.5
        hue, saturation, spread = rng.randrange(360), rng.randrange(90), rng.choice([0, 360])
        grids = [
            [((hue + rng.randint(0, spread)) % 360, saturation, rng.randint(42, 62)) for _ in ALL] for _ in range(k)
        ]
        for grid, place in zip(
            grids, [cell, *rng.choices([other for other in ALL if other != cell], k=k - 1)], strict=True
        ):
            grid[place] = *grid[place][:2], rng.randint(5, 22) if dark else rng.randint(82, 97)
        _, er, est = self._word(DARK if dark else LIGHT).split()
        return say("within_grid", rng, er=er, est=est, place=self._word(CELLS[cell])), grids

    def _backgrounds(self, k: int) -> list[list[Color]]:
        swatches = self.lexicon.swatches
        shared = (
            self.rng.choices(swatches, k=9) if self.rng.random() < 0.7 or k == 1 else [self.rng.choice(swatches)] * 9
        )
        fresh = self.rng.random() < 0.4
        return [self.rng.choices(swatches, k=9) if fresh else list(shared) for _ in range(k)]

    def _name(self, term: int) -> str:
        return self.rng.choice(self.terms[term - 1].names)

    def _word(self, choices: str) -> str:
        return self.rng.choice(choices.split(", "))
