"""More training rounds, composed from the colour rounds.

What people said about single colours goes into model-written English frames, such as "{top left} is {teal}" and "{blue}
above {pink}". The colours that they were looking at go into the matching cells.
"""

import random
import re
from collections import defaultdict

import numpy as np

from cards_agents.rsa.attentive.composed_colors import ColorComposer
from cards_agents.rsa.attentive.generated.crowds import close_colors, telling_names
from cards_agents.rsa.attentive.phrasebook import Phrasebook
from cards_env.reference.contexts import triple_pool
from cards_env.reference.corpora.corpus import Corpus

ROWS = (["top", "top", "upper"], ["middle", "middle", "center", "mid"], ["bottom", "bottom", "lower"])
COLUMNS = (["left"], ["middle", "middle", "center", "mid"], ["right"])
ORDINALS = (["first", "1st"], ["second", "2nd"], ["third", "3rd", "last"])
CELL_ORDINALS = [
    "first 1st",
    "second 2nd",
    "third 3rd",
    "fourth 4th",
    "fifth 5th",
    "sixth 6th",
    "seventh 7th",
    "eighth 8th",
    "ninth 9th last",
]
NUMBERINGS = [
    "{row}.{column}",
    "{row}.{column}",
    "{row},{column}",
    "{row}-{column}",
    "row {row} column {column}",
    "{cell}",
    "square {cell}",
    "position {cell}",
    "{ordinal} block",
    "{ordinal} square",
    "{ordinal} box",
    "{ordinal}",
    "{short}",
]
NOUNS = [""] * 8 + [" square", " box", " block", " tile", " one"]
NEIGHBORS = {
    (-1, 0): ["above", "on top of", "over"],
    (1, 0): ["below", "under", "underneath", "beneath"],
    (0, -1): ["left of", "to the left of", "next to", "beside"],
    (0, 1): ["right of", "to the right of", "next to", "beside"],
}
PLACE_WORDS = re.compile(r"\b(left|right|top|bottom|middle|mid|center|one|box|square|target|click|the|is|it)\b")
COMPARING = re.compile(r"(est|er|more|most|less|least|two|between|medium)\b(?<!center|corner)(?<!upper|lower)", re.I)

Triple = np.ndarray  # (object, HSL), with the target first
Clause = tuple[str, dict[int, Triple]]  # words, and the colours of each cell that they speak of


class Composer:
    def __init__(self, colors: Corpus, book: Phrasebook) -> None:
        colors = colors[colors.correct]
        self.colors = ColorComposer(book, colors.texts)
        self.numbering = ""  # how the description in the making names its cells, if not in words
        k = colors.objects.shape[1]
        order = (colors.target[:, None] + np.minimum(np.arange(3), k - 1)) % k
        triples = np.take_along_axis(colors.objects[:, :, 0], order[..., None], axis=1)
        names = [text.lower().strip(" .!") for text in colors.texts]
        self.phrases = [
            (name, triple)
            for name, triple in zip(names, triples, strict=True)
            if 1 <= len(name.split()) <= 6 and "\n" not in name and not PLACE_WORDS.search(name)
        ]
        self.synonyms: dict[str, list[Triple]] = defaultdict(list)
        for name, triple in self.phrases:
            self.synonyms[name].append(triple)
        self.short = [(name, t) for name, t in self.phrases if len(name.split()) <= 2 and len(self.synonyms[name]) > 2]
        self.usable = bool(self.short) and any("not" in name.split() for name in names)  # the frames are English

    def compose(self, kind: str, count: int, rng: np.random.Generator) -> tuple[list[str], np.ndarray]:
        """Up to `count` texts, and their contexts with the target first."""
        self.random = random.Random(int(rng.integers(2**63)))
        if not (self.usable and count):
            return [], np.empty((0, 3, 3) if kind == "color" else (0, 3, 9, 3), np.int16)
        return self._colors(count, rng) if kind == "color" else self._grids(count, rng)

    def compose_close(self, kind: str, count: int, k: int, rng: np.random.Generator) -> tuple[list[str], np.ndarray]:
        """As `compose`, among `k` close objects, any of which is as likely as another to be the target."""
        self.random = random.Random(int(rng.integers(2**63)))
        colors = close_colors(count, k, rng)
        names = telling_names(self.colors.book, colors, rng)
        if kind == "color":
            longer = zip(self.colors.compose(colors[::3, :3], names[::3], rng), names[::3], strict=True)
            names[::3] = [name if COMPARING.search(text) else text for text, name in longer]  # it saw only three
            return names, colors
        cells = rng.integers(count, size=(count, 9))  # each is one of the sets of colours
        named = rng.integers(9, size=count)
        cells[np.arange(count), named] = np.arange(count)
        varies = rng.random((count, 9)) < rng.uniform(-0.3, 1.3, (count, 1))
        varies[np.arange(count), named], self.numbering, texts = True, "", []
        for row, first in enumerate(named.tolist()):
            spoken = dict.fromkeys([first, *self.random.sample(range(9), self.random.choice([0, 0, 1, 2]))])
            clauses = [self._join(self._place(cell), names[cells[row, cell]]) for cell in spoken if varies[row, cell]]
            texts.append(self.random.choice([", ", " and ", "\n"]).join(clauses))
        return texts, np.where(varies[..., None, None], colors[cells], colors[cells, :1]).transpose(0, 2, 1, 3)

    def _colors(self, count: int, rng: np.random.Generator) -> tuple[list[str], np.ndarray]:
        """Half are contexts that people saw, and half are fresh, and mostly close."""
        said, seen = zip(*self.random.choices(self.phrases, k=-(-count // 2)), strict=True)
        pool, fresh = triple_pool("grid"), count // 2
        drawn = pool[rng.choice(3, fresh, p=[0.6, 0.3, 0.1]), rng.integers(pool.shape[1], size=fresh)]
        triples = np.concatenate([seen, drawn])
        return self.colors.compose(triples, [*said, *[""] * fresh], rng), triples

    def _grids(self, count: int, rng: np.random.Generator) -> tuple[list[str], np.ndarray]:
        pool, texts, named = triple_pool("grid"), [], np.zeros((count, 9), bool)
        self.sentences = list(zip(*self._colors(count // 5 + 1, rng), strict=True))
        cells = pool[rng.integers(3, size=(count, 1)), rng.integers(pool.shape[1], size=(count, 9))]
        for row in range(count):
            text, triples = self._description()
            texts.append(text)
            for cell, triple in triples.items():
                cells[row, cell], named[row, cell] = triple, True
        # One named cell always tells the grids apart. The other named cells often do not, so that each must be read.
        varies = rng.random((count, 9)) < np.where(named, 0.4, rng.uniform(0, 2, (count, 1)))
        varies[np.arange(count), (rng.random((count, 9)) * named).argmax(axis=1)] = True
        return texts, np.where(varies[..., None, None], cells, cells[:, :, :1]).transpose(0, 2, 1, 3)

    def _description(self) -> Clause:
        forms = [self._cell, self._line, self._neighbors, self._alike, self._somewhere, self._absent, self._matching]
        forms += [self._sentence, self._corrected, self._rows, self._unplaced]
        weights = [10, 4, 2.5, 2, 1.5, 1.3, 0.9, 2.5, 0.4, 0.6, 0.8]
        self.numbering = self.random.choice(NUMBERINGS) if self.random.random() < 0.06 else ""
        text, cells = self.random.choices(forms, weights)[0]()
        while self.random.random() < 0.35:
            more, others = self.random.choices(forms, weights)[0]()
            if not cells.keys() & others.keys():
                text += (
                    self.random.choice([", ", ", ", " and ", " and ", "\n", "\n", ". ", " with ", " ", " / ", " but "])
                    + more
                )
                cells |= others
        if self.random.random() < 0.1:
            text = "\n".join(self.random.sample([text, self.random.choice(self.colors.chatter)], 2))
        return text, cells

    def _sentence(self) -> Clause:
        """A whole composed colour round, in one cell."""
        cell, (text, triple) = self.random.randrange(9), self.random.choice(self.sentences)
        return self._place(cell) + self.random.choice([" ", " is ", " is ", ", ", "\n"]) + text, {cell: triple}

    def _corrected(self) -> Clause:
        pick, (name, triple) = self.random.choice, self.random.choice(self.short)
        cell, slip = self.random.sample(range(9), 2)
        sorry = pick(["\nno\n", "\nsorry ", "\nsorry, i meant ", "\noops\n", "\ni mean ", ", no wait, ", "\n*"])
        again = pick([self._place(cell), self._join(self._place(cell), name)])
        return self._join(self._place(slip), name) + sorry + again, {cell: triple}

    def _rows(self) -> Clause:
        """Two or three rows, in reading order."""
        pick = self.random.choice
        names, triples = zip(*self.random.choices(self.short, k=pick([6, 9])), strict=True)
        between, end = pick([(", ", "\n"), (" ", "\n"), (" ", ", "), (", ", ", "), (", ", ". "), (" ", " / ")])
        labels = pick([[""] * 3, ["top ", "middle ", "bottom "], ["top row ", "second row ", "last row "]])
        rows = [labels[row] + between.join(names[3 * row : 3 * row + 3]) for row in range(len(names) // 3)]
        return end.join(rows), dict(enumerate(triples))

    def _unplaced(self) -> Clause:
        pick, (name, triple) = self.random.choice, self.random.choice(self.short)
        frames = ["{}", "has {}", "the one with {}", "the one with the {}", "it has a {}", "one {}", "a {}"]
        return pick(frames).format(name) + pick(NOUNS), {self.random.randrange(9): triple}

    def _cell(self) -> Clause:
        cell, (name, triple) = self.random.randrange(9), self.random.choice(self.phrases)
        return self._join(self._place(cell), name), {cell: triple}

    def _line(self) -> Clause:
        place, cells = self._row_or_column()
        (first, second, third), triples = zip(*self.random.choices(self.short, k=3), strict=True)
        between, last = self.random.choice([(", ", ", "), (", ", ", "), (" ", " "), (", ", " and "), (", ", " then ")])
        listed = first + between + second + last + third
        bare = cells == [0, 1, 2] and self.random.random() < 0.3
        return listed if bare else self._join(place, listed), dict(zip(cells, triples, strict=True))

    def _neighbors(self) -> Clause:
        pick, (down, across) = self.random.choice, self.random.choice(list(NEIGHBORS))
        cell = pick([cell for cell in range(9) if 0 <= cell // 3 + down < 3 and 0 <= cell % 3 + across < 3])
        (here, own), (there, other) = self.random.choices(self.short, k=2)
        relation, place = pick(NEIGHBORS[down, across]), self._place(cell)
        frames = [
            f"{self._join(place, here)}{pick([' with ', ', ', ' and '])}{there} {relation}{pick([' it', ' it', ''])}",
            f"{there} {relation} {here}",
            f"{there} {relation} {here} in the {place}",
        ]
        return self.random.choices(frames, [3, 1, 1])[0], {cell: own, cell + 3 * down + across: other}

    def _alike(self) -> Clause:
        pick, (name, _) = self.random.choice, self.random.choice(self.short)
        (place, line), (both, pair) = self._row_or_column(), self._pair()
        two = pick(["two ", "2 "]) + name + pick(["s", "s", " squares", ""])
        text, cells = pick(
            [
                (pick([f"{both} are {name}", f"{both} are both {name}", f"{both} {name}", f"{name} {both}"]), pair),
                (self._join(place, two), self.random.sample(line, 2)),
                (self._join(place, pick(["all ", "three ", "3 "]) + name), line),
                (two, pair),
            ]
        )
        return text, {cell: pick(self.synonyms[name]) for cell in cells}

    def _somewhere(self) -> Clause:
        pick, (name, triple) = self.random.choice, self.random.choice(self.short)
        place, cells = pick([self._row_or_column(), self._row_or_column(), ("corner", [0, 2, 6, 8])])
        return self._join(place, name), {pick(cells): triple}

    def _absent(self) -> Clause:
        pick, cell, (name, triple) = self.random.choice, self.random.randrange(9), self.random.choice(self.short)
        place = self._place(cell)
        frames = [f"{place} is not {name}", f"no {name} in the {place}", f"not the one with {name} {place}"]
        frames += [f"no {name}{pick(['', 's'])}", f"not the one with the {name}{pick(NOUNS)}"]
        return pick(frames), {cell: np.stack([triple[pick([1, 2])], triple[0], pick(self.synonyms[name])[0]])}

    def _matching(self) -> Clause:
        pick, (_, triple) = self.random.choice, self.random.choice(self.short)
        (place, line), (both, pair) = self._row_or_column(), self._pair()
        two = pick(["two ", "2 "]) + pick(["squares", "blocks", "colors"]) + pick([" in the ", " on "]) + place
        subject, (first, second) = pick([(both, pair), (two, self.random.sample(line, 2))])
        same = pick(
            ["are the same color", "are almost the same", "match", "are very similar", "look the same", "same shade"]
        )
        return f"{subject} {same}", {first: triple, second: triple[[0, 0, 0]]}

    def _pair(self) -> tuple[str, list[int]]:
        cells = self.random.sample(range(9), 2)
        return " and ".join(map(self._place, cells)), cells

    def _place(self, cell: int) -> str:
        pick, (row, column) = self.random.choice, divmod(cell, 3)
        down, across = pick(ROWS[row]), pick(COLUMNS[column])
        names = [f"{down} {across}", f"{across} {down}", f"{down} row {across}"]
        names.append(f"{pick(ORDINALS[row])} row {pick([across, pick(ORDINALS[column]) + ' column'])}")
        name = self.random.choices(names, [12, 5 if 1 in (row, column) else 2, 1, 0.5])[0]
        if self.numbering:
            short, ordinal = "tmb"[row] + "lmr"[column], pick(CELL_ORDINALS[cell].split())
            return self.numbering.format(row=row + 1, column=column + 1, cell=cell + 1, short=short, ordinal=ordinal)
        if cell == 4 and self.random.random() < 0.85:
            name = pick(["center", "middle", "center", "middle", "very center", "mid"])
        return name + (" corner" if 1 not in (row, column) and self.random.random() < 0.25 else pick(NOUNS))

    def _row_or_column(self) -> tuple[str, list[int]]:
        pick, index = self.random.choice, self.random.randrange(3)
        ordinal, edge = self.random.random() < 0.15, index != 1
        if self.random.random() < 0.65:
            noun = pick([" row", " row", " line", ""]) if edge and not ordinal else " row"
            return pick((ORDINALS if ordinal else ROWS)[index]) + noun, [3 * index, 3 * index + 1, 3 * index + 2]
        noun = pick([" column", " side", " row", ""]) if edge and not ordinal else " column"
        return pick((ORDINALS if ordinal else COLUMNS)[index]) + noun, [index, index + 3, index + 6]

    def _join(self, place: str, color: str) -> str:
        pick = self.random.choice
        if self.random.random() < 0.5:
            return (
                pick(["", "", "", "the "])
                + place
                + pick([" ", " ", " is ", " is ", ", ", ": ", " has ", self.random.choice(["=", " - ", " = ", "-"])])
                + color
            )
        return color + pick(NOUNS) + pick([" ", " ", " ", " in ", " in the ", " on ", " on the ", " at "]) + place
