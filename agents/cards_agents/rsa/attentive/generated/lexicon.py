"""Colour words, and the colours that each clearly does and does not describe.

The rare names are Matplotlib's: the 949 of Randall Munroe's xkcd colour survey (CC0), and those of CSS.
"""

import colorsys
import random
import tomllib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numba
import numpy as np
from matplotlib.colors import CSS4_COLORS, XKCD_COLORS, to_rgb

from cards_agents.rsa.objects import LIGHTNESS
from cards_env.reference.colors import hsl_to_lab
from cards_env.reference.contexts import distance

Color = tuple[int, int, int]  # HSL
Box = Sequence[float]  # least and most hue, saturation and lightness
SPREAD = (5, 12, 7)  # how far the colours of a name lie from its own
SWATCHES, GAME_SWATCHES = 3000, 1000  # of any lightness, and of the games' lightness
MARGIN = 12  # CIEDE2000: a colour this far from all of a term's is clearly not of that term
TRIES = 60


@dataclass(eq=False)
class Term:
    names: list[str]
    boxes: list[Box]
    is_thing: bool = False
    distances: bytes = field(default=b"", repr=False)  # to each swatch

    @property
    def in_games(self) -> bool:
        """Whether it describes some colour of the games' lightness."""
        return any(box[4] - 5 <= LIGHTNESS <= box[5] + 5 for box in self.boxes)

    def draw(self, rng: random.Random, in_games: bool = False) -> Color:
        h0, h1, s0, s1, l0, l1 = rng.choice(self.boxes)
        lightness = LIGHTNESS if in_games else round(rng.uniform(l0, l1))
        return round(rng.uniform(h0, h1)) % 360, round(rng.uniform(s0, s1)), lightness


class Lexicon:
    def __init__(self) -> None:
        written, rng = _written(), random.Random(0)
        self.families = {name: Term([name], [box]) for name, box in written["families"].items()}
        self.families["grey"].names.append("gray")
        self.shades = [
            Term([f"{shade} {name}" for shade in shades.split(", ")], [(*box[:2], *limits)])
            for name, box in written["families"].items()
            for shades, limits in written["shades"].items()
            if box[3] == 100 and (name, limits[2] > 30) not in [("red", True), ("pink", False), ("orange", False)]
        ]
        self.shades += [
            Term([f"{shade} {grey}" for shade in shades for grey in ("grey", "gray")], [(0, 360, 0, 6, *limits)])
            for shades, limits in [
                (["dark", "deep"], (18, 34)),
                (["mid", "medium"], (44, 58)),
                (["light", "pale"], (70, 86)),
            ]
        ]
        self.groups = [Term(names.split(", "), boxes) for names, boxes in written["groups"].items()]
        self.rare = [
            Term([name], [_around(color) for color in colors], is_thing=" " not in name or name in _things())
            for name, colors in _named_colors().items()
        ]
        self.words = [term for term in self.rare if term.is_thing]  # which no other word explains
        self.basic = list(self.families.values())
        anything = Term([], [(0, 360, 0, 100, 5, 95)])
        sources = rng.choices([self.basic, self.shades, self.rare, [anything]], [4, 2, 3, 1], k=SWATCHES)
        self.swatches = [rng.choice(terms).draw(rng) for terms in sources]
        self.swatches += [anything.draw(rng, in_games=True) for _ in range(GAME_SWATCHES)]
        self._measure([*self.basic, *self.shades, *self.groups], 40, rng)
        self._measure(self.rare, 4, rng)

    def _measure(self, terms: list[Term], examples: int, rng: random.Random) -> None:
        own = hsl_to_lab([[term.draw(rng) for _ in range(examples)] for term in terms])
        for term, row in zip(terms, _nearest(own, hsl_to_lab(self.swatches)), strict=True):
            term.distances = row.tobytes()

    def outside(self, terms: Sequence[Term], rng: random.Random, in_games: bool = False, tries: int = 1) -> Color:
        """A colour that none of `terms` describes. With more `tries`, it is closer to the first of them."""
        first, count = (SWATCHES, GAME_SWATCHES) if in_games else (0, SWATCHES)
        found: list[int] = []
        for _ in range(TRIES * tries):
            swatch = first + int(rng.random() * count)
            if all(term.distances[swatch] >= MARGIN for term in terms):
                found.append(swatch)
                if len(found) == tries:
                    break
        if not found:
            raise Unsatisfiable
        return self.swatches[min(found, key=terms[0].distances.__getitem__)]

    def distinct(self, count: int, weights: Sequence[float], rng: random.Random, in_games: bool = False) -> list[Term]:
        """Terms that share no colour. `weights` are of families, shades, rare words, all rare names, and groups."""
        terms: list[Term] = []
        for source in rng.choices([self.basic, self.shades, self.words, self.rare, self.groups], weights, k=TRIES):
            term = rng.choice(source)
            if (term.in_games or not in_games) and all(gap(term, other) >= MARGIN for other in terms):
                terms.append(term)
                if len(terms) == count:
                    return terms
        raise Unsatisfiable


class Unsatisfiable(Exception):
    """The random choices so far allow no true round, so they must be made again."""


def gap(one: Term, other: Term) -> int:
    """About the least distance between colours of the two terms."""
    first, second = (np.frombuffer(term.distances, np.uint8) for term in (one, other))
    return int((first + second).min())


@cache
def lexicon() -> Lexicon:
    return Lexicon()


def color_names() -> list[str]:
    """Every family and rare name."""
    return [*_written()["families"], *_named_colors()]


@cache
def _written() -> dict:
    return tomllib.loads(Path(__file__).with_name("colors.toml").read_text(encoding="utf-8"))


@cache
def _things() -> dict[str, Color]:
    return {name: color for names, color in _written()["things"].items() for name in names.split(", ")}


@cache
def _named_colors() -> dict[str, list[Sequence[float]]]:
    """Each rare name's colour in each of the sources."""
    named: dict[str, list[Sequence[float]]] = defaultdict(list)
    survey = {name.removeprefix("xkcd:").replace("'", ""): code for name, code in XKCD_COLORS.items()}
    spaced = {name.replace(" ", ""): name for name in [*survey, *_things()]}
    for name, code in [
        *survey.items(),
        *((spaced[name], code) for name, code in CSS4_COLORS.items() if name in spaced),
    ]:
        hue, lightness, saturation = colorsys.rgb_to_hls(*to_rgb(code))
        named[name].append((360 * hue, 100 * saturation, 100 * lightness))
    for name, color in _things().items():
        named[name].append(color)
    return {name: colors for name, colors in named.items() if name not in _written()["families"]}


def _around(color: Sequence[float]) -> Box:
    (hue, saturation, lightness), (dh, ds, dl) = color, map(float, SPREAD)
    ds, dl = min(ds, 3 + saturation // 4), min(dl, 3 + min(lightness, 100 - lightness) // 4)
    return (
        hue - dh,
        hue + dh,
        max(saturation - ds, 0),
        min(saturation + ds, 100),
        max(lightness - dl, 0),
        min(lightness + dl, 100),
    )


@numba.njit(cache=True)
def _nearest(examples: np.ndarray, swatches: np.ndarray) -> np.ndarray:
    """(terms, swatches): the distance to a term's nearest example, up to 100."""
    out = np.full((len(examples), len(swatches)), 100, np.uint8)
    for term in range(len(examples)):
        for swatch in range(len(swatches)):
            for example in examples[term]:
                out[term, swatch] = min(out[term, swatch], int(distance(example, swatches[swatch])))
    return out
