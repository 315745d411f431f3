"""What GriceBot works out from the board before it plays: both seats' routes, and their reports."""

import numpy as np

from cards_agents.cards.bound import bound_recipe, telepathic_moves
from cards_agents.cards.grice.listeners import moves_with_listener, silent_searches
from cards_agents.cards.grice.routes import Aims, Timelines, plan_routes
from cards_agents.cards.grice.wording import choose_reports
from cards_agents.cards.models import listener_policy, listener_recipe
from cards_agents.cards.recipes import Recipe, game_key
from cards_agents.pomdp.arithmetic import matmul
from cards_env.cards import CardsGame
from cards_env.cards.language.formula import PAPER_MESSAGES
from cards_env.files.storage import Arrays

REVISION = 3  # raise it when a change in this package gives other routes or reports
LEEWAY = {"paper": 1.275, "full": 1.18}  # by vocabulary


def grice_recipe(game: CardsGame, shared_search: bool = True, leeway: float | None = None) -> Recipe:
    leeway = leeway or LEEWAY["paper" if game.messages == PAPER_MESSAGES else "full"]
    key = game_key(game, REVISION, leeway, shared_search, listener_recipe(game).key, bound_recipe(game.world).key)
    return Recipe("gricebot", key, lambda: _prepare(game, shared_search, leeway))


def found_on(game: CardsGame, lines: Timelines) -> np.ndarray:
    """(regions, moves): the chance that a searcher of unknown start searches each region on each move."""
    return matmul(lines.searches.T[:, None] == np.arange(lines.places.shape[1])[:, None], game.prior)


def _prepare(game: CardsGame, shared_search: bool, leeway: float) -> Arrays:
    policy = listener_policy(game)
    listener = silent_searches(game, policy)
    if shared_search:
        with_listener = moves_with_listener(game, policy, listener)
        aims = Aims(leeway * (telepathic_moves(game) or np.inf), listener.mean_moves(with_listener, game.prior))
        routes, lines = plan_routes(game.world, with_listener, aims)
    else:
        lines = Timelines(*(np.vstack([each, each]) for each in listener))
        routes = lines.searches.argsort(1, kind="stable").reshape(2, game.regions, -1)
    reports, timings = [], [found_on(game, seat) for seat in lines.by_seat()]
    for own, other in (timings, timings[::-1]):
        first = 1 - other.cumsum(1)  # a report is of use only if the other has not found the card
        reports.append(choose_reports(game, game.prior[:, None] * own * first.clip(1e-3)))
    return {"routes": routes, "reports": np.array(reports), **lines._asdict()}
