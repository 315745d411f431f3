"""The rules of the reference games."""

from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from cards_env.core.kernels import BOOL, INDEX, CompiledRules, at, bind, kernel, like
from cards_env.core.streams import stream_key
from cards_env.errors import InputError, a_path, one_of
from cards_env.files.storage import Arrays, StrPath
from cards_env.reference import dealing
from cards_env.reference.contexts import CONDITIONS, KINDS
from cards_env.reference.corpora.corpus import Corpus, read_corpus
from cards_env.reference.dealing import ORDERS, POSITIONS, Source, State, Turn
from cards_env.reference.game import LISTENER, OBJECTS, SPEAKER, ReferenceGame
from cards_env.reference.scene import Scene
from cards_env.text import decode, encode

if TYPE_CHECKING:
    from PIL.Image import Image


class Kernels(NamedTuple):
    deal: Callable[..., None]
    step: Callable[..., None]
    overhear: Callable[..., None]


@kernel
def _step(turn: Turn, live: np.ndarray) -> None:
    status = turn.status
    for i in range(len(live)):
        turn.spoke[i] = live[i] and turn.speakers[i, 0]
        if turn.spoke[i]:
            turn.speakers[i, 0], turn.listeners[i, 0] = 0, 1
        elif live[i] and turn.listeners[i, 0]:
            turn.listeners[i, 0] = 0
            status.success[i] = turn.picked[i] == status.secret[i]
            status.reward[i], status.terminated[i], status.moves[i] = status.success[i], True, 1


@kernel
def _step_with_symbols(turn: Turn, symbols: np.ndarray, said: np.ndarray, live: np.ndarray) -> None:
    """In `said` symbols count from 1, since 0 is silence."""
    _step(turn, live)
    for slot in range(said.size):
        said.flat[slot] = symbols.flat[slot] + 1


@kernel
def _overhear(spoke: np.ndarray, heard: np.ndarray, symbols: int, messages: np.ndarray) -> None:
    """`symbols` is 0 on the text channel. In `messages`, symbols count from 1."""
    for i in range(len(spoke)):
        if spoke[i] and symbols:
            for slot in range(messages.shape[1]):
                if messages[i, slot]:
                    heard[i, at(slot * symbols + messages[i, slot] - 1)] = 1
        elif spoke[i]:
            for byte in range(messages.shape[1]):
                heard[i, byte] = messages[i, byte]


@lru_cache(maxsize=64)
def _round_order(key: int, rounds: int) -> np.ndarray:
    return np.random.default_rng(key).permutation(rounds)


class ReferenceRules(CompiledRules):
    kind: str
    game: ReferenceGame
    kernels: Kernels

    def __init__(
        self,
        name: str,
        num_envs: int,
        *,
        condition: str | None = None,
        corpus: StrPath | Corpus | None = None,
        split: str | None = None,
        symbols: int | None = None,
        message_length: int | None = None,
    ) -> None:
        super().__init__(ReferenceGame(name, self.kind, symbols, message_length), num_envs)
        one_of("condition", condition, [*CONDITIONS, None])
        self.condition = -1 if condition is None else CONDITIONS.index(condition)
        speaker, listener = self.observations[SPEAKER], self.observations[LISTENER]
        turn = Turn(
            speaker["my_turn"], listener["my_turn"], np.zeros(num_envs, bool), self.actions[LISTENER], self.status
        )
        shown = speaker["objects"], speaker["target"], listener["objects"], listener["message"]
        self.state = State(turn, *(np.zeros(num_envs, np.int64) for _ in range(3)), *shown)
        for seen in self.observations.values():
            seen["objects"][:, 2::3] = dealing.LIGHTNESS * dealing.SCALE[2]
        self.corpus = None if corpus is None else self._select(corpus, split)
        if self.corpus is not None:
            self.num_deals = len(self.corpus)
            self.round = np.zeros(num_envs, np.int64)  # of the corpus, for each game
            shift = (np.arange(OBJECTS) + self.corpus.target[:, None]) % OBJECTS  # the orders count from the target
            played = self.corpus.objects[np.arange(self.num_deals)[:, None], shift, : self.game.cells]
            self._played = played * dealing.SCALE
        elif split is not None:
            raise InputError("split chooses among the rounds of a corpus, so it needs corpus=PATH.")
        if not symbols:
            self.actions[SPEAKER] = self.actions[SPEAKER].astype(np.uint8)
        said = np.zeros((num_envs, self.game.message_length), np.int64) if symbols else self.actions[SPEAKER]
        self._said = {SPEAKER: said}

    def bind_kernels(self) -> Kernels:
        state, said, symbols, indices = self.state, self._said[SPEAKER], self.game.symbols or 0, np.zeros(1, np.int64)
        step = (_step_with_symbols, (state.turn, self.actions[SPEAKER], said)) if symbols else (_step, (state.turn,))
        pool = dealing.packed_pool(self.kind) if self.corpus is None else np.zeros((0, 0), np.int64)
        source = Source(pool, self.condition, np.zeros((self.num_envs, self.game.cells), np.int64))
        return Kernels(
            bind(dealing.deal, (state, source), (indices, 0, indices)),
            bind(*step, (self.success,)),
            bind(_overhear, (state.turn.spoke, state.message, symbols), (said,)),
        )

    def _select(self, source: StrPath | Corpus, split: str | None) -> Corpus:
        whole = source if isinstance(source, Corpus) else read_corpus(a_path("corpus", source))
        corpus = whole.select(split, self.kind, OBJECTS)
        if self.condition >= 0:
            corpus = corpus[corpus.condition == self.condition]
        if not len(corpus):
            raise InputError(f"{source} has no {self.kind} rounds in this split and condition (split={split!r}).")
        return corpus

    def deal(self, games: np.ndarray, key: int, numbers: np.ndarray) -> None:
        self.kernels.deal(np.ascontiguousarray(games, INDEX), key, np.ascontiguousarray(numbers, INDEX))
        if self.corpus is None:
            return
        played = self.round[games] = _round_order(key, len(self.corpus))[numbers[games] % len(self.corpus)]
        orders = self.state.speaker_order, self.state.listener_order
        for seen, order in zip(self.observations.values(), orders, strict=True):
            shown = self._played[played[:, None], ORDERS[order[games]]]
            seen["objects"][games] = shown.reshape(len(games), seen["objects"].shape[1])

    def step(self, live: np.ndarray) -> None:
        self.kernels.step(np.ascontiguousarray(live, BOOL))

    def say(self, seat: str, index: int, text: str) -> None:
        if seat != SPEAKER or self.game.symbols:
            super().say(seat, index, text)
        self.actions[SPEAKER][index] = encode(text)

    def spoken(self) -> Arrays:
        return self._said

    def overhear(self, seat: str, messages: np.ndarray) -> None:
        self.kernels.overhear(like(self._said[SPEAKER], messages))

    def words(self, seat: str, messages: np.ndarray) -> list[str]:
        return super().words(seat, messages) if self.game.symbols else decode(messages)

    def default_partner(self, seat: str) -> str:
        if self.game.symbols:
            return "random"
        return "human" if seat == SPEAKER and self.corpus is not None else "attentive"

    def recorded_actions(self, seat: str) -> np.ndarray:
        if self.corpus is None:
            raise InputError("human replays a corpus, so it needs corpus=PATH. `cards-bench data fetch` gets one.")
        played = self.round
        if seat == SPEAKER:
            return encode([self.corpus.texts[index] for index in played])
        clicked = (self.corpus.clicked[played] - self.corpus.target[played]) % OBJECTS
        return POSITIONS[self.state.listener_order, clicked]

    def labels(self) -> Arrays:
        if self.corpus is None:
            return {"condition": np.array(CONDITIONS)[self.state.condition]}
        played = self.round
        return {
            "condition": np.array(CONDITIONS)[self.corpus.condition[played]],
            "source": self.corpus.game_ids[played],
        }

    def scene(self, index: int, seat: str | None = None) -> Scene:
        """One round as `seat` sees it. A spectator has the listener's order, and is shown the target too."""
        game = self.game
        seen = {key: array[index] for key, array in self.observations[seat or LISTENER].items()}
        if seat == SPEAKER:
            return Scene(game.rgb(seen), int(game.targets(seen)), None, None)
        picked = int(self.state.turn.picked[index]) if self.terminated[index] else None
        return Scene(game.rgb(seen), None if seat else int(self.secret[index]), game.heard(seen), picked)

    def draw_text(self, index: int) -> str:
        return self.scene(index).text()

    def draw_seat_text(self, index: int, seat: str) -> str:
        return self.scene(index, seat).text()

    def draw_picture(self, index: int, beliefs: Arrays | None = None) -> "Image":
        from cards_env.reference.picture import draw_picture

        return draw_picture(self.scene(index))

    def draw_seat_picture(self, index: int, seat: str) -> "Image":
        from cards_env.reference.picture import draw_picture

        return draw_picture(self.scene(index, seat))


class ColorRules(ReferenceRules):
    """Three colours, one target."""

    kind = "color"


class GridRules(ReferenceRules):
    """Three 3×3 colour grids, one target."""

    kind = "grid"


def sample_contexts(kind: str, n: int, seed: int, condition: str | None = None) -> tuple[np.ndarray, np.ndarray]:
    """`n` generated contexts as the game deals them, in HSL integers, and the index of each one's target."""
    one_of("kind", kind, KINDS)
    rules = (ColorRules if kind == "color" else GridRules)(kind, n, condition=condition)
    rules.deal(np.arange(n), stream_key(seed, "deal"), np.arange(n))
    return rules.game.contexts(rules.observations[LISTENER]), rules.secret.astype(np.int64)
