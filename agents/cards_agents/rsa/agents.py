"""The RSA listeners and speakers as players of the reference games."""

from pathlib import Path
from typing import cast

import numpy as np
import torch

from cards_agents.rsa.attentive import evidence
from cards_agents.rsa.attentive.meaning import AttentiveMeaning
from cards_agents.rsa.attentive.phrasebook import Phrasebook
from cards_agents.rsa.checkpoints import SHIPPED, is_unfinished, open_listener, open_model
from cards_agents.rsa.listener import ROUNDS_AT_ONCE, alternatives
from cards_agents.rsa.mcdowell.language_model import LanguageModel
from cards_agents.rsa.objects import features
from cards_agents.rsa.reasoning import RSA
from cards_env.agents import BatchAgent
from cards_env.core.game import Game
from cards_env.errors import CannotPlay
from cards_env.files.checkpoint import read_manifest
from cards_env.files.storage import Arrays
from cards_env.reference import ReferenceGame, encode
from cards_env.reference.game import LISTENER, SPEAKER


class _Player(BatchAgent):
    """Listens through `open_listener(name)`, and speaks through `describe`."""

    name: str
    seats: tuple[str, ...]
    game: ReferenceGame
    cut: np.ndarray  # (games,): the messages of this episode that the listener did not read to the end

    def __init__(self, game: Game, seat: str, checkpoint: Path | None = None) -> None:
        super().__init__(game, seat)
        if not isinstance(game, ReferenceGame):
            raise CannotPlay(f"{self.name} plays the reference games, not {game.name}.")
        if game.symbols is not None:
            raise CannotPlay(f"{self.name} needs the text channel. Leave out the option symbols.")
        if seat not in self.seats:
            raise CannotPlay(f"{self.name} plays {self.seats[0]}, not {seat}.")
        self.unfinished = checkpoint is not None and is_unfinished(read_manifest(checkpoint, game))
        self.folder = checkpoint or SHIPPED
        if seat == LISTENER:
            self.listener = open_listener(self.name, self.folder, [game.kind])
        else:
            self.open_speaker()

    def reset_batch(self, fresh: np.ndarray, rng: np.random.Generator) -> None:
        super().reset_batch(fresh, rng)
        self.cut = np.zeros(len(fresh), int) if fresh.all() else np.where(fresh, 0, self.cut)

    def act_batch(self, observations: Arrays, live: np.ndarray) -> np.ndarray:
        space = self.game.action_space(self.seat)
        actions = np.zeros((len(live), *(space.shape or ())), space.dtype)
        acting = live & (observations["my_turn"][:, 0] > 0)
        seen = {key: array[acting] for key, array in observations.items()}
        if acting.any() and self.seat == LISTENER:
            self.beliefs = np.full((len(live), self.game.secrets), 1 / self.game.secrets)
            texts = self.game.texts(seen)
            self.beliefs[acting] = self.listener.listen(texts, self.game.contexts(seen), self.rng)
            self.cut[acting] += self.listener.meanings[self.game.kind].vocabulary.is_cut(texts)
            actions = self.beliefs.argmax(axis=1)
        elif acting.any():
            actions[acting] = encode(self.describe(self.game.contexts(seen), self.game.targets(seen)))
        return actions

    def open_speaker(self) -> None:
        raise NotImplementedError

    def describe(self, contexts: np.ndarray, targets: np.ndarray) -> list[str]:
        raise NotImplementedError


class L0(_Player):
    """McDowell and Goodman's literal listener, trained and run literally."""

    name, seats = "l0", (LISTENER,)


class L1(_Player):
    """McDowell and Goodman's pragmatic listener, which learned from what speakers left unsaid."""

    name, seats = "l1", (LISTENER,)


class S0(_Player):
    """McDowell and Goodman's literal speaker: a language model that sees only the target."""

    name, seats = "s0", (SPEAKER,)

    def open_speaker(self) -> None:
        self.s0 = open_model(LanguageModel, self.folder, "s0", self.game.kind)

    def describe(self, contexts: np.ndarray, targets: np.ndarray) -> list[str]:
        objects = features(contexts[np.arange(len(targets)), targets][:, None])
        return self.s0.vocabulary.decode(self.s0.sample(objects, 1, self.rng)[:, 0, 0].numpy())


class S1(_Player):
    """McDowell and Goodman's pragmatic speaker: chooses among s0's samples by how well they would be understood."""

    name, seats = "s1", (SPEAKER,)

    def open_speaker(self) -> None:
        listener = open_listener("l1", self.folder, [self.game.kind])
        self.meaning, self.s0 = listener.meanings[self.game.kind], listener.s0[self.game.kind]
        self.rsa = RSA(listener.alpha)

    @torch.no_grad()
    def describe(self, contexts: np.ndarray, targets: np.ndarray) -> list[str]:
        texts, at_once = [], ROUNDS_AT_ONCE["cpu"]
        for start in range(0, len(targets), at_once):
            objects, target = features(contexts[start : start + at_once]), targets[start : start + at_once]
            candidates, rows = alternatives(self.meaning, self.s0, objects, self.rng), np.arange(len(target))
            s1 = self.rsa.speaker(self.meaning(candidates, objects)).numpy()[rows, :, target]
            chosen = (s1 + self.rng.gumbel(size=s1.shape)).argmax(axis=1)
            texts += self.meaning.vocabulary.decode(candidates.numpy()[rows, chosen])
        return texts


class Attentive(_Player):
    """Ours: a listener that ties words to cells, and a speaker that picks out the target in people's own phrases."""

    name, seats = "attentive", (SPEAKER, LISTENER)

    def evidence(self, observations: Arrays) -> np.ndarray:
        """Pr(message | target) up to a factor, (n, objects), for a batch of the listener's observations."""
        return evidence.evidence(self._meaning, self.game.texts(observations), self.game.contexts(observations))

    @property
    def version(self) -> str:
        """Changes whenever `evidence` does."""
        return evidence.version(self._meaning)

    @property
    def _meaning(self) -> AttentiveMeaning:
        if self.seat != LISTENER:
            raise AttributeError(f"attentive judges messages as {LISTENER}, not as {self.seat}.")
        return cast(AttentiveMeaning, self.listener.meanings[self.game.kind])

    def open_speaker(self) -> None:
        self.phrasebook = open_model(Phrasebook, self.folder, "phrasebook")
        if self.game.kind == "grid" and not any(self.phrasebook.frames):
            raise CannotPlay(f"The speaker in {self.folder} saw too few grid rounds to learn how to point at a cell.")

    def describe(self, contexts: np.ndarray, targets: np.ndarray) -> list[str]:
        return self.phrasebook.describe(contexts, targets, self.rng)
