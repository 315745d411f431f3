"""s0, the paper's literal speaker: an LSTM language model that sees one object. For grids it attends over the cells."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from cards_agents.rsa.model import Model
from cards_agents.rsa.objects import placed_cells
from cards_agents.rsa.text import END, PAD, START, UNKNOWN, Vocabulary

KEPT = 0.5  # the share of the inputs that dropout keeps
MAX_SYMBOLS = 12  # of a sample, with START and END
OBJECTS_AT_ONCE = {"cpu": 128, "cuda": 8192}


class LanguageModel(Model):
    """It reads all of `words`, and says only `sayable`: the ids, END among them, that its training rounds held."""

    sayable: Tensor

    def __init__(self, kind: str, words: list[str], sayable: list[int], seed: int = 0) -> None:
        super().__init__(seed, kind=kind, words=words, sayable=sayable)
        self.kind = kind
        self.vocabulary = Vocabulary(words, endings=kind == "color")
        self.register_buffer("sayable", torch.tensor(sorted({*sayable, UNKNOWN})), persistent=False)
        size = 100 if kind == "color" else 50
        self.embedding = self.word_vectors(len(self.vocabulary), size)
        self.encoder = self.linear(3 if kind == "color" else 12, size)
        self.lstm = self.recurrent(size)
        if kind == "grid":
            self.query = self.linear(size, size, bias=False)
            self.mixer = self.linear(2 * size, size)
        self.output = self.linear(size, len(self.sayable))

    def forward(self, tokens: Tensor, objects: Tensor) -> Tensor:
        """log s0 of each row of `tokens` (n, length) for its object, (n, cells, FEATURES)."""
        cells = self._cells(objects)
        initial, words = cells.amax(dim=1)[None], self.embedding(tokens[:, :-1])
        if self.training:
            words = words * torch.empty_like(words).bernoulli_(KEPT, generator=self.generator) / KEPT
        hidden, _ = self.lstm(words, (initial, torch.zeros_like(initial)))
        spoken = tokens[:, 1:] != PAD
        following = tokens[:, 1:][spoken]
        following = torch.searchsorted(self.sayable, following.where(torch.isin(following, self.sayable), UNKNOWN))
        losses = F.cross_entropy(self.output(self._attend(hidden, cells)[spoken]), following, reduction="none")
        return -hidden.new_zeros(spoken.shape).masked_scatter(spoken, losses).sum(dim=1)

    @torch.no_grad()
    def sample(self, objects: Tensor, count: int, rng: np.random.Generator) -> Tensor:
        """`count` independent utterances for each of `objects` (..., cells, FEATURES), as (..., count, MAX_SYMBOLS)."""
        flat = objects.flatten(0, -3)
        draws = torch.from_numpy(rng.random((len(flat), count, MAX_SYMBOLS - 2), np.float32)).to(self.device)
        at_once = OBJECTS_AT_ONCE[self.device.type]
        chunks = [self._sample(*chunk) for chunk in zip(flat.split(at_once), draws.split(at_once), strict=True)]
        return torch.cat(chunks).view(*objects.shape[:-2], count, MAX_SYMBOLS)

    def _sample(self, objects: Tensor, draws: Tensor) -> Tensor:
        """Inverts each word's distribution at `draws`. Samples with the same object and words so far share a state."""
        n, count, _ = draws.shape
        tokens = torch.full((n * count, MAX_SYMBOLS), PAD, device=self.device)
        tokens[:, 0] = START
        bias = self.output.bias.masked_fill(self.sayable == UNKNOWN, -torch.inf)
        w_input, w_hidden, b_input, b_hidden = self.lstm.all_weights[0]

        cells = self._cells(objects)
        hidden = cells.amax(dim=1)
        memory, word = torch.zeros_like(hidden), tokens.new_full((n,), START)
        live = torch.arange(n * count, device=self.device)  # the unfinished samples
        state = live // count  # and the row of `hidden` that each has reached
        for place in range(1, MAX_SYMBOLS - 1):
            hidden, memory = torch.lstm_cell(
                self.embedding(word), [hidden, memory], w_input, w_hidden, b_input, b_hidden
            )
            cumulative = (
                F.linear(self._attend(hidden[:, None], cells)[:, 0], self.output.weight, bias).softmax(1).cumsum_(1)
            )
            wanted = draws.new_zeros(len(hidden), count)
            wanted[state, live % count] = draws[live // count, live % count, place - 1]
            drawn = torch.searchsorted(cumulative, wanted * cumulative[:, -1:])[state, live % count]
            tokens[live, place] = said = self.sayable[drawn]
            going = (said != END).nonzero()[:, 0]
            live = live[going]
            if not len(live):
                break
            branches, state = (state * len(self.vocabulary) + said)[going].unique(return_inverse=True)
            parent, word = branches // len(self.vocabulary), branches % len(self.vocabulary)
            hidden, memory, cells = hidden[parent], memory[parent], cells[parent]
        tokens[live, -1] = END
        return tokens

    def _cells(self, objects: Tensor) -> Tensor:
        if self.kind == "color":
            return self.encoder(objects[..., :3]).tanh()
        return F.leaky_relu(self.encoder(placed_cells(objects)))

    def _attend(self, hidden: Tensor, cells: Tensor) -> Tensor:
        """Luong's general attention of `hidden` (n, length, size) over `cells` (n, cells, size)."""
        if self.kind == "color":
            return hidden
        attended = (self.query(hidden) @ cells.mT).softmax(dim=-1) @ cells
        return self.mixer(torch.cat([hidden, attended], dim=-1)).tanh()
