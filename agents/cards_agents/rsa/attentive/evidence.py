"""What an English message says about the target, as the attentive listener judges it.

The listener's belief is Pr(message | target) times what it believes without words, so the evidence is their ratio.
But the network gives some meaning to every input, so the ratio can be noise. It is flat unless it passes two tests:

- The message has a *descriptive* word: one that people used, with no other strong word, to point out a target, or
  the name of a colour.
- A speaker who saw the objects and not the target would expect to lose bits by this message. Otherwise it only repeats
  what the objects suggest, since the way that contexts are drawn makes some objects likelier targets.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np
import torch

from cards_agents.rsa.attentive.composed_rounds import PLACE_WORDS
from cards_agents.rsa.attentive.meaning import AttentiveMeaning
from cards_agents.rsa.listener import Listener
from cards_agents.rsa.objects import check_contexts, features
from cards_agents.rsa.text import SPECIALS
from cards_env.files.storage import digest
from cards_env.reference.corpora.corpus import Corpus

METHOD = 2  # raise it when a change to the code changes any message's evidence
STRONG = 0.3  # bits: how far a strong word, heard alone, moves the listener's belief in the mean context
GAMES = 2  # a descriptive word was the only strong word of an understood message in this many games
TINY = 1e-30  # keeps a belief of 0 out of a logarithm
CONTEXTS = 100  # over which a word's strength is averaged


def evidence(meaning: AttentiveMeaning, texts: Sequence[str], contexts: np.ndarray) -> np.ndarray:
    """Pr(text | target) up to a factor, (n, k). A row is all ones if its text tells nothing."""
    kind, hsl = check_contexts(contexts)
    listener, lifts = Listener({kind: meaning}), np.ones(hsl.shape[:2])
    rows = np.flatnonzero(meaning.vocabulary.describes(texts))
    heard = listener.listen([texts[row] for row in rows.tolist()], hsl[rows])
    unheard = listener.listen([""] * len(rows), hsl[rows])
    lifts[rows] = lift(heard, unheard, slip=meaning.doubt[int(kind == "grid"), 1].item())
    return lifts


def lift(heard: np.ndarray, unheard: np.ndarray, slip: float = 0.0) -> np.ndarray:
    """The ratio of two beliefs (n, k), scaled to a mean of 1. It is flat where a guess at the target would gain.

    Each belief gives every object a share of `slip`. That is taken out before the division, and put back after it.
    """
    heard, unheard = (np.maximum(belief - slip / belief.shape[1], TINY) for belief in (heard, unheard))
    ratio = heard / unheard
    ratio = (1 - slip) * ratio / ratio.mean(axis=1, keepdims=True) + slip
    guess_gains = (unheard * np.log(ratio)).sum(axis=1, keepdims=True) > 0
    return np.where(guess_gains, 1.0, ratio)


def version(meaning: AttentiveMeaning) -> str:
    """Names all that `evidence` depends on."""
    return f"{METHOD}-{digest(meaning.vocabulary.words, meaning.config['descriptive'] or [], *meaning.arrays)}"


def descriptive_words(meaning: AttentiveMeaning, train: Corpus, names: Collection[str] = ()) -> list[str]:
    """The descriptive words of the rounds of `train`, and the known words among `names`, from commonest to rarest."""
    games = defaultdict(set)
    for kind in meaning.config["kinds"]:
        rounds = train[train.correct].select(kind=kind)
        if not len(rounds):
            continue
        strong = _strengths(meaning, rounds.contexts[:: max(len(rounds) // CONTEXTS, 1)]) > STRONG
        for tokens, game in zip(meaning.vocabulary.encode(rounds.texts), rounds.game_ids, strict=True):
            if len(words := set(tokens[strong[tokens]].tolist())) == 1:
                games[words.pop()].add(game)
    found = [word for index, word in enumerate(meaning.vocabulary.words) if len(games[index]) >= GAMES or word in names]
    return [word for word in found if not PLACE_WORDS.fullmatch(word)]  # "middle" is a shade, but more often a place


@torch.no_grad()
def _strengths(meaning: AttentiveMeaning, contexts: np.ndarray) -> np.ndarray:
    """For each word, the mean divergence in bits of the belief on hearing it from the belief on hearing nothing."""
    words = meaning.vocabulary.words
    tokens = torch.from_numpy(meaning.vocabulary.encode([""] * len(SPECIALS) + words[len(SPECIALS) :]))
    total = torch.zeros(len(words), device=meaning.device)
    for objects in features(contexts, meaning.device):
        beliefs = meaning(tokens[None].to(meaning.device), objects[None])[0]  # (word, k), in logarithms
        total += (beliefs.exp() * (beliefs - beliefs[0])).sum(dim=1)
    return total.cpu().numpy() / len(contexts) / np.log(2)
