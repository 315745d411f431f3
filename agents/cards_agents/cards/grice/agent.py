"""GriceBot. It follows its share of the search, reports the card once, and goes where its partner's report points."""

from dataclasses import dataclass

import numpy as np

from cards_agents.cards.grice.hearing import Hearing
from cards_agents.cards.grice.listeners import SimulatedListeners, silent_searches
from cards_agents.cards.grice.preparation import found_on, grice_recipe
from cards_agents.cards.grice.routes import Timelines, next_hops, replan
from cards_agents.cards.grice.wording import LONGEST, SILENCE
from cards_agents.cards.models import listener_policy
from cards_agents.cards.recipes import load
from cards_agents.cards.searcher import Searcher
from cards_agents.pomdp.arithmetic import matmul
from cards_env import Game
from cards_env.files.storage import Arrays


@dataclass(frozen=True)
class Settings:
    """An ablation turns off one of the first three."""

    shared_search: bool = True  # without it, each searches as ListenerBot does
    speech: bool = True
    implicature: bool = True  # without it, words are taken literally and silence means nothing
    leeway: float | None = None  # a pair's moves over the telepathic bound; more suits ListenerBot better


DEFAULTS = Settings()


class GriceBot(Searcher):
    """Cards: shares the search, and reads meaning into silence and word choice."""

    most_regions = 36

    def __init__(self, game: Game, seat: str, *, settings: Settings = DEFAULTS) -> None:
        super().__init__(game, seat)
        task, regions, self.settings = self.task, self.task.regions, settings
        self.policy = listener_policy(task)
        self.listener_lines = silent_searches(task, self.policy)
        plan = load(grice_recipe(task, settings.shared_search, settings.leeway))
        mine = game.seats.index(seat)
        self.openings, self.report = plan["routes"][mine], plan["reports"][mine]
        self.gricebot_lines = Timelines(plan["searches"], plan["places"]).by_seat()[1 - mine]
        timings = [found_on(task, lines) for lines in (self.gricebot_lines, self.listener_lines)]
        if self.walker:  # in the maze a region takes any number of steps, so the time of a word says nothing
            timings = [np.full((regions, 1), 1 / regions)] * 2
        self.hearing = Hearing(task.likelihood, plan["reports"][1 - mine], *timings)
        self.hop = next_hops(task.world, task.prior)
        self.said = np.zeros(0, np.int64)

    def reset_batch(self, fresh: np.ndarray, rng: np.random.Generator) -> None:
        super().reset_batch(fresh, rng)
        self.hearing.reset(fresh)
        if len(fresh) != len(self.said):
            self.said, self.routes = np.zeros(len(fresh), np.int64), np.zeros((len(fresh), self.task.regions), np.int64)
            self.listeners = SimulatedListeners(self.task, self.policy, self.listener_lines, len(fresh))
        self.said[fresh], self.routes[fresh] = 0, -1  # `said` counts the moves since it found the card

    def listen(self, live: np.ndarray, spoke: np.ndarray, messages: np.ndarray, evidence: np.ndarray) -> None:
        self.hearing.hear(live, spoke, messages, evidence)

    def plan(self, observations: Arrays, live: np.ndarray) -> np.ndarray:
        task = self.task
        evidence = self.hearing.likelihood if self.settings.implicature else self.evidence
        self.beliefs[live] = self.beliefs_given(observations, evidence)[live]
        here, found = task.field(observations, "region").argmax(1), task.field(observations, "found").any(1)
        actions = np.full(len(live), task.search)
        seekers, finders = (live & ~found).nonzero()[0], (live & found).nonzero()[0]
        actions[seekers] = self._seek(seekers, here)
        if self.settings.speech and len(finders):
            actions[finders] = task.first_message + self._speak(finders, here[finders])  # silence is `search`
        return actions

    def _seek(self, games: np.ndarray, here: np.ndarray) -> np.ndarray:
        """Its own route until it hears something, and from then on the quickest way through what it believes."""
        hops, routes = self.task.world.hops, self.routes
        new = games[routes[games, 0] < 0]
        routes[new] = self.openings[here[new]]
        told = (self.hearing.since[games] > 0) | (self.denied[games] < 1).any(1)
        replan(games[told], routes, here, self.beliefs, hops, np.zeros(self.task.regions, np.int64))
        here, beliefs = here[games], self.beliefs[games]
        goals = routes[games, (np.take_along_axis(beliefs, routes[games], 1) > 0).argmax(1)]
        on_the_way = self.task.world.adjacent[here] & (hops[goals] < hops[goals, here][:, None])
        nearest = np.where(on_the_way, matmul(beliefs, hops), np.inf).argmin(1)
        return np.where(goals == here, self.task.search, np.where(told, nearest, self.hop[here, goals]))

    def _speak(self, games: np.ndarray, cards: np.ndarray) -> np.ndarray:
        """The report, and then nothing more until another GriceBot would have arrived."""
        said, listeners = self.said[games], self.listeners
        self.said[games] += 1
        words = np.where(said < LONGEST, self.report[cards, np.minimum(said, LONGEST - 1)], SILENCE)
        if self.walker:
            return words
        moves = self.hearing.moves[games]
        listeners.begin(games[said == 0], moves[said == 0], cards[said == 0])
        listeners.move(games, cards)
        lines = self.gricebot_lines
        told_on = np.minimum(moves - said + 1, lines.places.shape[1] - 1)
        arrivals = told_on[:, None] + 1 + self.task.world.hops[lines.places.T[told_on], cards[:, None]]
        on_its_way = (np.minimum(arrivals, lines.searches.T[cards]) > moves[:, None] + 1).any(1)
        advises = (words == SILENCE) & (said > 0) & ~(on_its_way & self.hearing.may_be_gricebot(games, cards))
        words[advises] = listeners.best_words(games[advises], cards[advises])
        listeners.hear(games, words)
        return words
