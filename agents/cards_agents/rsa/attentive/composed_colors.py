"""Composed colour rounds: denials, comparisons and hints, which the corpus has too few of to learn them well.

The frames are model-written English. The phrasebook says which names and words go into them for a given context.
"""

import random
import re

import numpy as np
import torch

from cards_agents.rsa.attentive.phrasebook import Phrasebook
from cards_agents.rsa.objects import features

# Each word's spellings, as a regular expression; then its forms, plain / comparative / superlative / -ish.
HUES = {
    "green": "green / greener / greenest / greenish",
    "blu": "blue / bluer / bluest / bluish, blueish",
    "purp": "purple / more purple / purplest / purplish, purpleish, purpley",
    "gr[ae]y": "grey, gray / greyer, grayer / greyest, grayest / greyish, grayish",
    "pink": "pink / pinker / pinkest / pinkish",
    "yellow": "yellow / yellower / yellowest / yellowish, yellowy",
    r"\bred": "red / redder / reddest / reddish, redish",
    "orang": "orange / more orange / most orange / orangish, orangey",
    "brown": "brown / browner / brownest / brownish",
}
SHADES = {
    "bright|neon": "bright, bright, vibrant, vivid, neon, saturated, intense, bold / brighter / brightest / bright",
    "dark": "dark / darker / darkest / darkish",
    "light": "light / lighter / lightest / lightish",
    "dull|muted|pale": "dull, dull, muted, drab, faded, pale, washed out, dingy / duller / dullest / dull",
}
FORMS = [[form.split(", ") for form in forms.split(" / ")] for forms in (HUES | SHADES).values()]

# A word that fits the target better than its nearest rival, or worse. The noun is a hue that fits both.
MORE = [
    "{er} {noun}",
    "{er}",
    "the {er} one",
    "the {er} of the two",
    "{er} of the {noun}s",
    "the {er} of the two {noun}s",
    "the {er} shade of {noun}",
    "of the two similar ones, the {er}",
    "{noun}, a bit {er} than the other",
    "the {noun} that is {er}",
    "more {plain}",
    "the more {plain} {noun}",
    "{noun}, slightly more {ish}",
]
LESS = [
    "less {plain}",
    "the less {plain} {noun}",
    "the {noun} that is less {ish}",
    "{noun}, not as {plain}",
    "the not so {plain} {noun}",
    "{noun} but not {ish}",
    "the {noun} that is not {ish}",
    "{noun}, not the {er} one",
    "not the {est} {noun}",
    "not the {ish} {noun}, the other {noun}",
    "{noun}. the other one is {er}",
    "non {ish} {noun}",
]
TINGED = [
    "{noun} with a hint of {plain}",
    "{noun} with a {ish} tint",
    "{noun} with some {plain} in it",
    "the {noun} with more {plain} in it",
    "{noun} with {plain} tones",
    "has a little {plain} in it",
    "the {noun} that looks {ish}",
    "{noun}, closer to {plain}",
    "{noun}, almost {plain}",
]
UNTINGED = [
    "{noun} with no {plain} in it",
    "{noun}, no {ish} tint",
    "{noun} without {plain}",
    "{noun} with less {plain} in it",
    "no {plain}",
    "{noun}, no hint of {plain}",
    "the {noun} that doesnt have {plain} in it",
]
# The same against both rivals.
MOST = ["{est}", "the {est} one", "{est} of the {noun}s", "the {est} of the three", "most {plain}", "most {ish} {noun}"]
LEAST = ["least {plain}", "the least {ish} one", "least {plain} {noun}", "the {noun} that is the least {plain}"]
# The target's name, and the rivals' names.
DENIALS = [
    "not {first}",
    "not {first}, not {second}",
    "not {first} not {second}",
    "not {first} or {second}",
    "not {first} or {second}",
    "not {first} and not {second}",
    "neither {first} nor {second}",
    "the one that is not {first} or {second}",
    "not {first} or {second}, the other one",
    "{own}, not {first}",
    "{own} not {first}",
    "{own}\nnot {first}",
    "{own} (not {first})",
    "{own} but not {first}",
    "{own}, not {first} or {second}",
    "{own}. not {first}, not {second}",
    "not {first}, {own}",
    "not {first} but {own}",
    "not {first} or {second}. its {own}",
    "not {first}, not {second}, {own}",
    "more {own} than {first}",
    "{own}. the others are {first} and {second}",
]
BETWEEN = [
    "between {first} and {second}",
    "{noun} in between {first} and {second}",
    "not {first} or {second}, the middle one",
    "the middle {noun}",
    "the middle shade of {noun}",
    "medium {noun}",
    "the in between one",
    "a mix of the other two",
]
OPENINGS = ["click {}", "pick {}", "choose {}", "the target is {}", "its {}", "this one is {}", "{} i think", "{}?"]
BREAKS = [", ", ", ", "\n", "\n", "\n", ". ", "... ", " "]
CHATTER = re.compile(r"\b(lol|sorry|job|ok|okay|yes|yep|yeah|thanks|hard|haha|hi|hello|oops|nice|great)\b")


class ColorComposer:
    def __init__(self, book: Phrasebook, texts: list[str]) -> None:
        """`texts` supplies the small talk."""
        self.book = book
        self.contains = np.array([[bool(re.search(word, name)) for word in HUES | SHADES] for name in book.names])
        self.bare = np.array([not re.search(r"\b(the|one|color)\b", name) for name in book.names])
        telling = {word for name in book.names for word in name.split()} - {"the", "one"}
        lines = (line for text in texts if "\n" in text for line in text.lower().split("\n"))
        self.chatter = [
            line for line in lines if CHATTER.search(line) and telling.isdisjoint(re.findall(r"\w+", line))
        ] or ["ok"]

    @torch.no_grad()
    def compose(self, triples: np.ndarray, said: list[str], rng: np.random.Generator) -> list[str]:
        """A text for the first of each of the HSL `triples`. `said` is what a person called it, or is empty."""
        self.random = random.Random(int(rng.integers(2**63)))
        lab = features(triples)[:, :, 0, :3].numpy() * (50, 128, 128)
        away = lab[:, 1:] - lab[:, :1]
        nearest = 1 + np.linalg.norm(away, axis=2).argmin(axis=1)
        rows, order = np.arange(len(triples))[:, None], np.stack([0 * nearest, nearest, 3 - nearest], axis=1)
        naming = self.book(features(triples[rows, order], self.book.device))[:, :, 0].exp().cpu().numpy() + 1e-9
        fits = naming @ self.contains + 1e-4  # (n, object, word)

        def draw(weights: np.ndarray) -> list:
            """An index along the last axis, or -1 where no weight is of any size."""
            total = weights.cumsum(axis=-1)
            drawn = (total < rng.random((*total.shape[:-1], 1)) * total[..., -1:]).sum(axis=-1)
            return np.where(total[..., -1] > 1e-3, drawn, -1).tolist()

        def standing_out(own: np.ndarray, rival: np.ndarray) -> list[int]:
            return draw(np.sqrt(own) * (own / (own + rival) - 0.7).clip(0) * (own > 0.004))

        target, rival, other = fits.transpose(1, 0, 2)
        against_target = naming / (naming + naming[:, :1])
        against_target[:, 0] = naming[:, 0] / naming.sum(axis=1)
        choices = zip(
            said,
            draw(1e3 * naming * self.bare * against_target**4),
            draw(1e3 * (target * np.sqrt(target * rival))[:, : len(HUES)]),
            standing_out(target, rival),
            standing_out(rival, target),
            standing_out(target, np.maximum(rival, other)),
            standing_out(np.minimum(rival, other), target),
            ((away[:, 0] * away[:, 1]).sum(axis=1) < 0) & (np.linalg.norm(away, axis=2).max(axis=1) < 50),
            strict=True,
        )
        return [self._text(*choice) for choice in choices]

    def _text(
        self, said: str, names: list[int], noun: int, more: int, less: int, most: int, least: int, between: bool
    ) -> str:
        pick, chance = self.random.choice, self.random.random
        own, first, second = (self.book.names[name] for name in names)
        if chance() < 0.2:
            first, second = second, first
        first, second = (pick(["{}", "{}", "{}", "the {}", "the {} one"]).format(name) for name in (first, second))
        own = said or own
        options = [
            (["{own}"], 0, 2),
            (DENIALS, 0, 5),
            (BETWEEN, 0, 4 * between),
            (MORE, more, 2),
            (LESS, less, 2),
            (TINGED, more, 1.5 * (more < len(HUES) and more != noun)),
            (UNTINGED, less, 1.0 * (less < len(HUES) and less != noun)),
            (MOST, most, 0.7),
            (LEAST, least, 1.0),
        ]
        weights = [weight * (word >= 0) for _, word, weight in options]
        clauses = []
        for frames, word, _ in self.random.choices(options, weights, k=1 + (chance() < 0.35)):
            plain, er, est, ish = map(pick, FORMS[word])
            hue = pick(FORMS[noun][0]) if noun >= 0 and (word != noun or frames in (DENIALS, BETWEEN)) else "color"
            blanks = {"plain": plain, "er": er, "est": est, "ish": ish, "noun": hue}
            clauses.append(pick(frames).format(own=own, first=first, second=second, **blanks))
        if chance() < 0.15:
            clauses[0] = pick(OPENINGS).format(clauses[0])
        if chance() < 0.15:
            clauses.insert(pick([0, len(clauses)]), pick(self.chatter))
        return pick(BREAKS).join(dict.fromkeys(clauses))
