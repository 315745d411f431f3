"""Agreeing on a run: proposing one, taking up the partner's, and settling two that cross."""

import numpy as np

from cards_agents.six.memory import NONE, UNKNOWN
from cards_agents.six.runs import unknown_cards
from cards_agents.six.style import CHATTY, FOLLOWING, LEADING, SILENT, STUBBORN, Manner
from cards_env.cards.six.deck import CARDS, FIRST_RUN, FIRST_SUIT, LOWEST, RUN_LENGTH, RUNS
from cards_env.cards.six.messages import COLLECT, NO, YES
from cards_env.core.kernels import strict_kernel, wide

PATIENCE = 6  # moves for which it waits for a yes, and for which a follower waits for the partner to propose
STUBBORN_AFTER = 15  # moves, after which a stubborn player makes up its mind


@strict_kernel
def _adopt(mind: np.record, run: int) -> None:
    if run != mind.run:
        mind.fetcher[:] = UNKNOWN
    mind.run, mind.run_move, mind.needs_yes, mind.has_news = run, mind.moves, False, True


@strict_kernel
def _give_way(mind: np.record) -> None:
    """Its own proposal has been turned down, in words or by silence."""
    mind.is_refused[mind.proposal], mind.was_refused, mind.proposal = True, mind.partner_proposal != NONE, NONE
    _adopt(mind, mind.partner_proposal)


@strict_kernel
def hear_of_runs(mind: np.record, manner: Manner, act: int, subject: int) -> None:
    """Takes in a proposal, a yes or a no."""
    is_recent = mind.proposal != NONE and mind.moves - mind.proposal_move <= PATIENCE
    if act == YES and is_recent:
        mind.needs_yes, mind.partner_proposal = False, NONE
    elif act == NO and is_recent and manner.role != STUBBORN and mind.last_asked < mind.proposal_move:
        _give_way(mind)
    elif act == COLLECT and manner.role == STUBBORN and mind.run != NONE:
        mind.reply = YES if subject == FIRST_RUN + mind.run else NO
    elif act == COLLECT and subject >= FIRST_SUIT:
        mind.suit, mind.reply, mind.has_news = subject - FIRST_SUIT, YES, True
    elif act == COLLECT:
        run = subject - FIRST_RUN
        have_crossed = is_recent and mind.moves - mind.proposal_move == 1 and run != mind.run
        mind.was_refused |= run == mind.partner_proposal != mind.run  # it insists
        mind.partner_proposal, mind.is_refused[run] = run, False
        if have_crossed and manner.seat == 0 and not mind.was_refused:  # the first seat's stands, if the other says yes
            mind.needs_yes = True
            return
        gives_up_its_own = mind.proposal != NONE and run != mind.proposal
        is_a_surprise = unknown_cards(mind, run) >= RUN_LENGTH // 2  # so the partner cannot take its yes for granted
        mind.reply = (
            YES if gives_up_its_own or is_a_surprise or manner.talk == CHATTY or manner.role == FOLLOWING else 0
        )
        mind.proposal = NONE
        _adopt(mind, run)


@strict_kernel
def _likeliest_run(mind: np.record) -> int:
    best, most = 0, -1.0
    for run in range(RUNS):
        total = 0.0
        for card in range(LOWEST[run], LOWEST[run] + RUN_LENGTH):
            total += mind.chance[card]
        if total > most:
            best, most = run, total
    return best


@strict_kernel
def run_to_propose(mind: np.record, manner: Manner) -> int:
    """The run that it now takes up, and should name, or NONE."""
    tuning, run = manner.tuning, mind.best_run
    if mind.needs_yes and mind.moves - mind.proposal_move > PATIENCE:
        _give_way(mind)
        return mind.run  # so that the partner knows that it is going back
    if manner.role == STUBBORN:
        run = _likeliest_run(mind) if mind.run == NONE and mind.moves >= STUBBORN_AFTER else NONE
    elif mind.run == NONE:
        found = wide(0)
        for card in range(CARDS):
            found += mind.status[card] != UNKNOWN
        run = run if mind.best_cost * (CARDS - found) <= tuning.dearest_run * CARDS / 3 else NONE
    elif run == mind.run or mind.was_refused:
        run = NONE
    elif mind.moves - mind.run_move < PATIENCE or (manner.talk == SILENT and mind.partner_proposal != NONE):
        run = NONE  # the partner may know more of its run than it has yet said
    mind.ready_move = NONE if run == NONE else mind.moves if mind.ready_move == NONE else mind.ready_move
    if run == NONE or (manner.role < LEADING and mind.moves - mind.ready_move < PATIENCE):
        return NONE
    _adopt(mind, run)
    mind.proposal, mind.proposal_move, mind.needs_yes = (
        run,
        mind.moves,
        mind.partner_proposal != NONE and manner.role != STUBBORN,
    )
    return run
