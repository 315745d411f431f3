"""Algorithm 1 of McDowell and Goodman 2019, written plainly: the truth that the fast path is held to."""

import torch
from torch.nn import functional as F
from torch.nn.utils.rnn import pack_padded_sequence

PAD, START, END, UNKNOWN = range(4)


def with_positions(grids):
    return torch.cat([grids[..., :3], torch.eye(9).expand(len(grids), 9, 9).to(grids)], dim=-1)


def meaning(model, utterances, objects):
    """L for each row of `utterances` and the object in the same row."""
    if model.kind == "color":
        state = torch.tanh(model.encoder(objects[:, 0, :3]))
    else:
        state = F.leaky_relu(model.encoder(with_positions(objects))).mean(dim=1)
    state = torch.stack(state.chunk(2, dim=1))
    lengths = (utterances != PAD).sum(dim=1).cpu()
    packed = pack_padded_sequence(model.embedding(utterances), lengths, batch_first=True, enforce_sorted=False)
    _, (final, _) = model.lstm(packed, (state, torch.zeros_like(state)))
    return torch.sigmoid(model.output(torch.cat([final[0], final[1]], dim=1)))[:, 0]


def l1(model, heard, objects, unsaid, alpha=8.0):
    """l1(object | heard), (b, k)."""
    (b, k), z = objects.shape[:2], unsaid.shape[1] + 1
    width = max(heard.shape[1], unsaid.shape[2])
    support = torch.zeros(b, z, width, dtype=torch.long, device=heard.device)
    support[:, :-1, : unsaid.shape[2]] = unsaid
    support[:, -1, : heard.shape[1]] = heard
    utterances = support[:, :, None].expand(b, z, k, width).reshape(b * z * k, width)
    referents = objects[:, None].expand(b, z, *objects.shape[1:]).flatten(0, 2)
    meanings = meaning(model, utterances, referents).view(b, z, k)

    l0 = meanings / meanings.sum(dim=2, keepdim=True)
    s1 = l0**alpha / (l0**alpha).sum(dim=1, keepdim=True)
    return (s1 / s1.sum(dim=2, keepdim=True))[:, -1]


def loss(beliefs, target):
    return -torch.log(beliefs[torch.arange(len(target)), target] + 1e-9).mean()


@torch.no_grad()
def sample(s0, objects, count):
    """`count` utterances for each of `objects` (b, k, ...), a word at a time for all of them, as (b, k count, 12)."""
    rows = objects.flatten(0, 1).repeat_interleave(count, dim=0)
    if s0.kind == "color":
        cells = torch.tanh(s0.encoder(rows[..., :3]))
    else:
        cells = F.leaky_relu(s0.encoder(with_positions(rows)))
    state = (cells.amax(dim=1)[None], torch.zeros_like(cells[:, 0])[None])
    tokens = [torch.full((len(rows),), START)]
    ended = torch.zeros(len(rows), dtype=torch.bool)
    for _ in range(10):
        hidden, state = s0.lstm(s0.embedding(tokens[-1])[:, None], state)
        if s0.kind == "grid":
            attended = torch.softmax(s0.query(hidden) @ cells.mT, dim=2) @ cells
            hidden = torch.tanh(s0.mixer(torch.cat([hidden, attended], dim=2)))
        probabilities = torch.softmax(s0.output(hidden[:, 0]), dim=1) * (s0.sayable != UNKNOWN)
        word = s0.sayable[torch.multinomial(probabilities, 1)[:, 0]]
        tokens.append(word.masked_fill(ended, PAD))
        ended |= word == END
    tokens.append(torch.where(ended, PAD, END))
    return torch.stack(tokens, dim=1).view(len(objects), -1, 12)
