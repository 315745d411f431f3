"""Colour rounds in plain English: rare names, lightness, denials, talk of the distractors, and comparisons."""

import colorsys
import random
from collections.abc import Sequence
from typing import NamedTuple

from cards_agents.rsa.attentive.generated.frames import say
from cards_agents.rsa.attentive.generated.lexicon import MARGIN, SWATCHES, Color, Term, Unsatisfiable, gap, lexicon

Round = tuple[str, list[Color]]  # the target comes first
NUMBERS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
IN_GAMES = 0.2  # the share of rounds whose colours all have the games' lightness
COMMON, RARE = (8, 1.2, 1.5, 0.3, 0.5), (1, 2.5, 6, 3, 0.5)  # weights for `Lexicon.distinct`

# The ends of each scale. An end has its words, each plain / comparative / superlative.
DARK = "dark darker darkest, dark darker darkest, dark darker darkest, deep deeper deepest, black blacker blackest"
LIGHT = (
    "light lighter lightest, light lighter lightest, pale paler palest, white whiter whitest, bright brighter brightest"
)
DULL = (
    "dull duller dullest, grey greyer greyest, gray grayer grayest, muted, faded, washed-out, drab, dusty, "
    "desaturated, muddy muddier muddiest"
)
VIVID = (
    "bright brighter brightest, vivid, saturated, saturated, intense, vibrant, colorful, colourful, "
    "strong stronger strongest, pure purer purest, rich richer richest, bold bolder boldest"
)
DIM, BRIGHT = "dim dimmer dimmest, dark darker darkest, dull duller dullest", "bright brighter brightest"
COOL, WARM = "cool cooler coolest, cold colder coldest", "warm warmer warmest, warm warmer warmest, hot hotter hottest"
TINTS = {
    "red": "red redder reddest, red, reddish",
    "orange": "orange, orangey, orangish",
    "yellow": "yellow yellower yellowest, yellow, yellowish",
    "green": "green greener greenest, green, greenish",
    "blue": "blue bluer bluest, blue, bluish",
    "purple": "purple, purplish, violet",
    "pink": "pink pinker pinkest, pink, pinkish",
}
HUES = {"red": 0, "orange": 30, "yellow": 58, "green": 125, "blue": 225, "purple": 282, "pink": 330}
MIXES = {
    "purple": ["red blue"], "orange": ["red yellow"], "green": ["blue yellow"], "teal": ["blue green"],
    "pink": ["red white"], "grey": ["black white"],
}  # fmt: skip


class Scale(NamedTuple):
    colors: list[Color]  # from the first end to the second
    ends: tuple[str, str]
    family: Term | None  # of all the colours
    is_hue: bool = False


class ColorRounds:
    def __init__(self, rng: random.Random) -> None:
        self.rng, self.lexicon = rng, lexicon()
        self.in_games = False

    def round(self, k: int) -> Round:
        forms = [self.named, self.denied, self.contrasted, self.compared, self._within, self._odd, self._mixed]
        while True:
            self.in_games = self.rng.random() < IN_GAMES
            try:
                text, colors = self.rng.choices(forms, [9, 5, 2.5, 5.5, 0.5, 0.4, 0.15])[0](k)
            except Unsatisfiable:
                continue
            return say("message", self.rng, text=text), colors

    def ranked(self, k: int) -> Round:
        """The brightest or the dullest of one hue, at the games' lightness."""
        rng, name = self.rng, self.rng.choice([*HUES, "green", "green", "blue"])
        hue = self.lexicon.families[name].draw(rng)[0]
        saturations = sorted(rng.sample(range(5, 101, 5), k), reverse=(bright := rng.random() < 0.6))
        word = rng.choice(["brightest", "brightest", "most vivid"] if bright else ["dullest", "most muted", "greyest"])
        text = rng.choice(["", "the "]) + word + rng.choice(["", " one", f" {name}", f" {name}"])
        return text, [_valid((hue + rng.uniform(-4, 4), saturation, 50)) for saturation in saturations]

    def named(self, k: int) -> Round:
        (term,) = self._terms(1, RARE)
        tries = self.rng.choice([1, 3, 8, 20])
        others = [self._outside([term], self.rng.choice([1, tries, tries])) for _ in range(k - 1)]
        own, colors = self._phrase(term), [self._draw(term), *others]
        if self.rng.random() < 0.15:
            like = min(self.rng.sample(self.lexicon.shades, 16), key=lambda shade: gap(shade, term))
            if gap(like, term) < 6:
                first, second = self.rng.sample([own, self._phrase(like)], 2)
                return say("restated", self.rng, own=first, a=second), colors
        return say("only" if self.rng.random() < 0.06 else "name", self.rng, own=own), colors

    def denied(self, k: int) -> Round:
        terms = self._terms(min(k - 1, self.rng.choice([1, 2, 2, 2, 3, 4, 5])), COMMON)
        text = say(self.rng.choice(["denial", "distractors"]), self.rng, **self._lists(terms))
        return text, [self._outside(terms, self.rng.choice([1, 1, 3])), *self._each(terms, k - 1)]

    def contrasted(self, k: int) -> Round:
        own, *terms = self._terms(1 + min(k - 1, self.rng.choice([1, 2, 2])), self.rng.choice([COMMON, COMMON, RARE]))
        others = self._each(terms, self.rng.randint(len(terms), k - 1))
        others += [self._outside([own]) for _ in range(k - 1 - len(others))]
        text = say("contrast", self.rng, own=self._phrase(own), a=self._phrase(terms[0]), **self._lists(terms))
        return text, [self._draw(own), *others]

    def compared(self, k: int) -> Round:
        rng = self.rng
        size = min(k, rng.choice([2, 2, 3, 3, 3, 4, 5, 6]))
        colors, ends, family, is_hue = self._scale(size)
        if family is None and size < k:
            raise Unsatisfiable
        if rng.random() < 0.5:
            colors, ends = colors[::-1], ends[::-1]
        rules = ["pair"] * 5 if size == 2 else ["extreme"] * 4 + ["middle" if size == 3 else "second"] * 2
        rule = rng.choice([*rules, "extreme", *["toward"] * 3 * is_hue, *["second"] * (size == 3)])
        colors.insert(0, colors.pop(rule in ("middle", "second")))
        named = family is not None and rng.random() < (0.4 if size == k else 1)
        noun = rng.choice(family.names) if family and named else rng.choice(["one", "one", "one", "color", "shade"])
        slots = {"noun": noun, "alike": noun if named else "similar", "count": self.number(size)}
        for prefix, end in zip(("", "un"), ends, strict=True):
            plain, *forms = rng.choice(end.split(", ")).split()
            er, est = forms or (f"more {plain}", f"most {plain}")
            slots |= {f"{prefix}plain": plain, f"{prefix}er": er, f"{prefix}est": est}
        self.in_games = all(color[2] == 50 for color in colors)
        others = [self._outside([family]) for _ in range(k - size)] if family else []
        return say(rule, rng, **slots), colors + others

    def number(self, n: int) -> str:
        return NUMBERS[n] if self.rng.random() < 0.75 else str(n)

    def _scale(self, size: int) -> Scale:
        rng, families = self.rng, self.lexicon.families
        gaps = [rng.uniform(1, 2.2) for _ in range(size - 1)]
        width = rng.uniform(min(0.17 * size, 0.9), 1)
        start = rng.uniform(0, 1 - width)
        steps = [start + width * sum(gaps[:place]) / sum(gaps) for place in range(size)]  # in 0..1

        def ramp(first: Sequence[float], last: Sequence[float], noise: Sequence[float] = (4, 4, 1.5)) -> list[Color]:
            ends = list(zip(first, last, noise, strict=True))
            return [_valid([a + (b - a) * step + rng.uniform(-by, by) for a, b, by in ends]) for step in steps]

        name = rng.choice([*HUES, "blue", "green", "teal", "grey", "grey", "brown"])
        hue, saturation, lightness = families[name].draw(rng)
        form = rng.choices(
            ["light", "mixed", "vivid", "mixed vivid", "bright", "tint", "warm"], [6, 2.5, 3, 1, 0.7, 3.5, 1]
        )[0]
        if form == "light":
            low, high = {"pink": (50, 92), "brown": (10, 52), "red": (14, 72), "yellow": (30, 90)}.get(name, (10, 90))
            return Scale(ramp((hue, saturation, low), (hue, saturation, high)), (DARK, LIGHT), families[name])
        if form == "mixed":
            colors = ramp((0, 55, 4), (0, 55, 98), (180, 45, 0))
            if sorted(colors, key=_luma) != colors:
                raise Unsatisfiable
            return Scale(colors, (DARK, LIGHT), None)
        if form == "mixed vivid":
            return Scale(ramp((0, 2, 50), (0, 100, 50), (180, 0, 6)), (DULL, VIVID), None)
        if form == "warm":
            first = rng.choice([225, -135])
            return Scale(ramp((first, 70, 50), (15, 70, 50), (0, 15, 6)), (COOL, WARM), None)
        if name not in HUES:
            raise Unsatisfiable
        if form == "vivid":
            return Scale(ramp((hue, 10, lightness), (hue, 100, lightness)), (DULL, VIVID), families[name])
        if form == "bright":
            return Scale(ramp((hue, 35, 20), (hue, 100, 56)), (DIM, BRIGHT), families[name])
        names = list(HUES)
        tint = names[(names.index(name) + rng.choice([-2, -1, -1, -1, 1, 1, 1])) % len(names)]
        turn, whole = (HUES[tint] - HUES[name] + 180) % 360 - 180, rng.random() < 0.4
        lightness, saturation = rng.randint(42, 60), rng.randint(55, 95)
        colors = ramp(
            (HUES[name], saturation, lightness),
            (HUES[name] + turn * (1 if whole else 0.55), saturation, lightness),
            (0, 4, 2),
        )
        return Scale(colors, (TINTS[name], TINTS[tint]), None if whole else families[name], is_hue=True)

    def _within(self, k: int) -> Round:
        """A family, and a name in it that the target does not have."""
        rng, self.in_games = self.rng, False
        (term,) = self._terms(1, (0, 1, 1, 0, 0))
        family = min(self.lexicon.basic, key=lambda family: gap(family, term))
        for swatch in rng.choices(range(SWATCHES), k=200):
            if family.distances[swatch] < 4 and term.distances[swatch] >= MARGIN:
                others = [self._outside([family, term]) for _ in range(k - 2)]
                text = say("within", rng, noun=rng.choice(family.names), a=self._phrase(term, likened=False))
                return text, [self.lexicon.swatches[swatch], self._draw(term), *others]
        raise Unsatisfiable

    def _odd(self, k: int) -> Round:
        if k < 3:
            raise Unsatisfiable
        terms = self._terms(1, (1, 1, 1, 0, 0))
        return say("odd", self.rng), [self._outside(terms), *self._each(terms, k - 1)]

    def _mixed(self, k: int) -> Round:
        name, self.in_games = self.rng.choice(list(MIXES)), False
        parts = self.rng.sample(self.rng.choice(MIXES[name]).split(), 2)
        own, *terms = (self.lexicon.families[one] for one in (name, *parts))
        others = [self._draw(term) if self.rng.random() < 0.7 else self._outside([own]) for term in terms]
        others += [self._outside([own]) for _ in range(k - 3)]
        return say("mix", self.rng, a=parts[0], b=parts[1]), [self._draw(own), *others][:k]

    def _lists(self, terms: list[Term]) -> dict[str, str]:
        rng = self.rng
        style = rng.choice(
            ["{}", "{}", "{}", "{}", "the {}", "the {} one", "a {}", "a {} one", "the {}s", "the {} ones"]
        )
        bare = [rng.choice(term.names) for term in terms]
        names, comma = [style.format(name) for name in bare], rng.choice([", ", ", ", None])

        def listed(word: str) -> str:
            return f"{(comma or word).join(names[:-1])}{word}{names[-1]}" if len(names) > 1 else names[0]

        no = rng.choice(["not ", "not ", "not ", "no ", "its not ", "it isnt "])
        return {
            "any": listed(rng.choice([" or ", " or ", " or ", " or ", " and ", "/", ", "])),
            "all": listed(rng.choice([" and ", " and ", " and ", " or ", ", "])),
            "nor": listed(" nor "),
            "nots": rng.choice([", ", ", ", " and ", " ", ". "]).join(no + name for name in names),
            "ones": rng.choice([", ", " and "]).join(
                f"{rng.choice(['one is', 'ones', 'another is'])} {name}" for name in bare
            ),
        }

    def _phrase(self, term: Term, likened: bool = True) -> str:
        rule = "thing" if likened and term.is_thing and self.rng.random() < 0.3 else "phrase"
        name = self.rng.choice(term.names)
        if term.is_thing and self.rng.random() < 0.15:
            family = min(self.lexicon.basic, key=lambda family: gap(family, term))
            name += f" {family.names[0]}" * (gap(family, term) < 6)  # as in "ruby red"
        return say(rule, self.rng, a=name)

    def _each(self, terms: list[Term], count: int) -> list[Color]:
        """Colours of the terms, with at least one of each."""
        return [self._draw(term) for term in [*terms, *self.rng.choices(terms, k=count - len(terms))]]

    def _terms(self, count: int, weights: Sequence[float]) -> list[Term]:
        return self.lexicon.distinct(count, weights, self.rng, self.in_games)

    def _draw(self, term: Term) -> Color:
        return term.draw(self.rng, self.in_games)

    def _outside(self, terms: list[Term], tries: int = 1) -> Color:
        return self.lexicon.outside(terms, self.rng, self.in_games, tries)


def _valid(color: Sequence[float]) -> Color:
    return round(color[0]) % 360, min(max(round(color[1]), 0), 100), min(max(round(color[2]), 0), 100)


def _luma(color: Color) -> float:
    red, green, blue = colorsys.hls_to_rgb(color[0] / 360, color[2] / 100, color[1] / 100)
    return 0.3 * red + 0.59 * green + 0.11 * blue
