"""GriceBot. It follows its share of the search, reports the card once, and goes where its partner's report points."""

from dataclasses import dataclass

import numpy as np

from cards_agents.cards.bound import telepathic_moves
from cards_agents.cards.grice.hearing import Hearing
from cards_agents.cards.grice.pupils import Pupils, moves_with_pupil, silent_searches
from cards_agents.cards.grice.routes import Aims, Timelines, next_hops, plan_routes, replan
from cards_agents.cards.grice.wording import LONGEST, SILENCE, choose_reports
from cards_agents.cards.models import listener_policy
from cards_agents.cards.searcher import Searcher, prepared
from cards_env import Game
from cards_env.cards.language.formula import PAPER_MESSAGES
from cards_env.files.storage import Arrays

REVISION = 2
LEEWAY = {"paper": 1.275, "full": 1.18}  # by vocabulary


@dataclass(frozen=True)
class Settings:
    """An ablation turns off one of the first three."""

    shared_search: bool = True  # without it, each searches as ListenerBot does
    speech: bool = True
    implicature: bool = True  # without it, words are taken literally and silence means nothing
    leeway: float | None = None  # the moves that a pair may take, over the telepathic bound, to suit strangers better


DEFAULTS = Settings()


class GriceBot(Searcher):
    """Cards: shares the search, and reads meaning into silence and word choice."""

    most_regions = 36

    def __init__(self, game: Game, seat: str, *, settings: Settings = DEFAULTS) -> None:
        super().__init__(game, seat)
        task, regions, self.settings = self.task, self.task.regions, settings
        self.leeway = settings.leeway or LEEWAY["paper" if task.messages == PAPER_MESSAGES else "full"]
        self.policy = listener_policy(task)
        self.stranger = silent_searches(task, self.policy)
        recipe = (REVISION, self.leeway, settings.shared_search, *self.stranger)
        plan = prepared("gricebot", task, recipe, self._prepare)
        mine = game.seats.index(seat)
        self.openings, self.report = plan["routes"][mine], plan["reports"][mine]
        self.fellow = Timelines(*(plan[name].reshape(2, regions, -1)[1 - mine] for name in Timelines._fields))
        timings = [self._found_on(lines.searches) for lines in (self.fellow, self.stranger)]
        if self.walker:  # in the maze a region takes any number of steps, so the time of a word says nothing
            timings = [np.full((regions, 1), 1 / regions)] * 2
        self.hearing = Hearing(task.likelihood, plan["reports"][1 - mine], *timings)
        self.hop = next_hops(task.world, task.prior)
        self.said = np.zeros(0, np.int64)

    def _prepare(self) -> Arrays:
        if self.settings.shared_search:
            with_stranger, prior = moves_with_pupil(self.task, self.policy, self.stranger), self.task.prior
            as_listener = prior @ with_stranger[np.arange(len(prior)), self.stranger.searches] @ prior
            aims = Aims(self.leeway * (telepathic_moves(self.task) or np.inf), as_listener)
            routes, lines = plan_routes(self.task.world, with_stranger, aims)
        else:
            lines = Timelines(*(np.vstack([each, each]) for each in self.stranger))
            routes = lines.searches.argsort(1, kind="stable").reshape(2, self.task.regions, -1)
        reports, searches = [], np.split(lines.searches, 2)
        for own, other in (searches, searches[::-1]):
            first = 1 - self._found_on(other).cumsum(1)  # a report is of use only if the other has not found the card
            reports.append(choose_reports(self.task, self.task.prior[:, None] * self._found_on(own) * first.clip(1e-3)))
        return {"routes": routes, "reports": np.array(reports), **lines._asdict()}

    def _found_on(self, searches: np.ndarray) -> np.ndarray:
        """(regions, moves): the chance that a searcher of unknown start searches each region on each move."""
        return np.tensordot(self.task.prior, searches[..., None] == np.arange(self.stranger.places.shape[1]), 1)

    def reset_batch(self, fresh: np.ndarray, rng: np.random.Generator) -> None:
        super().reset_batch(fresh, rng)
        self.hearing.reset(fresh)
        if len(fresh) != len(self.said):
            self.said, self.routes = np.zeros(len(fresh), np.int64), np.zeros((len(fresh), self.task.regions), np.int64)
            self.pupils = Pupils(self.task, self.policy, self.stranger, len(fresh))
        self.said[fresh], self.routes[fresh] = 0, -1  # `said` counts the moves since it found the card

    def listen(self, live: np.ndarray, spoke: np.ndarray, messages: np.ndarray, evidence: np.ndarray) -> None:
        self.hearing.hear(live, spoke, messages, evidence)

    def plan(self, observations: Arrays, live: np.ndarray) -> np.ndarray:
        task = self.task
        evidence = np.log(self.hearing.likelihood) if self.settings.implicature else self.log_evidence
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
        told = self.hearing.since[games] > 0
        replan(games[told], routes, here, self.beliefs, hops, np.zeros(self.task.regions, np.int64))
        here, beliefs = here[games], self.beliefs[games]
        goals = routes[games, (np.take_along_axis(beliefs, routes[games], 1) > 0).argmax(1)]
        on_the_way = self.task.world.adjacent[here] & (hops[goals] < hops[goals, here][:, None])
        nearest = np.where(on_the_way, beliefs @ hops, np.inf).argmin(1)
        return np.where(goals == here, self.task.search, np.where(told, nearest, self.hop[here, goals]))

    def _speak(self, games: np.ndarray, cards: np.ndarray) -> np.ndarray:
        """The report, and then nothing more until any fellow would have arrived."""
        said, pupils = self.said[games], self.pupils
        self.said[games] += 1
        words = np.where(said < LONGEST, self.report[cards, np.minimum(said, LONGEST - 1)], SILENCE)
        if self.walker:
            return words
        moves = self.hearing.moves[games]
        pupils.begin(games[said == 0], moves[said == 0], cards[said == 0])
        pupils.move(games, cards)
        told_on = np.minimum(moves - said + 1, self.fellow.places.shape[1] - 1)
        arrivals = told_on[:, None] + 1 + self.task.world.hops[self.fellow.places.T[told_on], cards[:, None]]
        on_its_way = (np.minimum(arrivals, self.fellow.searches.T[cards]) > moves[:, None] + 1).any(1)
        advises = (words == SILENCE) & (said > 0) & ~(on_its_way & self.hearing.may_be_fellow(games, cards))
        words[advises] = pupils.best_words(games[advises], cards[advises])
        pupils.hear(games, words)
        return words
