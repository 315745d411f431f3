"""`collector`, `solo` and the telepathic team, on train mazes."""

import itertools
from functools import partial

import numpy as np
import pytest
from scipy.sparse.csgraph import shortest_path

import cards_env
from cards_agents.six.collector import Collector
from cards_agents.six.memory import LYING, MIND, MINE, PARTNERS, Maps
from cards_agents.six.runs import split
from cards_agents.six.style import Style
from cards_agents.six.telepathic import play_telepathically
from cards_agents.six.walking import Links, find_links, spread, step_offsets
from cards_env import InputError
from cards_env.cards import Board, generate_maze
from cards_env.cards.six import mazes
from cards_env.cards.six.deck import LOWEST, run
from cards_env.cards.six.game import SEATS, WAIT
from cards_env.cards.six.messages import AT, COLLECT, HOLD, NO, WHERE, YES, Message
from cards_env.core.rollout import Rollout


def styled(**style):
    return partial(Collector, style=Style(**style))


def played(team, deals=100, **options):
    batch = cards_env.make_batch("SixCards-v0", deals, False, **options)
    batch.start(3)
    rollout = Rollout.of_team(batch, team, 0)
    while batch.live.any():
        rollout.step()
    return batch.rules


def test_distances_are_scipys():
    board = mazes.maze("train", 5)
    links, (distance, order) = Links(np.zeros(425, np.uint8), step_offsets(25)), np.zeros((2, 426), np.int16)
    find_links(board.is_open.ravel().astype(np.uint8), 25, links)
    squares = board.is_open.ravel().nonzero()[0]
    for start, due in zip(squares[::23], shortest_path(board.graph, indices=range(0, 230, 23)), strict=True):
        assert spread(links, start, distance, order.view(np.uint16)) == 230 and (distance[squares] == due).all()


def test_a_split_is_the_best_of_all_twenty_with_all_their_orders():
    rng, cards = np.random.default_rng(0), list(range(LOWEST[9], LOWEST[9] + 6))
    for _ in range(20):
        points = rng.integers(20, size=(8, 2))  # the six cards, then the two players
        apart = np.abs(points[:, None] - points).sum(2).astype(np.int16)
        mind = np.zeros(1, MIND).view(np.recarray)[0]
        mind.area[:], mind.status[cards], mind.place[cards] = -1, LYING, range(6)
        mind.between[np.ix_(cards, cards)] = apart[:6, :6]
        mind.status[cards[0]], mind.status[0] = MINE, PARTNERS  # it has one of the run, and the partner a useless card

        def moves(start, share, apart=apart):
            tours = itertools.permutations(share)
            return len(share) + min(sum(apart[a, b] for a, b in itertools.pairwise((start, *tour))) for tour in tours)

        shares = itertools.combinations(range(1, 6), 2)
        due = [(moves(6, mine), 1 + moves(7, sorted({1, 2, 3, 4, 5} - set(mine)))) for mine in shares]
        maps = Maps(
            Links(np.zeros(8, np.uint8), step_offsets(8)), *[apart[7]] * 3, np.zeros(8, np.float32), np.zeros(8, bool)
        )
        _, mine, partners = split(mind, maps, 9, mind.status, apart[6], True, 3, 0)
        assert 4 * max(mine, partners) + mine + partners == min(4 * max(pair) + sum(pair) for pair in due)


def test_talk_pays_and_telepathy_pays_more():
    talking, silent = played(["collector"] * 2, 200), played(["solo"] * 2, 200)
    batch = cards_env.make_batch("SixCards-v0", 200, False)
    batch.start(3)
    play_telepathically(batch)
    assert talking.success.all() and silent.success.mean() > 0.97 and batch.rules.success.all()
    assert batch.rules.moves.mean() + 5 < talking.moves.mean() < 0.72 * silent.moves.mean()
    counts = talking.talk_counts(SEATS[0])
    assert counts["true"].sum() > 0.99 * counts["statements"].sum() > 0
    assert not any(silent.talk_counts(seat)["statements"].any() for seat in SEATS)
    assert (played(["solo"] * 2, 200, channel="muted").moves == silent.moves).all()


def test_english_changes_no_game():
    assert (played(["collector"] * 2, 30, english=True).moves == played(["collector"] * 2, 30).moves).all()


@pytest.mark.parametrize(
    ("one", "other", "wins"),
    [
        ({"talk": "terse", "role": "following", "places": "vague"},) * 2 + (0.97,),
        ({"talk": "chatty"}, {"talk": "terse", "places": "vague"}, 0.97),
        ({}, {"role": "stubborn"}, 0.9),
        ({"role": "stubborn"}, {}, 0.9),
        ({}, {"mistakes": 0.2}, 0.9),
        ({"talk": "silent"}, {}, 0.9),
    ],
    ids=str,
)
def test_styles_win_together(one, other, wins):
    assert played([styled(**one), styled(**other)]).success.mean() >= wins


def test_one_statement_in_five_of_a_careless_partner_is_false():
    counts = played([styled(mistakes=0.2), "collector"]).talk_counts(SEATS[0])
    assert counts["true"].sum() / counts["statements"].sum() == pytest.approx(0.8, abs=0.04)


@pytest.mark.parametrize(
    "options",
    [
        {"hand": 5},
        {"sight": 0},
        {"sight": 99},
        {"board": Board(np.ones((6, 10), bool))},
        {"board": generate_maze(9, 14, 0)},
    ],
    ids=["hand", "blind", "all-seeing", "no outer wall", "large"],
)
def test_collectors_win_with_other_options(options):
    assert played(["collector"] * 2, 30, max_cycles=600, **options).success.all()


class Conversation:
    """A scripted player beside a collector, which has the seat with this number."""

    def __init__(self, number=1, **style):
        self.batch, self.mine, self.its = (
            cards_env.make_batch("SixCards-v0", 1, False),
            SEATS[1 - number],
            SEATS[number],
        )
        self.batch.start(0)
        self.agent = styled(**style)(self.batch.game, self.its)
        self.agent.reset(np.random.default_rng(0))
        self.rollout = Rollout(self.batch, {self.its: self.agent})

    def step(self, message=None):
        """What the collector says at the same move."""
        self.batch.put_one(self.mine, WAIT if message is None else self.batch.game.say(message))
        self.rollout.step()
        return next(iter(self.batch.game.just_heard(self.batch.observe_one(self.mine))), None)

    def until(self, act):
        return next(said for _ in range(240) if (said := self.step()) and said.act == act)


def test_it_answers_a_question_about_a_card_that_it_has_or_has_not_seen():
    talk = Conversation()
    report = talk.until(AT)
    talk.step(Message(WHERE, report.subject))
    assert talk.step() == report
    unseen = talk.batch.game.field(talk.batch.observe_one(talk.its), "seen_at")[::2].tolist().index(0)
    talk.step(Message(WHERE, unseen))
    assert talk.step() == Message(NO)


def test_it_takes_up_a_proposal_and_asks_for_what_is_missing():
    talk = Conversation(role="following")
    talk.step(Message(COLLECT, run(3, 2)))
    assert talk.step() == Message(YES) and talk.until(WHERE).subject in range(29, 35)


@pytest.mark.parametrize("number", [0, 1])
def test_when_proposals_cross_the_second_seat_gives_way_and_the_first_waits_for_a_yes(number):
    rehearsal, talk = Conversation(number), Conversation(number)
    own = rehearsal.until(COLLECT).subject
    other = run(0, 0) if own != run(0, 0) else run(1, 1)
    for _ in range(rehearsal.batch.rules.moves[0] - 1):
        talk.step()
    assert talk.step(Message(COLLECT, other)) == Message(COLLECT, own)
    assert (talk.step() == Message(YES)) == (number == 1)
    assert 52 + talk.agent.minds["run"][0] == (other if number else own)
    said = [talk.step() for _ in range(15)]  # no yes comes
    assert Message(COLLECT, other) in said
    assert 52 + talk.agent.minds["run"][0] == other


def test_it_makes_no_use_of_when_or_in_which_order_its_partner_reports():
    """The partner's two reports come in either order, early or late, and it ends up believing the same."""

    def beliefs(*script):
        talk = Conversation(talk="silent")
        for message in script:
            talk.step(message)
        return talk.agent.minds["status"][0, [7, 8]].tolist()

    one, other = Message(HOLD, 7), Message(HOLD, 8)
    assert beliefs(one, other, None) == beliefs(None, other, None, None, one, None) == [PARTNERS] * 2


def test_a_style_comes_from_a_file_and_a_bad_one_is_named(tmp_path):
    game, path = cards_env.make_game("SixCards-v0"), tmp_path / "style.toml"
    path.write_text('talk = "terse"\nplaces = "vague"\n')
    assert cards_env.make_agent(f"collector:{path}", game, SEATS[0]).style == Style("terse", places="vague")
    for text, message in [('talk = "loud"', "silent, terse"), ("speed = 1", "talk, role"), ("mistakes = 2", "0 to 1")]:
        path.write_text(text)
        with pytest.raises(InputError, match=message):
            cards_env.make_agent(f"collector:{path}", game, SEATS[0])
