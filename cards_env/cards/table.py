"""The rules that both Cards games share: the deal, talk, and the win."""

from abc import abstractmethod
from typing import TYPE_CHECKING

import numpy as np

from cards_env.cards.game import MOST_COUNTED, SEATS, WIN, CardsGame
from cards_env.errors import InputError
from cards_env.game import CHANNELS, Rules
from cards_env.kernels import MUTED, SCRAMBLED, at, draw, fork, inlined, kernel
from cards_env.storage import Arrays
from cards_env.text import decode, encode

if TYPE_CHECKING:
    from PIL.Image import Image

# What the rules keep about each player. A place is a region or a square. Messages count from 1, and 0 is silence.
PLACE, FOUND, SAID, HEARD = range(4)
CARD, NOISE = 2, 3  # counters of a deal's draws, after the two players'
FREE_TEXT = -1  # stored in place of an action: the player speaks, and stays where it is


@kernel
def _deal_places(
    games: np.ndarray,
    key: int,
    numbers: np.ndarray,
    place_of: np.ndarray,  # for each square
    region_of: np.ndarray,
    players: np.ndarray,
    card: np.ndarray,
    noise: np.ndarray,
    secret: np.ndarray,
    reward: np.ndarray,
    success: np.ndarray,
    terminated: np.ndarray,
    truncated: np.ndarray,
    moves: np.ndarray,
) -> None:
    for i in games:
        deal = fork(key, numbers[i])
        for seat in range(2):
            players[seat, i, PLACE] = place_of[draw(deal, seat, len(place_of))]
            players[seat, i, FOUND] = players[seat, i, SAID] = players[seat, i, HEARD] = 0
        square = draw(deal, CARD, len(place_of))
        card[i], secret[i], noise[i] = place_of[square], region_of[square], fork(deal, NOISE)
        reward[i], success[i], terminated[i], truncated[i], moves[i] = 0, False, False, False, 0


@inlined
def _hear(i: int, message: int, last: int, seen: np.ndarray, count: int) -> None:
    """An observation ends with three fields of `count` entries: just heard, heard, said. Silence changes no count."""
    just_heard, spoke = seen.shape[1] - 3 * count, message > 0
    seen[at(i), at(just_heard + max(last - 1, 0))] = 0
    slot = just_heard + max(message - 1, 0)
    seen[at(i), at(slot)] = spoke
    seen[at(i), at(slot + count)] = min(seen[at(i), at(slot + count)] + spoke, MOST_COUNTED)


@kernel
def _overhear(messages: np.ndarray, hearer: np.ndarray, seen: np.ndarray, count: int) -> None:
    for i in range(len(messages)):
        _hear(i, messages[i], hearer[i, HEARD], seen, count)
        hearer[i, HEARD] = messages[i]


@kernel
def _speak_english(
    live: np.ndarray,
    seat: int,
    actions: np.ndarray,
    speaker: np.ndarray,
    typed: np.ndarray,  # (games, bytes), as are `said` and `heard`
    said: np.ndarray,
    heard: np.ndarray,
    sentences: np.ndarray,  # the ways to say each message, one message after another
    starts: np.ndarray,  # (messages + 1,)
    channel: int,
    noise: np.ndarray,
    moves: np.ndarray,
) -> None:
    for i in range(len(live)):
        if live[i]:
            counter = 4 * moves[i] + seat
            if actions[i] == FREE_TEXT:
                _write(said[i], typed[i], True)
            else:
                _write(said[i], _sentence(sentences, starts, speaker[i, SAID] - 1, noise[i], counter), speaker[i, SAID])
            if channel == SCRAMBLED:
                message = draw(noise[i], counter, len(starts) - 1)
                _write(heard[i], _sentence(sentences, starts, message, noise[i], counter), said[i, 0])
            else:
                _write(heard[i], said[i], said[i, 0] and channel != MUTED)


@inlined
def _sentence(sentences: np.ndarray, starts: np.ndarray, message: int, noise: int, counter: int) -> np.ndarray:
    message = max(message, 0)
    return sentences[starts[message] + draw(noise, counter + 2, starts[message + 1] - starts[message])]


@inlined
def _write(text: np.ndarray, source: np.ndarray, speaks: int) -> None:
    """Copies a text, or clears it for silence."""
    if speaks:
        for byte in range(len(text)):
            text[byte] = source[byte]
    elif text[0]:
        for byte in range(len(text)):
            text[byte] = 0


@kernel
def _talk_and_judge(
    live: np.ndarray,
    actions_0: np.ndarray,
    actions_1: np.ndarray,
    seen_0: np.ndarray,
    seen_1: np.ndarray,
    players: np.ndarray,
    card: np.ndarray,
    noise: np.ndarray,
    search: int,
    count: int,
    channel: int,
    move_reward: float,
    max_cycles: int,
    reward: np.ndarray,
    success: np.ndarray,
    terminated: np.ndarray,
    truncated: np.ndarray,
    moves: np.ndarray,
) -> None:
    for seat, actions, own, partners in ((0, actions_0, seen_0, seen_1), (1, actions_1, seen_1, seen_0)):
        speaker, hearer = players[seat], players[1 - seat]
        for i in range(len(live)):
            if live[i]:
                message = speaker[i, SAID] = max(actions[i] - search, 0)
                slot = at(own.shape[1] - count + max(message - 1, 0))
                own[i, slot] = min(own[i, slot] + (message > 0), MOST_COUNTED)
                if channel == SCRAMBLED and message:
                    message = 1 + draw(noise[i], 4 * moves[i] + seat, count)
                message *= channel != MUTED
                _hear(i, message, hearer[i, HEARD], partners, count)
                hearer[i, HEARD] = message
    for i in range(len(live)):
        if live[i]:
            together = (players[0, i, PLACE] == card[i]) & (players[1, i, PLACE] == card[i])
            won = together & (players[0, i, FOUND] > 0) & (players[1, i, FOUND] > 0)
            moves[i] += 1
            reward[i] = WIN if won else move_reward
            success[i] = terminated[i] = won
            truncated[i] = (moves[i] >= max_cycles) & ~won


class Table(Rules):
    game: CardsGame

    def __init__(self, game: CardsGame, num_envs: int, channel: str) -> None:
        super().__init__(game, num_envs, channel)
        self.players = np.zeros((2, num_envs, 4), np.int32)
        self.card = np.zeros(num_envs, np.int32)
        self.noise = np.zeros(num_envs, np.int64)
        self._movers = np.zeros(num_envs, np.int64)  # scratch for the kernels that move players
        # English is carried by `_speak_english`, so `_talk_and_judge` delivers nothing.
        self._channel = MUTED if game.english else CHANNELS.index(channel)
        if game.english:
            groups = [game.world.sentences(message) for message in game.messages]
            self._sentences = encode([text for group in groups for text in group])
            self._sentence_starts = np.cumsum([0, *map(len, groups)])
            self._said = {seat: np.zeros_like(self.observations[seat]["message"]) for seat in SEATS}
            self._typed = {seat: np.zeros_like(said) for seat, said in self._said.items()}

    def _deal_places(self, games: np.ndarray, key: int, numbers: np.ndarray, place_of: np.ndarray) -> None:
        _deal_places(
            games, key, numbers, place_of, self.game.world.region_of, self.players, self.card, self.noise,
            self.secret, self.reward, self.success, self.terminated, self.truncated, self.moves,
        )  # fmt: skip
        if self.game.english:
            for seat in SEATS:
                self._said[seat][games] = self.observations[seat]["message"][games] = 0

    def step(self, live: np.ndarray) -> None:
        game, (actions_0, actions_1), (one, other) = self.game, self.actions.values(), self.observations.values()
        self._move(live, actions_0, actions_1, one, other)
        _talk_and_judge(
            live, actions_0, actions_1, one["observation"], other["observation"], self.players, self.card, self.noise,
            game.search, len(game.messages), self._channel, game.move_reward, self.max_cycles,
            self.reward, self.success, self.terminated, self.truncated, self.moves,
        )  # fmt: skip
        for number, seat in enumerate(SEATS if game.english else ()):
            _speak_english(
                live, number, self.actions[seat], self.players[number],
                self._typed[seat], self._said[seat], (other, one)[number]["message"],
                self._sentences, self._sentence_starts, CHANNELS.index(self.channel), self.noise, self.moves,
            )  # fmt: skip

    @abstractmethod
    def _move(self, live: np.ndarray, actions_0: np.ndarray, actions_1: np.ndarray, one: Arrays, other: Arrays) -> None:
        """Plays the actions that are not talk, and brings each player's observation up to date with them."""

    def say(self, seat: str, index: int, text: str) -> None:
        if not self.game.english:
            raise InputError(f"{seat} can send text in {self.game.name} only with english=True.")
        self.actions[seat][index] = FREE_TEXT
        self._typed[seat][index] = encode(text)

    def spoken(self) -> Arrays:
        if self.game.english:
            return {seat: said.copy() for seat, said in self._said.items()}
        return {seat: self.players[number, :, SAID, None].copy() for number, seat in enumerate(SEATS)}

    def overhear(self, seat: str, messages: np.ndarray) -> None:
        hearer = 1 - SEATS.index(seat)
        seen = self.observations[SEATS[hearer]]
        if self.game.english:
            seen["message"][...] = messages
        else:
            _overhear(
                messages[:, 0].astype(np.int64), self.players[hearer], seen["observation"], len(self.game.messages)
            )

    def words(self, seat: str, messages: np.ndarray) -> list[str]:
        if self.game.english:
            return decode(messages)
        return np.array([message.words for message in self.game.messages], object)[messages[:, 0] - 1].tolist()

    def literal(self, seat: str, games: np.ndarray, messages: np.ndarray) -> np.ndarray:
        if not self.game.english:
            return self.game.likelihood[messages[:, 0] - 1]
        texts = decode(messages)
        evidence = {text: self.game.evidence_of(self.game.understand(text)) for text in set(texts)}
        return np.array([evidence[text] for text in texts])

    def default_partner(self, seat: str) -> str:
        return "dialogbot"

    def draw_text(self, index: int) -> str:
        from cards_env.cards import picture

        return picture.draw_text(picture.Scene.of(self, index))

    def draw_picture(self, index: int, beliefs: Arrays | None = None) -> "Image":
        from cards_env.cards import picture

        return picture.draw_picture(picture.Scene.of(self, index), beliefs or {})
