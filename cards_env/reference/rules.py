"""The rules of the reference games."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from cards_env.agents import make_batch_agent
from cards_env.errors import InputError, a_path, one_of
from cards_env.game import CHANNELS, Rules
from cards_env.kernels import MUTED, SCRAMBLED, bind, draw, kernel
from cards_env.reference import dealing
from cards_env.reference.contexts import CONDITIONS, KINDS
from cards_env.reference.corpus import Corpus, read_corpus
from cards_env.reference.dealing import CONDITION, LISTENER_ORDER, NOISE, ORDERS, POSITIONS, ROUND, SPEAKER_ORDER
from cards_env.reference.game import LISTENER, OBJECTS, SPEAKER, ReferenceGame
from cards_env.storage import Arrays, StrPath
from cards_env.streams import stream_key
from cards_env.text import decode, encode

if TYPE_CHECKING:
    from PIL.Image import Image


@kernel
def _step(
    channel: int,
    symbols: int,  # 0 on the text channel
    speech: np.ndarray,
    picked: np.ndarray,
    rounds: np.ndarray,
    speaker_turn: np.ndarray,
    message: np.ndarray,
    listener_turn: np.ndarray,
    secret: np.ndarray,
    reward: np.ndarray,
    success: np.ndarray,
    terminated: np.ndarray,
    moves: np.ndarray,
    live: np.ndarray,
) -> None:
    said = speech.reshape(len(live), -1)
    for i in range(len(live)):
        if live[i] and listener_turn[i, 0]:
            listener_turn[i, 0] = 0
            success[i] = picked[i] == secret[i]
            reward[i], terminated[i], moves[i] = success[i], True, 1
        elif live[i] and speaker_turn[i, 0]:
            speaker_turn[i, 0], listener_turn[i, 0] = 0, 1
            noise = rounds[i, NOISE]
            if channel == MUTED:
                continue
            if symbols:
                for slot in range(said.shape[1]):
                    symbol = draw(noise, slot, symbols) if channel == SCRAMBLED else np.int64(said[i, slot])
                    message[i, slot * symbols + symbol] = 1
            elif channel == SCRAMBLED:
                for byte in range(3 + draw(noise, 0, 10)):
                    message[i, byte] = 97 + draw(noise, 1 + byte, 26)  # a made-up word
            else:
                for byte in range(said.shape[1]):
                    message[i, byte] = said[i, byte]


class ReferenceRules(Rules):
    kind: str
    game: ReferenceGame

    def __init__(
        self,
        name: str,
        num_envs: int,
        channel: str,
        *,
        condition: str | None = None,
        corpus: StrPath | Corpus | None = None,
        split: str | None = None,
        symbols: int | None = None,
        message_length: int | None = None,
    ) -> None:
        super().__init__(ReferenceGame(name, self.kind, symbols, message_length), num_envs, channel)
        one_of("condition", condition, [*CONDITIONS, None])
        self.condition = -1 if condition is None else CONDITIONS.index(condition)
        self.rounds = np.zeros((num_envs, 5), np.int64)
        for seen in self.observations.values():
            seen["objects"][:, 2::3] = dealing.LIGHTNESS * dealing.SCALE[2]
        self.corpus = None if corpus is None else self._select(corpus, split)
        self._key, self._round_order = -1, np.zeros(0, np.int64)
        if self.corpus is not None:
            self.num_deals = len(self.corpus)
            shift = (np.arange(OBJECTS) + self.corpus.target[:, None]) % OBJECTS  # the orders count from the target
            played = self.corpus.objects[np.arange(self.num_deals)[:, None], shift, : self.game.cells]
            self._played = played * dealing.SCALE
        elif split is not None:
            raise InputError("split chooses among the rounds of a corpus, so it needs corpus=PATH.")
        if not symbols:
            self.actions[SPEAKER] = self.actions[SPEAKER].astype(np.uint8)

    @cached_property
    def _kernels(self) -> tuple[Callable[..., None], Callable[..., None]]:
        """The deal and the step. They wait for their first use, so that describing a game needs no pool."""
        speaker, listener = self.observations[SPEAKER], self.observations[LISTENER]
        shared = (
            self.rounds, speaker["my_turn"], listener["message"], listener["my_turn"],
            self.secret, self.reward, self.success, self.terminated, self.moves,
        )  # fmt: skip
        pool = dealing.packed_pool(self.kind) if self.corpus is None else np.zeros((0, 0), np.int64)
        source = pool, self.condition, np.zeros((self.num_envs, self.game.cells), np.int64)
        shown, indices = (speaker["objects"], listener["objects"], speaker["target"]), np.zeros(1, np.int64)
        deal = bind(dealing.deal, (*source, *shown, *shared), (indices, 0, indices))
        talk = CHANNELS.index(self.channel), self.game.symbols or 0, *self.actions.values()
        return deal, bind(_step, (*talk, *shared), (self.success,))

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_kernels"}

    def _select(self, source: StrPath | Corpus, split: str | None) -> Corpus:
        whole = source if isinstance(source, Corpus) else read_corpus(a_path("corpus", source))
        corpus = whole.select(split, self.kind)
        if self.condition >= 0:
            corpus = corpus[corpus.condition == self.condition]
        if not len(corpus):
            raise InputError(f"{source} has no {self.kind} rounds in this split and condition (split={split!r}).")
        return corpus

    def deal(self, games: np.ndarray, key: int, numbers: np.ndarray) -> None:
        self._kernels[0](np.ascontiguousarray(games, np.int64), key, np.ascontiguousarray(numbers, np.int64))
        if self.corpus is None:
            return
        if key != self._key:
            self._key, self._round_order = key, np.random.default_rng(key).permutation(len(self.corpus))
        played = self.rounds[games, ROUND] = self._round_order[numbers[games] % len(self.corpus)]
        for seen, order in zip(self.observations.values(), (SPEAKER_ORDER, LISTENER_ORDER), strict=True):
            shown = self._played[played[:, None], ORDERS[self.rounds[games, order]]]
            seen["objects"][games] = shown.reshape(len(games), seen["objects"].shape[1])

    def step(self, live: np.ndarray) -> None:
        self._kernels[1](np.ascontiguousarray(live, np.bool_))

    def say(self, seat: str, index: int, text: str) -> None:
        if seat != SPEAKER or self.game.symbols:
            super().say(seat, index, text)
        self.actions[SPEAKER][index] = encode(text)

    def spoken(self) -> Arrays:
        said = self.actions[SPEAKER].reshape(self.num_envs, -1)
        return {SPEAKER: (said + 1 if self.game.symbols else said) * self.observations[LISTENER]["my_turn"]}

    def overhear(self, seat: str, messages: np.ndarray) -> None:
        listener = self.observations[LISTENER]
        if self.game.symbols:
            messages = (messages[:, :, None] == 1 + np.arange(self.game.symbols)).reshape(self.num_envs, -1)
        np.copyto(listener["message"], messages, where=listener["my_turn"].astype(bool))

    def words(self, seat: str, messages: np.ndarray) -> list[str]:
        return super().words(seat, messages) if self.game.symbols else decode(messages)

    def literal(self, seat: str, games: np.ndarray, messages: np.ndarray) -> np.ndarray | None:
        """English has no table of meanings, so our best literal listener is asked."""
        if self.game.symbols:
            return None
        listener: Any = make_batch_agent("attentive", self.game, LISTENER)
        everyone = np.ones(len(games), bool)
        objects = self.observations[LISTENER]["objects"][games]
        listener.reset_batch(everyone, np.random.default_rng(0))
        listener.act_batch({"objects": objects, "message": messages, "my_turn": everyone[:, None]}, everyone)
        return listener.beliefs

    def default_partner(self, seat: str) -> str:
        if self.game.symbols:
            return "random"
        return "human" if seat == SPEAKER and self.corpus is not None else "attentive"

    def recorded_actions(self, seat: str) -> np.ndarray:
        if self.corpus is None:
            raise InputError("human replays a corpus, so it needs corpus=PATH. `cards-bench data fetch` gets one.")
        played = self.rounds[:, ROUND]
        if seat == SPEAKER:
            return encode([self.corpus.texts[index] for index in played])
        clicked = (self.corpus.clicked[played] - self.corpus.target[played]) % OBJECTS
        return POSITIONS[self.rounds[:, LISTENER_ORDER], clicked]

    def labels(self) -> Arrays:
        if self.corpus is None:
            return {"condition": np.array(CONDITIONS)[self.rounds[:, CONDITION]]}
        played = self.rounds[:, ROUND]
        return {
            "condition": np.array(CONDITIONS)[self.corpus.condition[played]],
            "source": self.corpus.game_ids[played],
        }

    def draw_text(self, index: int) -> str:
        from cards_env.reference import picture

        return picture.draw_text(picture.Scene.of(self, index))

    def draw_picture(self, index: int, beliefs: Arrays | None = None) -> "Image":
        from cards_env.reference import picture

        return picture.draw_picture(picture.Scene.of(self, index))


class ColorRules(ReferenceRules):
    """Three colours, one target."""

    kind = "color"


class GridRules(ReferenceRules):
    """Three 3×3 colour grids, one target."""

    kind = "grid"


def sample_contexts(kind: str, n: int, seed: int, condition: str | None = None) -> tuple[np.ndarray, np.ndarray]:
    """`n` generated contexts as the game deals them, in HSL integers, and the index of each one's target."""
    one_of("kind", kind, KINDS)
    rules = (ColorRules if kind == "color" else GridRules)(kind, n, "open", condition=condition)
    rules.deal(np.arange(n), stream_key(seed, "deal"), np.arange(n))
    return rules.game.contexts(rules.observations[LISTENER]), rules.secret.astype(np.int64)
