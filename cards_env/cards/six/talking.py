"""Messages: what a speaker and a hearer remember of them, and whether each is true and new."""

import numpy as np

from cards_env.cards.six.deck import CARDS, END_CARD, FIRST_CARD, FIRST_RUN, RANKS, RUN_LENGTH
from cards_env.cards.six.game import (
    DROP,
    FACE_DOWN,
    HEARD,
    HEARD_AT,
    JUST_HEARD,
    MAP,
    PARTNER_AT,
    PROPOSAL_HEARD,
    PROPOSAL_SAID,
    SAID,
    SEARCHED_HEARD,
    SEARCHED_SAID,
    SEEN_AT,
    SPEAK,
    TOPIC,
    TOPIC_SUIT,
    UNSEEN,
)
from cards_env.cards.six.messages import (
    AM_AT,
    AT,
    COLLECT,
    FIRST_SQUARE,
    HOLD,
    SEARCHED,
    SILENCE,
    TAKES_PLACE,
    TAKES_SUBJECTS,
    WHERE,
    YES,
)
from cards_env.cards.six.state import (
    ANSWERED,
    LAST_ASKED,
    LAST_SUBJECT,
    NEW,
    QUESTIONS,
    STATEMENTS,
    TRUE,
    Frame,
    Player,
    State,
    Tally,
)
from cards_env.core.kernels import at, inlined, kernel, wide

FREE_TEXT = -1  # stored in place of a move: the player speaks, and `said` already holds what its text means
ANSWER_WITHIN = 10  # moves
CARDS_A_SUIT = len(RANKS)
# For each card, the subjects that include it. A short row repeats them.
SUBJECTS_OF = np.array(
    [np.resize(np.flatnonzero((card >= FIRST_CARD) & (card < END_CARD)), RUN_LENGTH + 2) for card in range(CARDS)]
)


@inlined
def place_at(frame: Frame, row: np.ndarray, start: int) -> int:
    """The place that two numbers of an observation stand for, or -1."""
    first, second = wide(row[at(start)]), wide(row[at(start + 1)])
    return FIRST_SQUARE + (first - 1) * frame.columns + second - 1 if first else second - 1


@inlined
def _includes(frame: Frame, place: int, square: int) -> bool:
    return place - FIRST_SQUARE == square if place >= FIRST_SQUARE else place >= 0 and frame.areas[place, square]


@inlined
def has_searched(frame: Frame, seen: np.ndarray, place: int) -> bool:
    """Whether the player has seen each square of the place, and the face of each card that it saw there."""
    if place >= FIRST_SQUARE:
        return seen[at(MAP + place - FIRST_SQUARE)] > UNSEEN and seen[at(MAP + place - FIRST_SQUARE)] != FACE_DOWN
    for square in range(frame.area_starts[place], frame.areas.shape[1]):
        if frame.areas[place, square] and (seen[at(MAP + square)] == UNSEEN or seen[at(MAP + square)] == FACE_DOWN):
            return False
    return True


@inlined
def _judge(state: State, speaker: Player, hearer: Player, i: int, act: int, card: int, place: int) -> tuple[bool, bool]:
    """Whether a statement is true as the move begins, and whether the hearer does not know it yet."""
    frame, hearers = state.frame, hearer.seen[i]
    if act == HOLD:
        return speaker.hand[i] >> card & 1 == 1, hearers[at(HEARD + card)] != HOLD
    if act == SEARCHED:
        if not has_searched(frame, speaker.seen[i], place):
            return False, False
        return True, place >= FIRST_SQUARE or not hearers[at(SEARCHED_HEARD + place)]
    if act == AM_AT:
        square, known = wide(speaker.square[i]), place_at(frame, hearers, PARTNER_AT)
    else:
        square = place_at(frame, state.where[i], 2 * card) - FIRST_SQUARE  # negative in a hand
        if square < 0 or not _includes(frame, place, square):
            return False, False
        if place_at(frame, hearers, SEEN_AT + 2 * card) == FIRST_SQUARE + square:
            return True, False
        known = place_at(frame, hearers, HEARD_AT + 2 * card)
    return _includes(frame, place, square), known != place and known != FIRST_SQUARE + square


@inlined
def _close_question(tally: Tally, asker: int, i: int, move: int, subject: int) -> None:
    asked = tally.asked[asker, i, at(subject)]
    if 0 < asked <= move:  # and not being asked at this very move
        tally.counts[asker, i, ANSWERED] += move - asked < ANSWER_WITHIN
        tally.asked[asker, i, at(subject)] = 0


@inlined
def _answer(tally: Tally, asker: int, i: int, move: int, act: int, card: int) -> None:
    """A report answers every open question about its card. A yes or a no answers the latest question."""
    if act >= YES:
        _close_question(tally, asker, i, move, wide(tally.counts[asker, i, LAST_SUBJECT]))
    else:
        for subject in SUBJECTS_OF[at(card)]:
            _close_question(tally, asker, i, move, subject)


@inlined
def _remember(seen: np.ndarray, act: int, subject: int, place: int, cards: int, areas: int, proposal: int) -> None:
    """The last three are where the fields for what was said begin, or those for what was heard."""
    if act == SEARCHED and place < FIRST_SQUARE:
        seen[at(areas + place)] = 1
    elif act == COLLECT:
        seen[at(proposal)], seen[TOPIC_SUIT] = 1 + subject, 1 + FIRST_CARD[subject] // CARDS_A_SUIT
    elif TAKES_SUBJECTS[act, 1]:
        if subject < FIRST_RUN:
            seen[at(cards + subject)], seen[TOPIC] = act, 1 + subject
        if not (seen[PROPOSAL_HEARD] or seen[PROPOSAL_SAID]):
            seen[TOPIC_SUIT] = 1 + FIRST_CARD[subject] // CARDS_A_SUIT


@inlined
def _compose(player: Player, i: int) -> None:
    """Turns an action into a message. One whose subject does not suit its act is silence."""
    said, act, subject = player.said[i], player.action[i, 0] - SPEAK, player.action[i, 1]
    act *= (act > SILENCE) & (act < DROP - SPEAK)
    lowest, end = TAKES_SUBJECTS[at(act), 0], TAKES_SUBJECTS[at(act), 1]
    act *= (end == 0) | ((lowest <= subject) & (subject < end))
    said[0, 0], said[0, 1], said[0, 2] = act, subject * (act * end > 0), player.action[i, 2] * TAKES_PLACE[at(act)]
    for number in range(1, len(said)):
        said[number, 0] = said[number, 1] = said[number, 2] = 0


@inlined
def speak(state: State, tally: Tally, seat: int, speaker: Player, hearer: Player, i: int) -> None:
    if speaker.action[i, 0] != FREE_TEXT:
        _compose(speaker, i)
    said, counts, now = speaker.said[i], tally.counts[seat, i], state.status.moves[i]
    for number in range(len(said)):
        act, subject, place = wide(said[number, 0]), wide(said[number, 1]), wide(said[number, 2])
        if act == SILENCE:
            break
        _remember(speaker.seen[i], act, subject, place, SAID, SEARCHED_SAID, PROPOSAL_SAID)
        if act <= SEARCHED:
            is_true, is_new = _judge(state, speaker, hearer, i, act, subject, place)
            counts[STATEMENTS] += 1
            counts[TRUE] += is_true
            counts[NEW] += is_true and is_new
            if act <= HOLD:
                tally.reports[seat, i, at(subject)] += 1
        if act == WHERE:
            counts[QUESTIONS] += 1
            tally.asked[seat, i, at(subject)], counts[LAST_ASKED], counts[LAST_SUBJECT] = now + 1, now + 1, subject
        elif (act <= HOLD or act >= YES) and tally.counts[1 - seat, i, LAST_ASKED] > max(now - ANSWER_WITHIN, 0):
            _answer(tally, 1 - seat, i, now, act, subject)


@kernel
def overhear(frame: Frame, stepped: np.ndarray, observations: np.ndarray, messages: np.ndarray) -> None:
    """`messages` is (games, 3 × the messages of one move)."""
    for game in range(len(stepped)):
        i = at(game)
        if not stepped[i]:
            continue
        seen = observations[i]
        for number in range(messages.shape[1] // 3):
            act, subject = wide(messages[i, 3 * number]), wide(messages[i, 3 * number + 1])
            place, first, second = wide(messages[i, 3 * number + 2]), 0, 0
            if TAKES_PLACE[act]:
                row, column = divmod(place - FIRST_SQUARE, frame.columns)
                first, second = (1 + row, 1 + column) if place >= FIRST_SQUARE else (0, 1 + place)
            slot = JUST_HEARD + 4 * number
            seen[at(slot)], seen[at(slot + 1)] = act, (1 + subject) * (TAKES_SUBJECTS[act, 1] > 0)
            seen[at(slot + 2)], seen[at(slot + 3)] = first, second
            if act != SILENCE:
                _remember(seen, act, subject, place, HEARD, SEARCHED_HEARD, PROPOSAL_HEARD)
            if AT <= act <= HOLD:
                seen[at(HEARD_AT + 2 * subject)], seen[at(HEARD_AT + 2 * subject + 1)] = first, second
            elif act == AM_AT:
                seen[PARTNER_AT], seen[PARTNER_AT + 1] = first, second
