"""Where to look next."""

from cards_agents.six.memory import LYING, NONE, PARTNERS, Situation
from cards_agents.six.walking import best_step
from cards_env.cards.six.deck import CARDS
from cards_env.cards.six.game import FACE_DOWN, MAP, UNSEEN, WAIT
from cards_env.core.kernels import at, strict_kernel

SEARCHED_BY_PARTNER = 0.1  # the share of a square's worth that is left once the partner has searched its area


@strict_kernel
def explore(me: Situation) -> int:
    """A step towards cards that neither player has seen.

    When none is left, it checks the cards that it has only heard of, and then walks the whole maze again.
    """
    mind, maps, scratch = me.mind, me.maps, me.scratch
    tuning = me.manner.tuning
    worth, order, shown = scratch.worth, scratch.order[: mind.reachable], me.seen[MAP:]
    for square in range(len(shown)):
        worth[square] = maps.appeal[square] * ((shown[square] == FACE_DOWN) + tuning.unseen * (shown[square] == UNSEEN))
    for area in range(len(mind.searched)):
        if mind.searched[area] == PARTNERS:
            for square in range(len(shown)):
                worth[square] *= SEARCHED_BY_PARTNER if me.frame.areas[area, square] else 1.0
    for card in range(CARDS):
        if mind.status[card] == LYING and mind.area[card] == NONE:
            worth[at(mind.place[card])] = 0
    step = best_step(maps.links, scratch.from_here, order, worth, tuning.discount)
    if step == WAIT:
        for square in range(len(shown)):
            worth[square] = shown[square] == FACE_DOWN or shown[square] == UNSEEN
        step = best_step(maps.links, scratch.from_here, order, worth, tuning.discount)
    if step == WAIT:
        for square in range(len(shown)):
            worth[square] = not maps.is_walked[square]
        step = best_step(maps.links, scratch.from_here, order, worth, tuning.discount)
    if step == WAIT:
        maps.is_walked[:] = False
    return step
