"""GriceBot. It follows its share of the search, says where the card is, and goes where its partner's words point."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from cards_agents.cards.grice.advice import SILENCE, each_once
from cards_agents.cards.grice.conversation import Conversation, Own, found_it
from cards_agents.cards.grice.hearing import Hearing
from cards_agents.cards.grice.listeners import silent_searches
from cards_agents.cards.grice.partners import Kinds, gain_of_report
from cards_agents.cards.grice.preparation import KINDS, grice_recipe
from cards_agents.cards.models import listener_policy
from cards_agents.cards.recipes import load
from cards_agents.cards.routes import Timelines, first_possible, follow, next_hops, replan
from cards_agents.cards.searcher import Searcher
from cards_agents.pomdp.arithmetic import matmul
from cards_env import Game, InputError
from cards_env.files.storage import Arrays


@dataclass(frozen=True)
class Settings:
    """An ablation turns off one of the first three."""

    shared_search: bool = True  # without it, each searches as ListenerBot does
    speech: bool = True
    implicature: bool = True  # without it, words are taken literally and silence means nothing
    leeway: float | None = None  # multiplies the weight of ListenerBot in `kinds`
    kinds: Kinds = KINDS

    @property
    def expected(self) -> Kinds:
        kinds = self.kinds._replace(listener=self.kinds.listener * (1 if self.leeway is None else self.leeway))
        if not (min(kinds) >= 0 and 0 < sum(kinds) < np.inf):
            raise InputError(f"GriceBot's weights of partners must be 0 or more, and not all 0. They are {kinds}.")
        return kinds


DEFAULTS = Settings()
MOSTLY_SEARCHED = 0.25  # a region goes to the end of the route when a partner's reports leave it this little weight
SURE_GAIN = 0.2  # moves that a report must promise, since it is a guess where the partner will go
WORDS_TO_COME = 2  # for so many moves after a first word, it expects to be told more


class GriceBot(Searcher):
    """Cards: plans for a mixture of partners, and reads meaning into silence and word choice."""

    most_regions = 36

    def __init__(self, game: Game, seat: str, *, settings: Settings = DEFAULTS) -> None:
        super().__init__(game, seat)
        task, regions, self.settings = self.task, self.task.regions, settings
        plan, mine = load(grice_recipe(task, settings.shared_search, settings.expected)), game.seats.index(seat)
        self.openings, self.words = plan["routes"][mine], plan["words"]
        gricebot = Timelines(plan["searches"], plan["places"]).by_seat()[1 - mine]
        self.listener = silent_searches(task, listener_policy(task))
        finds = [lines.finds(task.prior) for lines in (gricebot, self.listener)]
        if self.walker:  # in the maze a region takes any number of steps, so the time of a word says nothing
            finds, self.words = [np.ones((regions, 1))] * 2, self.words[:, -1:]
        self.hearing = Hearing(task.likelihood, self.words, finds, settings.expected)
        if task.english:  # its first sentence gives the very place, so the words only put that in another way
            self.words = each_once(self.words[:, -1:])
        self.talk = Conversation(self.game)
        self.hop = next_hops(task.world, task.prior)
        self.said = np.zeros(0, np.int64)

    def reset_batch(self, fresh: np.ndarray, rng: np.random.Generator) -> None:
        super().reset_batch(fresh, rng)
        self.hearing.reset(fresh)
        self.talk.reset(fresh)
        if len(fresh) != len(self.said):
            self.said, self.routes = np.zeros(len(fresh), np.int64), np.zeros((len(fresh), self.task.regions), np.int64)
            self.news, self.announced = np.zeros((2, len(fresh)), bool)
        self.news[fresh] = self.announced[fresh] = False
        self.said[fresh], self.routes[fresh] = 0, -1  # `said` counts the moves since it found the card

    def listen(self, live: np.ndarray, spoke: np.ndarray, messages: np.ndarray, evidence: np.ndarray) -> None:
        self.hearing.hear(live, spoke, messages, evidence)

    def act_batch(self, observations: Arrays, live: np.ndarray) -> Any:
        if self.game.english:
            self.talk.hear(observations, live)
            if self.walker:
                self.walker.named = self.talk.named
        return super().act_batch(observations, live)

    def hear(self, observations: Arrays) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        messages, evidence, denied = super().hear(observations)
        return messages, evidence * self.talk.pointed_at() if self.game.english else evidence, denied

    def decide(self, observations: Arrays, live: np.ndarray, news: np.ndarray) -> Any:
        """After a first word, a repeat or a silence can also change its mind, and so it plans on every move."""
        self.news |= news | (live & (self.hearing.since > 0))
        texts = self._texts(observations, live) if self.game.english and self.settings.speech else {}
        moving = live.copy()
        moving[list(texts)] = False
        if texts and not self.walker:
            self._believe(observations, live & ~moving)
        actions = super().decide(observations, moving, self.news)
        self.news &= ~moving
        return [texts.get(game, action) for game, action in enumerate(actions.tolist())] if texts else actions

    def _believe(self, observations: Arrays, live: np.ndarray) -> None:
        evidence = self.hearing.likelihood if self.settings.implicature else self.evidence
        if self.game.english:
            evidence = evidence * self.talk.within_reach(self.hearing.since)
        self.beliefs[live] = self.beliefs_given(observations, evidence)[live]

    def plan(self, observations: Arrays, live: np.ndarray) -> np.ndarray:
        task = self.task
        self._believe(observations, live)
        here, found = task.field(observations, "region").argmax(1), task.field(observations, "found").any(1)
        actions = np.full(len(live), task.search)
        seekers, finders = (live & ~found).nonzero()[0], (live & found).nonzero()[0]
        actions[seekers] = self._seek(seekers, here)
        if self.settings.speech:
            actions[finders] = task.first_message + self._advise(finders, here[finders])  # silence is `search`
        return actions

    def _seek(self, games: np.ndarray, here: np.ndarray) -> np.ndarray:
        """Its own route until it is told something, and from then on the quickest way through what it believes."""
        world, routes = self.task.world, self.routes
        new = games[routes[games, 0] < 0]
        routes[new] = self.openings[here[new]]
        efforts = np.ones_like(self.beliefs)  # of searching each region, where travel to the next takes 1
        if self.walker:
            efforts = self.walker.unseen / np.sqrt(world.sizes.mean())
            beliefs = self.beliefs[games] * self.walker.unseen[games] / world.sizes
            self.beliefs[games] = beliefs / beliefs.sum(1, keepdims=True)
        told = self.hearing.since[games] > 0
        replan(games[told], routes, here, self.beliefs, efforts, world.hops, np.zeros(world.regions, np.int64))
        here, beliefs = here[games], self.beliefs[games]
        left = beliefs * (told[:, None] | (self.denied[games] > MOSTLY_SEARCHED))
        goals = first_possible(routes[games], np.where(left.any(1, keepdims=True), left, beliefs))
        on_the_way = world.adjacent[here] & (world.hops[goals] < world.hops[goals, here][:, None])
        nearest = np.where(on_the_way, matmul(beliefs, world.hops), np.inf).argmin(1)
        actions = np.where(goals == here, self.task.search, np.where(told, nearest, self.hop[here, goals]))
        if not self.walker:
            early = told & (self.hearing.since[games] <= WORDS_TO_COME)
            actions[early] = self._hedge(here[early], beliefs[early])
        return actions

    def _hedge(self, here: np.ndarray, beliefs: np.ndarray) -> np.ndarray:
        """The best move if the next word will settle where the card is (the QMDP rule)."""
        world, rows = self.task.world, np.arange(len(here))
        distances = matmul(beliefs, world.hops)
        searching = distances[rows, here] - beliefs[rows, here]
        return np.column_stack([np.where(world.adjacent[here], distances, np.inf), searching]).argmin(1)

    def _advise(self, games: np.ndarray, cards: np.ndarray) -> np.ndarray:
        said, (_, latest, longest) = self.said[games], self.words.shape
        self.said[games] += 1
        found_on = np.minimum(self.hearing.moves[games] - said, latest - 1)
        return np.where(said < longest, self.words[cards, found_on, np.minimum(said, longest - 1)], SILENCE)

    def _texts(self, observations: Arrays, live: np.ndarray) -> dict[int, str]:
        """By game, the sentences that take the place of this move."""
        game, talk, walker = self.game, self.talk, self.walker
        found = game.field(observations, "found").sum(1) > 0
        searched = walker.unseen == 0 if walker else game.field(observations, "searched") > 0
        untold = searched & ~talk.reported & (self.denied > MOSTLY_SEARCHED)
        may_report = untold.any(1) & ~found & (self.hearing.since == 0) & (talk.has_reported | bool(walker))
        announces, answers, texts = found & ~self.announced, talk.owes_answer(), {}
        for index in (live & (announces | answers | may_report)).nonzero()[0].tolist():
            own = self._own(observations, index, searched[index], found[index])
            if answers[index]:
                texts[index] = talk.answer(index, own)
            elif announces[index]:
                texts[index] = found_it(own)
            elif walker or self._is_worth_a_move(observations, index, searched[index], untold[index]):
                texts[index] = talk.report(index, own)  # in the maze a sweep takes many moves, and a report takes one
        self.announced |= live & found
        return texts

    def _own(self, observations: Arrays, index: int, searched: np.ndarray, found: bool) -> Own:
        world, here = self.game.world, self.game.field(observations, "region")[index].argmax()
        route = self.openings[here] if self.routes[index, 0] < 0 else self.routes[index]
        goal = first_possible(route[None], (~searched * self.beliefs[index])[None])[0]
        if not self.walker:
            return Own(f"in region {here}", world.region_of == here, searched[world.region_of], goal, found)
        row, column = self.game.field(observations, "square")[index]
        square = np.arange(len(world.board)) == world.board.number[row, column]
        return Own(f"at row {row}, column {column}", square, self.walker.visited[index] | square, goal, found)

    def _is_worth_a_move(self, observations: Arrays, index: int, searched: np.ndarray, untold: np.ndarray) -> bool:
        """For a partner who reports its own searches. Beside a silent one, GriceBot has to find the card itself."""
        route, here = self.routes[index], self.game.field(observations, "region")[index].argmax()
        own, move = Timelines.blank(1, self.task.world), self.hearing.moves[index]
        follow(route[~searched[route]], here, self.hop, own.searches[0], own.places[0])
        return gain_of_report(move + own.searches[0], self.listener, move, untold, self.task.prior) > SURE_GAIN
