"""A meaning function that ties words to cells.

A bidirectional LSTM reads the words alone, so one reading serves every object. Each word then has a colour that it
looks for, a distribution over where to look, and a weight, which is negative for what the target is not:

    log L(utterance, object) = Σ over words of weight × log Σ over cells of where(cell) × sigmoid(query · cell)

People slip, and say "left" for "right". So L is finally shared among the objects, with a little left for each.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from cards_agents.rsa.attentive.comparison import ALL, ALONE, compare
from cards_agents.rsa.attentive.spelling import MAX_PIECES, Speller
from cards_agents.rsa.model import Meaning
from cards_agents.rsa.text import END, PAD, UNKNOWN

SIZE = 64
DROPOUT = 0.3
WORD_DROPOUT = 0.05
CONTRAST = 0.3  # the weight of telling the target from other rounds' targets, the negatives
NEGATIVES = {1: 48, 9: 12}  # by the number of cells
UTTERANCES_AT_ONCE = {"cpu": 256, "cuda": 8192}


class Reading(NamedTuple):
    query: Tensor  # (n, words, SIZE)
    threshold: Tensor  # (n, words)
    weight: Tensor  # (n, words)
    where: Tensor  # (n, words, 9), logits


class Scene(NamedTuple):
    alone: Tensor  # (n, k, cells, SIZE): each cell by its colour only
    compared: Tensor  # and beside the same cell of the other objects
    salience: Tensor  # (n, cells): logits for a cell to be spoken of


class AttentiveMeaning(Meaning):
    vocabulary: Speller
    pieces: Tensor
    doubt: Tensor  # for colours and for grids: a temperature, and the chance that the speaker slipped

    def __init__(self, words: list[str], kinds: list[str], descriptive: list[str] | None = None, seed: int = 0) -> None:
        super().__init__(seed, words=words, kinds=kinds, descriptive=descriptive)
        self.vocabulary = speller = Speller(words, descriptive)
        pieces = torch.tensor([own + [PAD] * (MAX_PIECES - len(own)) for own in speller.pieces()])
        self.register_buffer("pieces", pieces, persistent=False)
        self.register_buffer("doubt", torch.tensor([[1.0, 0.0], [1.0, 0.0]]))
        self.embedding = nn.Parameter(0.3 * self.normal(int(pieces.max()) + 1, SIZE))
        self.kind = nn.Parameter(0.1 * self.normal(2, SIZE))
        self.ahead = self.recurrent(SIZE)
        self.back = self.recurrent(SIZE)
        self.head = self.linear(3 * SIZE, SIZE + 2 + 9)
        self.color = nn.Sequential(self.linear(ALONE, SIZE), nn.SiLU(), self.linear(SIZE, SIZE))
        self.context = nn.Sequential(self.linear(ALL, SIZE), nn.SiLU(), self.linear(SIZE, SIZE + 1))
        self.sharpness = nn.Parameter(torch.ones(1))  # of the contrast with negatives

    def forward(self, tokens: Tensor, objects: Tensor) -> Tensor:
        return calibrated(self._tabulate(tokens, self.see(objects)), *self.doubt[int(objects.shape[2] > 1)])

    def forward_training(self, tokens: Tensor, objects: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
        """Also has the words that were said pick their target from among other rounds' objects, by colour alone.

        Two distractors say little about where a word's meaning ends, and dozens of negatives say much more.
        """
        scene, n, cells = self.see(objects), len(tokens), objects.shape[2]
        heard = self.read(tokens[:, 0], cells)
        table = _match(heard, scene.compared, scene.salience)[:, None]
        if tokens.shape[1] > 1:
            table = torch.cat([table, self._tabulate(tokens[:, 1:], scene)], dim=1)
        own = scene.alone[torch.arange(n), target]
        negatives = own[torch.randint(n, (NEGATIVES[cells],), generator=self.generator, device=self.device)][None]
        scores = torch.cat([_match(heard, own[:, None]), _match(heard, negatives)], dim=1)
        return table, -CONTRAST * (self.sharpness * scores).log_softmax(dim=1)[:, 0].mean()

    def read(self, tokens: Tensor, cells: int) -> Reading:
        """A reading of START and each word of `tokens` (n, length)."""
        present = (tokens != PAD) & (tokens != END)
        lengths = present.sum(dim=1, keepdim=True)
        tokens, present = (rows[:, : int(lengths.max())] for rows in (tokens, present))
        if self.training:
            tokens = tokens.masked_fill((self._uniform_like(tokens) < WORD_DROPOUT) & (tokens > END), UNKNOWN)
        distinct, tokens = tokens.unique(return_inverse=True)
        pieces = self.pieces[distinct]
        shares = (pieces != PAD) / (pieces != PAD).sum(dim=1, keepdim=True).clamp(min=1).sqrt()
        table = (
            F.embedding_bag(pieces, self.embedding, mode="sum", per_sample_weights=shares) + self.kind[int(cells > 1)]
        )
        words = self._drop(F.embedding(tokens, table))

        # Each row is reversed within its own length, so padding comes last in both directions and changes nothing.
        places = torch.arange(tokens.numel(), device=tokens.device).view_as(tokens)
        mirror = torch.where(present, 2 * places[:, :1] + lengths - 1 - places, places).flatten()

        def flip(rows: Tensor) -> Tensor:
            return rows.flatten(0, 1).index_select(0, mirror).view_as(rows)

        states = torch.cat([self.ahead(words)[0], flip(self.back(flip(words))[0])], dim=-1)
        outputs = self.head(torch.cat([self._drop(states), words], -1))
        query, threshold, weight, where = outputs.split([SIZE, 1, 1, 9], -1)
        return Reading(query, threshold[..., 0], (weight[..., 0] + 0.5) * present, where)

    def see(self, objects: Tensor) -> Scene:
        cells = compare(objects)
        alone = self.color(cells[..., :ALONE])
        shift, salience = self.context(cells).split([SIZE, 1], -1)
        return Scene(alone, alone + shift, salience[..., 0].mean(dim=1))

    @torch.no_grad()
    def attention(self, tokens: Tensor, objects: Tensor) -> tuple[Tensor, Tensor]:
        """Where START and each word look in grids, (n, words, 9), and what each adds to log L, (n, words, k)."""
        reading, scene = self.read(tokens, cells=9), self.see(objects)
        return _where(reading, scene.salience), _evidence(reading, scene.compared, scene.salience)

    def _tabulate(self, tokens: Tensor, scene: Scene) -> Tensor:
        (n, u, _), cells = tokens.shape, scene.salience.shape[1]
        tokens = tokens.flatten(0, 1)
        order = (tokens != PAD).sum(dim=1).argsort(stable=True)  # utterances of like length waste little on padding
        parts = [
            _match(self.read(tokens[rows], cells), *(seen.index_select(0, rows // u) for seen in scene[1:]))
            for rows in order.split(UTTERANCES_AT_ONCE[self.device.type])
        ]
        return torch.cat(parts)[order.argsort()].view(n, u, -1)

    def _drop(self, values: Tensor) -> Tensor:
        return values * (self._uniform_like(values) > DROPOUT) / (1 - DROPOUT) if self.training else values

    def _uniform_like(self, values: Tensor) -> Tensor:
        return torch.empty_like(values, dtype=torch.float).uniform_(generator=self.generator)


def calibrated(scores: Tensor, temperature: Tensor | float, slip: Tensor | float) -> Tensor:
    """Log probabilities from `scores` (..., k), if with the chance `slip` the words say nothing of the target."""
    slip = torch.as_tensor(slip).to(scores)
    return torch.logaddexp(
        (scores / temperature).log_softmax(dim=-1) + (1 - slip).log(), (slip / scores.shape[-1]).log()
    )


def _match(reading: Reading, cells: Tensor, salience: Tensor | None = None) -> Tensor:
    return _evidence(reading, cells, salience).sum(dim=1)


def _evidence(reading: Reading, cells: Tensor, salience: Tensor | None) -> Tensor:
    """(n, words, k), for `cells` (n or 1, k, cells, SIZE)."""
    logits = reading.query @ cells.flatten(1, 2).squeeze(0).mT + reading.threshold[..., None]
    if cells.shape[2] == 1:
        return reading.weight[..., None] * F.logsigmoid(logits)
    found = (logits.sigmoid().unflatten(-1, (-1, 9)) * _where(reading, salience)[:, :, None]).sum(dim=-1)
    return reading.weight[..., None] * (found + 1e-4).log()


def _where(reading: Reading, salience: Tensor | None) -> Tensor:
    return (reading.where if salience is None else reading.where + salience[:, None]).softmax(dim=-1)
