"""What the attentive listener trains on: real rounds, rounds composed from them, and generated ones."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from cards_agents.rsa.attentive.augment import MIRRORED_WORDS, Mirror, jitter
from cards_agents.rsa.attentive.composed_rounds import COMPARING, Composer
from cards_agents.rsa.attentive.generated.colors import ColorRounds
from cards_agents.rsa.attentive.generated.crowds import crowded
from cards_agents.rsa.attentive.generated.grids import GridRounds
from cards_agents.rsa.attentive.generated.lexicon import color_names
from cards_agents.rsa.attentive.phrasebook import Phrasebook
from cards_agents.rsa.text import PAD, Vocabulary, split_words, words_seen_twice
from cards_agents.rsa.training.batches import TrainingBatch
from cards_env.reference import Corpus

# Rounds an epoch, for each real round of that kind.
COMPOSED = {"color": 0.6, "grid": 1.6}
GENERATED = {"color": 1.3, "grid": 1.7}
CLOSE = {"color": 0.25, "grid": 0.2}
CROWDED = {"color": 0.1, "grid": 0.15}  # real rounds, with more distractors
RANKED = 0.03  # colour rounds that ask for the brightest or the dullest, for each of MANY
SILENT = 0.01  # the share of real rounds that lose their words, which teaches what the objects alone suggest
OBJECTS = {"color": {2: 0.08, 3: 0.5, 4: 0.17, 5: 0.1, 6: 0.1, 10: 0.05}, "grid": {2: 0.08, 3: 0.62, 4: 0.2, 6: 0.1}}
MANY = [4, 5, 6, 6, 6, 8, 10]  # an epoch's close and crowded rounds have one of these numbers of objects


class Mixture:
    """A corpus that is not in English gives its real rounds only."""

    def __init__(self, train: Mapping[str, Corpus], book: Phrasebook) -> None:
        self.train, self.composer = train, Composer(train["color"], book)
        self.names = set(color_names()) if self.composer.usable else set()

    def words(self) -> tuple[list[str], int]:
        """The vocabulary, and how many of its first words people used."""
        texts = [text for rounds in self.train.values() for text in rounds.texts]
        common = words_seen_twice(map(split_words, texts + 2 * MIRRORED_WORDS * ("grid" in self.train)))
        if not self.composer.usable:
            return common, len(common)
        rng = np.random.default_rng(0)
        made = [text for kind in self.train for texts, _ in self._made(kind, rng) for text in texts] + 2 * color_names()
        return list(dict.fromkeys([*common, *words_seen_twice(map(split_words, made))])), len(common)

    def batches(
        self, vocabulary: Vocabulary, size: int, rng: np.random.Generator
    ) -> Iterator[tuple[str, TrainingBatch]]:
        """Endless batches, each of one kind and one number of objects, and of texts of about one length."""
        real = {kind: TrainingBatch(vocabulary.encode(r.texts), r.contexts, r.target) for kind, r in self.train.items()}
        mirror = Mirror(self.train["grid"].texts, vocabulary) if "grid" in real else None
        while True:
            groups: dict[tuple[str, int], list[TrainingBatch]] = defaultdict(list)
            for kind, rounds in real.items():
                for part in self._epoch(
                    kind, mirror(rounds, rng) if mirror and kind == "grid" else rounds, vocabulary, rng
                ):
                    groups[kind, part.contexts.shape[1]].append(part)
            batches = []
            for (kind, _), parts in groups.items():
                examples = TrainingBatch.joined(parts)
                lengths = (examples.tokens != PAD).sum(axis=1) * rng.lognormal(0, 0.1, len(examples.tokens))
                batches += [
                    (kind, examples, rows) for rows in np.array_split(lengths.argsort(), -(-len(lengths) // size))
                ]
            for kind, examples, rows in map(batches.__getitem__, rng.permutation(len(batches))):
                batch = examples.take(rows)
                yield kind, replace(batch, contexts=jitter(batch.contexts, rng))

    def _epoch(
        self, kind: str, real: TrainingBatch, vocabulary: Vocabulary, rng: np.random.Generator
    ) -> Iterator[TrainingBatch]:
        def some(share: float) -> TrainingBatch:
            """Rounds that compare are rarely chosen, since one more object may make "the brightest" false."""
            chances = np.array([1e-9 if COMPARING.search(text) else 1 for text in self.train[kind].texts])
            return real.take(rng.choice(len(chances), 1 + int(share * len(chances)), p=chances / chances.sum()))

        yield real
        silent, crowd = some(SILENT), some(CROWDED[kind])
        yield replace(silent, tokens=vocabulary.encode([""] * len(silent.target)))
        yield replace(crowd, contexts=crowded(crowd.contexts, max(rng.choice(MANY), real.contexts.shape[1]), rng))
        for texts, contexts in self._made(kind, rng) if self.composer.usable else []:
            yield TrainingBatch(vocabulary.encode(texts), contexts, np.zeros(len(texts), int))

    def _made(self, kind: str, rng: np.random.Generator) -> Iterator[tuple[list[str], np.ndarray]]:
        """Texts and their contexts, with the target first."""
        real = len(self.train[kind])
        yield self.composer.compose(kind, 1 + int(COMPOSED[kind] * real), rng)
        yield self.composer.compose_close(kind, 1 + int(CLOSE[kind] * real), int(rng.choice(MANY)), rng)
        maker = (ColorRounds if kind == "color" else GridRounds)(random.Random(int(rng.integers(2**63))))
        plans: list[tuple[Callable, int, float]] = []
        if isinstance(maker, ColorRounds):
            plans += [(maker.ranked, k, RANKED) for k in MANY]
        plans += [(maker.round, k, share * GENERATED[kind]) for k, share in OBJECTS[kind].items()]
        for make, k, share in plans:
            texts, contexts = zip(*(make(k) for _ in range(1 + int(share * real))), strict=True)
            yield list(texts), np.array(contexts, np.int16)
