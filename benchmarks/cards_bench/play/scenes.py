"""What the page is sent. During a game, that comes from the seat's own observations and moves alone."""

from typing import Any

from cards_env import Game, InputError, Rules, text_view
from cards_env.cards import CardsGame, MazeGame
from cards_env.cards.formula import Formula
from cards_env.drawing import data_url
from cards_env.reference import ReferenceGame
from cards_env.reference.dealing import ORDERS, POSITIONS
from cards_env.reference.game import LISTENER, SPEAKER
from cards_env.reference.rules import ReferenceRules
from cards_env.reference.text_view import ReferenceTextView
from cards_env.storage import Arrays

Json = dict[str, Any]


class Scene:
    """Any game, through its text view. A scene lasts for one episode."""

    kind = "plain"

    def __init__(self, game: Game, seat: str) -> None:
        self.game, self.seat, self.words = game, seat, text_view(game, seat, "picture")
        self.frames: list[Any] = []

    def see(self, observation: Arrays, action: int | str | None) -> None:
        """Takes in the seat's observation after each step, with the move that it made in that step, if any."""
        self.observation = observation

    def view(self) -> Json:
        seen, words = self.observation, self.words
        picture = words.picture(seen)
        return {
            "rules": words.rules(),
            "text": words.describe(seen),
            "picture": picture and data_url(picture),
            "moves": list(words.moves(seen).items()),
            "legal": words.legal(seen),
        }

    def action(self, given: int | str) -> Any:
        """The page's move, as the rules take it."""
        if not isinstance(given, str):
            return given
        if (action := self.words.action(given, self.observation)) is None:
            raise InputError(f"That is no move. {self.words.legal(self.observation)}")
        return action

    def film(self, rules: Rules, belief: list[float] | None) -> None:
        """Takes down the hidden state after each step, and the belief on which the partner chose that step."""
        self.frames.append(data_url(rules.draw_picture(0)))

    def replay(self) -> Json:
        return {"frames": self.frames}


class CardsScene(Scene):
    kind = "cards"
    game: CardsGame

    def __init__(self, game: CardsGame, seat: str) -> None:
        super().__init__(game, seat)
        self.is_maze = isinstance(game, MazeGame)
        self.square_of = game.square_of  # for each place
        if self.is_maze:
            self.links = [row[row >= 0].tolist() for row in game.world.board.neighbours]
        else:  # from each square, the places that are one move away
            self.links = [self.square_of[row].tolist() for row in game.world.adjacent[game.world.region_of]]
        self.visited: set[int] = set()
        self.card: int | None = None
        self.chat: list[Json] = []
        self.has_told = False  # a place, since finding the card
        self.moves = -1
        if game.english:
            game.understand("")  # trains the parser now, and not while the person waits for a first answer

    def see(self, observation: Arrays, action: int | str | None) -> None:
        game, self.observation, self.moves = self.game, observation, self.moves + 1
        found = game.field(observation, "found")
        if self.is_maze:
            self.here = int(game.world.board.number[tuple(game.field(observation, "square"))])
            self.visited.add(self.here)
            self.card = self.here if found[1] else self.card
        else:
            self.here = int(self.square_of[game.field(observation, "region").argmax()])
            self.visited = set(game.field(observation, "searched")[game.world.region_of].nonzero()[0].tolist())
            self.card = int(self.square_of[found.argmax()]) if found.any() else None
        if isinstance(action, str):
            self._add_line(action, game.understand(action), mine=True)
        elif action is not None and action >= game.first_message:
            message = game.messages[action - game.first_message]
            self._add_line(message.words, message, mine=True)
        if heard := self.words.news(observation):
            meaning = game.understand(heard) if game.english else next(m for m in game.messages if m.words == heard)
            self._add_line(heard, meaning, mine=False)

    def _add_line(self, text: str, meaning: Formula | None, mine: bool) -> None:
        """`where` is what the words alone would make a literal listener believe."""
        self.has_told |= mine and meaning is not None and self.card is not None
        belief = self.game.prior * self.game.evidence_of(meaning)
        line = {"mine": mine, "move": self.moves, "text": text, "meaning": meaning and meaning.words}
        self.chat.append(line | {"where": meaning and (belief / belief.sum()).round(4).tolist()})

    def view(self) -> Json:
        game, board = self.game, self.game.world.board
        steps = board.neighbours[self.here] if self.is_maze else self.square_of
        return {
            "maze": self.is_maze,
            "shape": board.is_open.shape,
            "squares": board.squares.tolist(),
            "regions": game.world.region_of.tolist(),
            "links": self.links,
            "here": self.here,
            "visited": sorted(self.visited),
            "card": self.card,
            "told": self.has_told,
            "steps": [[int(a), int(steps[a])] for a in self.observation["action_mask"][: game.search].nonzero()[0]],
            "wait": game.search,
            "messages": [[message.words, game.first_message + n] for n, message in enumerate(game.messages)],
            "english": game.english,
            "chat": self.chat,
            "moves": self.moves,
            "limit": game.max_cycles,
        }

    def action(self, given: int | str) -> Any:
        return given

    def film(self, rules: Any, belief: list[float] | None) -> None:
        mine = self.game.seats.index(self.seat)
        me, partner = (rules.scene(0).players[number] for number in (mine, 1 - mine))
        if self.frames:
            self.frames[-1]["belief"] = belief
        self.frames.append({"me": me, "partner": partner, "belief": belief})
        self.hidden_card = rules.scene(0).card

    def replay(self) -> Json:
        return {"frames": self.frames, "card": self.hidden_card}


class ReferenceScene(Scene):
    kind = "reference"
    game: ReferenceGame
    words: ReferenceTextView

    def view(self) -> Json:
        seen, speaks = self.observation, self.seat == SPEAKER
        own = {"target": int(self.game.targets(seen))} if speaks else {"heard": self.game.heard(seen)}
        return {"speaks": speaks, "noun": self.words.noun, "objects": self.game.rgb(seen).tolist()} | own

    def film(self, rules: Any, belief: list[float] | None) -> None:
        assert isinstance(rules, ReferenceRules)
        theirs = rules.state.listener_order[0]
        mine = rules.state.speaker_order[0] if self.seat == SPEAKER else theirs
        to_listener = POSITIONS[theirs, ORDERS[mine]].tolist()  # the listener's position for each of this seat's
        self.ending = {
            "target": to_listener.index(rules.secret[0]),
            "picked": to_listener.index(rules.actions[LISTENER][0]),
            "said": rules.words(SPEAKER, rules.actions[SPEAKER])[0],
            "belief": belief and [belief[position] for position in to_listener],
        }

    def replay(self) -> Json:
        return self.ending


def scene_for(game: Game, seat: str) -> Scene:
    if isinstance(game, CardsGame):
        return CardsScene(game, seat)
    return (ReferenceScene if isinstance(game, ReferenceGame) and not game.symbols else Scene)(game, seat)
