"""Whose turn it is, in each game of a batch."""

import numpy as np

from cards_env.core.game import Rules
from cards_env.files.storage import Arrays


class Turns:
    """For rules that say it themselves, through `to_move`."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.everyone = np.ones(rules.num_envs, bool)  # as `live`, this very array is the quickest

    def movers(self, live: np.ndarray) -> Arrays:
        """Each seat that has a turn in some of the `live` games, with those games as booleans."""
        masks = {seat: live & self._to_move(seat) for seat in self.rules.game.seats}
        return {seat: mask for seat, mask in masks.items() if mask.any()}

    def _to_move(self, seat: str) -> np.ndarray:
        return np.asarray(self.rules.to_move(seat), bool)

    def advance(self, live: np.ndarray) -> None:
        """The `live` games have played a step."""

    def restart(self, games: np.ndarray) -> None:
        """The games with these indices have new deals."""

    def always_moves(self, seat: str) -> bool:
        return False


class FixedCycle(Turns):
    """The default: each game goes round `game.turns`."""

    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        self.cycle, self.count = rules.game.turns, rules.num_envs
        self.place: int | np.ndarray = 0  # in the cycle: one number while all the games agree, which is much faster
        self._movers = [dict.fromkeys(seats, self.everyone) for seats in self.cycle]

    def movers(self, live: np.ndarray) -> Arrays:
        if type(self.place) is int:
            return self._movers[self.place] if live is self.everyone else dict.fromkeys(self.cycle[self.place], live)
        return super().movers(live)

    def _to_move(self, seat: str) -> np.ndarray:
        return np.array([seat in seats for seats in self.cycle])[self.place]

    def advance(self, live: np.ndarray) -> None:
        if (length := len(self.cycle)) > 1:
            if type(self.place) is int and (live is self.everyone or np.count_nonzero(live) == self.count):
                self.place = (self.place + 1) % length
            else:
                self._set((self.place + live) % length)

    def restart(self, games: np.ndarray) -> None:
        if len(games) == self.count:
            self.place = 0
        elif type(self.place) is not int or self.place:
            places = np.full(self.count, self.place)
            places[games] = 0
            self._set(places)

    def _set(self, places: np.ndarray) -> None:
        self.place = int(places[0]) if (places == places[0]).all() else places

    def always_moves(self, seat: str) -> bool:
        return all(seat in seats for seats in self.cycle)


def turns_of(rules: Rules) -> Turns:
    return FixedCycle(rules) if type(rules).to_move is Rules.to_move else Turns(rules)
