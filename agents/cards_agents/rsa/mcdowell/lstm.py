"""The paper's meaning function: a bidirectional LSTM reads the utterance, starting from a state made of the object."""

import torch
from torch import Tensor
from torch.nn import functional as F
from torch.nn.utils.rnn import pack_padded_sequence

from cards_agents.rsa.mcdowell.trie import SIZE, final_states
from cards_agents.rsa.model import Meaning
from cards_agents.rsa.objects import placed_cells
from cards_agents.rsa.text import PAD, Vocabulary


class LstmMeaning(Meaning):
    def __init__(self, kind: str, words: list[str], seed: int = 0) -> None:
        super().__init__(seed, kind=kind, words=words)
        self.kind = kind
        self.vocabulary = Vocabulary(words, endings=kind == "color")
        self.embedding = self.word_vectors(len(self.vocabulary), SIZE)
        self.encoder = self.linear(3 if kind == "color" else 12, 2 * SIZE)
        self.lstm = self.recurrent(SIZE, bidirectional=True)
        self.output = self.linear(2 * SIZE, 1)

    def forward(self, tokens: Tensor, objects: Tensor) -> Tensor:
        if self.kind == "color":
            initial = self.encoder(objects[..., 0, :3]).tanh()
        else:
            initial = F.leaky_relu(self.encoder(placed_cells(objects))).mean(dim=-2)
        read = self.read_packed if tokens.is_cuda else self.read_shared
        ahead, back = read(tokens, initial.unflatten(-1, (2, SIZE)).movedim(-2, 0))
        weights = self.output.weight[0]
        return F.logsigmoid(ahead @ weights[:SIZE] + back @ weights[SIZE:] + self.output.bias)

    def read_shared(self, tokens: Tensor, initial: Tensor) -> list[Tensor]:
        """Each direction's final states (n, u, k, SIZE), from `initial` (2, n, k, SIZE)."""
        heard = tokens.flatten().bincount(minlength=len(self.vocabulary)) > 0
        heard[PAD] = True
        embedded, tokens = self.embedding.weight[heard], (heard.cumsum(0) - 1)[tokens]
        return [
            final_states(tokens, start, F.linear(embedded, w_input, b_input + b_hidden), w_hidden, reverse)
            for reverse, start, (w_input, w_hidden, b_input, b_hidden) in zip(
                (False, True), initial, self.lstm.all_weights, strict=True
            )
        ]

    def read_packed(self, tokens: Tensor, initial: Tensor) -> list[Tensor]:
        """The same through the library's LSTM. A GPU gains more from one large call than from shared prefixes."""
        (n, u, _), k = tokens.shape, initial.shape[2]
        rows = tokens[:, :, None].expand(-1, -1, k, -1).flatten(0, 2)
        start = initial[:, :, None].expand(-1, -1, u, -1, -1).flatten(1, 3).contiguous()
        packed = pack_padded_sequence(rows, (rows != PAD).sum(1).cpu(), batch_first=True, enforce_sorted=False)
        _, (final, _) = self.lstm(packed._replace(data=self.embedding(packed.data)), (start, torch.zeros_like(start)))
        return list(final.unflatten(1, (n, u, k)))
