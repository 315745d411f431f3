import itertools
from functools import cache

import numpy as np
import pytest

from cards_agents.cards.bound import telepathic_moves
from cards_env import make_game
from cards_env.cards import generate_maze


def plain_bound(world):
    """Value iteration over every joint action, with the finder free to do anything too."""
    regions, prior = range(world.regions), world.prior
    choices = [[None, *world.adjacent[here].nonzero()[0]] for here in regions]  # None searches

    @cache
    def to_go(unsearched):
        values = np.full((world.regions,) * 2, 1e3)
        for _, p, q in itertools.product(regions, regions, regions):
            for one, other in itertools.product(choices[p], choices[q]):
                after = p if one is None else one, q if other is None else other
                searched = {here for here, action in ((p, one), (q, other)) if action is None} & unsearched
                total = sum(prior[card] for card in unsearched)
                for card in searched:
                    late = [at for at, action in zip(after, (one, other), strict=True) if (at, action) != (card, None)]
                    total += prior[card] * sum(world.hops[at, card] + 1 for at in late)
                if rest := unsearched - searched:
                    total += (to_go(rest) if searched else values)[after]
                values[p, q] = min(values[p, q], total)
        return values

    return prior @ to_go(frozenset(regions)) @ prior


@pytest.mark.parametrize(("regions", "seed"), [(2, 0), (4, 1), (5, 2), (6, 3)])
def test_the_bound_is_the_optimum_over_all_joint_actions(regions, seed):
    game = make_game("Cards-v0", board=generate_maze(4, 6, seed, 0.1), regions=regions)
    assert telepathic_moves(game) == pytest.approx(plain_bound(game.world), abs=1e-4)


def test_there_is_no_bound_for_other_games_or_many_regions():
    games = make_game("CardsMaze-v0"), make_game("ColorReference-v0"), make_game("Cards-v0", regions=19)
    assert [telepathic_moves(game) for game in games] == [None] * 3
