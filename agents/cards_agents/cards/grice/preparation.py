"""What GriceBot works out from the board before it plays: its advice, and both seats' routes."""

import numpy as np

from cards_agents.cards.grice.advice import plan_advice
from cards_agents.cards.grice.listeners import silent_searches
from cards_agents.cards.grice.partners import Kinds, beside_listeners, beside_teller, mixture
from cards_agents.cards.models import listener_policy, listener_recipe
from cards_agents.cards.recipes import Recipe, game_key
from cards_agents.cards.routes import Annealing, Partners, Timelines, plan_routes
from cards_agents.pomdp.arithmetic import matmul
from cards_env.cards import CardsGame
from cards_env.files.storage import Arrays

REVISION = 6  # raise it when a change in this package gives other routes or advice
ANNEALING = Annealing(6, 200, 0.08, 0.003)
BALANCING = 1.5  # for each move between the seats
KINDS = Kinds()


def grice_recipe(game: CardsGame, shared_search: bool = True, kinds: Kinds = KINDS) -> Recipe:
    key = game_key(game, REVISION, list(map(float, kinds)), shared_search, listener_recipe(game).key)
    return Recipe("gricebot", key, lambda: _prepare(game, shared_search, kinds))


def _prepare(game: CardsGame, shared_search: bool, kinds: Kinds) -> Arrays:
    policy, world = listener_policy(game), game.world
    listener = silent_searches(game, policy)
    advice = plan_advice(game, policy, listener)
    others = beside_listeners(listener, game.prior, advice.waits)

    def beside_listenerbot(lines: Timelines) -> float:
        return float(matmul(matmul(game.prior, others[0].moves[np.arange(game.regions), lines.searches]), game.prior))

    def partners(own: Timelines, other: Timelines) -> Partners:
        """A game of two GriceBots uses both seats' routes, so it counts twice.

        Left alone, one seat would give up much beside ListenerBot and the other little. So the one that is behind
        weighs ListenerBot more.
        """
        behind = np.clip(BALANCING * (beside_listenerbot(own) - beside_listenerbot(other)), -0.5, 0.5)
        weights = [2 * kinds.gricebot, (1 + behind) * kinds.listener, kinds.speaker]
        return mixture([beside_teller(other, game.prior, world.hops), *others], weights)

    if shared_search:
        routes, lines = plan_routes(world, partners, ANNEALING, "Planning GriceBot's routes, once")
    else:
        lines = Timelines(*(np.vstack([each, each]) for each in listener))
        routes = lines.searches.argsort(1, kind="stable").reshape(2, game.regions, -1)
    return {"routes": routes, "words": advice.words, **lines._asdict()}
