"""The RSA listeners and speakers as players of the reference games."""

from pathlib import Path
from typing import cast

import numpy as np

from cards_agents.rsa.attentive import evidence
from cards_agents.rsa.attentive.meaning import AttentiveMeaning
from cards_agents.rsa.checkpoints import SHIPPED, is_unfinished, open_listener, open_speaker
from cards_env.agents import BatchAgent
from cards_env.core.game import Game
from cards_env.errors import CannotPlay
from cards_env.files.checkpoint import read_manifest
from cards_env.files.storage import Arrays
from cards_env.reference import ReferenceGame, encode
from cards_env.reference.game import LISTENER, SPEAKER


class _Player(BatchAgent):
    """Listens through `open_listener(name)`, and speaks through `open_speaker(name)`."""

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
            self.speaker = open_speaker(self.name, self.folder, [game.kind])
            if game.kind not in self.speaker.kinds:
                raise CannotPlay(
                    f"The speaker in {self.folder} saw too few grid rounds to learn how to point at a cell."
                )

    def reset_batch(self, fresh: np.ndarray, rng: np.random.Generator) -> None:
        super().reset_batch(fresh, rng)
        self.cut = np.zeros(len(fresh), int) if fresh.all() else np.where(fresh, 0, self.cut)

    def act_batch(self, observations: Arrays, live: np.ndarray) -> np.ndarray:
        space = self.game.action_space(self.seat)
        actions = np.zeros((len(live), *(space.shape or ())), space.dtype)
        acting = live & (observations["my_turn"][:, 0] > 0)
        seen = {key: array[acting] for key, array in observations.items()}
        if acting.any() and self.seat == LISTENER:
            texts, contexts = self.game.texts(seen), self.game.contexts(seen)
            self.beliefs = np.full((len(live), contexts.shape[1]), 1 / contexts.shape[1])
            self.beliefs[acting] = self.listener.listen(texts, contexts, self.rng)
            self.cut[acting] += self.listener.meanings[self.game.kind].vocabulary.is_cut(texts)
            actions = self.beliefs.argmax(axis=1)
        elif acting.any():
            actions[acting] = encode(self.describe(self.game.contexts(seen), self.game.targets(seen)))
        return actions

    def describe(self, contexts: np.ndarray, targets: np.ndarray) -> list[str]:
        return self.speaker.describe(contexts, targets, self.rng)


class L0(_Player):
    """McDowell and Goodman's literal listener, trained and run literally."""

    name, seats = "l0", (LISTENER,)


class L1(_Player):
    """McDowell and Goodman's pragmatic listener, which learned from what speakers left unsaid."""

    name, seats = "l1", (LISTENER,)


class S0(_Player):
    """McDowell and Goodman's literal speaker: a language model that sees only the target."""

    name, seats = "s0", (SPEAKER,)


class S1(_Player):
    """McDowell and Goodman's pragmatic speaker: chooses among s0's samples by how well they would be understood."""

    name, seats = "s1", (SPEAKER,)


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
