"""SixCards against the same rules written plainly, one game at a time, and against cases worked by hand."""

import hashlib

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components
from scipy.stats import chisquare

import cards_env
from cards_env import InputError
from cards_env.cards import Board
from cards_env.cards.six import mazes
from cards_env.cards.six.deck import card, run
from cards_env.cards.six.game import DROP, EMPTY, FACE_DOWN, FACE_UP, PICK_UP, SEATS, SPEAK, UNSEEN, WAIT, WALL
from cards_env.cards.six.messages import AM_AT, AREAS, AT, COLLECT, HOLD, NO, SEARCHED, WHERE, Message

STEPS = [(-1, 0), (1, 0), (0, -1), (0, 1)]
YARD = Board(np.arange(63).reshape(7, 9) != 13)  # no wall around it, and one at row 1, column 4


def lying(batch, index=0):
    """The cards on the floor, by row and column, from the global state."""
    places = batch.state()[index, -104:].astype(int).reshape(52, 2)
    return {(row - 1, column - 1): number for number, (row, column) in enumerate(places.tolist()) if row}


class PlainGame:
    def __init__(self, batch, index):
        self.game, self.floor = batch.game, lying(batch, index)
        seen = [batch.observe_one(seat, index) for seat in SEATS]
        self.open = set(map(tuple, np.argwhere(self.game.map(seen[0]) != WALL).tolist()))
        self.squares = [tuple(self.game.field(own, "square").tolist()) for own in seen]
        self.hands, self.maps = [[], []], [dict.fromkeys(self.open, UNSEEN) for _ in SEATS]
        self.look()

    def look(self):
        for here, remembered in zip(self.squares, self.maps, strict=True):
            for square in self.open:
                if abs(square[0] - here[0]) + abs(square[1] - here[1]) <= self.game.sight:
                    remembered[square] = max(remembered[square], FACE_DOWN) if square in self.floor else EMPTY
            if here in self.floor:
                face = FACE_UP + self.floor[here]
                remembered |= {square: EMPTY for square, shown in remembered.items() if shown == face} | {here: face}

    def mask(self, seat):
        (row, column), hand, on_card = self.squares[seat], self.hands[seat], self.squares[seat] in self.floor
        steps = [(row + down, column + right) in self.open for down, right in STEPS]
        drops = [not on_card and place < len(hand) for place in range(self.game.hand)]
        return [*steps, True, on_card and len(hand) < self.game.hand, *[True] * 9, *drops]

    def step(self, moves, hands_after):
        """Where both reach for one card or one square, a coin decides, so `hands_after` says who got it."""
        moves = [move if self.mask(seat)[move] else WAIT for seat, move in enumerate(moves)]
        if self.squares[0] == self.squares[1] and all(move == PICK_UP or move >= DROP for move in moves):
            moves[hands_after[0] != sorted(self.hands[0])] = WAIT
        for seat, move in enumerate(moves):
            if move < 4:
                self.squares[seat] = tuple(np.add(self.squares[seat], STEPS[move]).tolist())
        self.look()
        for here, hand, move in zip(self.squares, self.hands, moves, strict=True):
            if move == PICK_UP:
                hand.append(self.floor.pop(here))
            elif move >= DROP:
                hand.sort()
                self.floor[here] = hand.pop(move - DROP)
        self.look()

    def check(self, batch, index):
        game = self.game
        assert lying(batch, index) == self.floor
        for number, seat in enumerate(SEATS):
            seen = batch.observe_one(seat, index)
            shown, faces = game.map(seen), game.field(seen, "seen_at").reshape(52, 2).astype(int) - 1
            assert {square: shown[square] for square in self.open} == self.maps[number]
            assert {tuple(place): FACE_UP + n for n, place in enumerate(faces.tolist()) if place[0] >= 0} == {
                square: code for square, code in self.maps[number].items() if code >= FACE_UP
            }
            assert tuple(game.field(seen, "square")) == self.squares[number]
            assert game.cards_held(seen) == sorted(self.hands[number])
            assert seen["action_mask"].tolist() == self.mask(number)


def random_actions(game, rng, count):
    """Mostly walking, picking up and dropping, masked moves included."""
    weights = np.array([3] * 4 + [1, 6] + [0.3] * 9 + [2] * game.hand)
    actions = rng.integers(game.action_space(SEATS[0]).nvec, size=(2, count, 3))
    actions[..., 0] = rng.choice(len(weights), (2, count), p=weights / weights.sum())
    return actions


@pytest.mark.parametrize(
    "options", [{}, {"board": YARD, "sight": 1, "hand": 4}, {"board": YARD, "sight": 0}], ids=" ".join
)
def test_random_play_agrees_with_the_plain_rules(options):
    batch, rng = cards_env.make_batch("SixCards-v0", 4, False, **options), np.random.default_rng(0)
    batch.reset(0)
    plain = [PlainGame(batch, index) for index in range(4)]
    for _ in range(100):
        actions = random_actions(batch.game, rng, 4)
        batch.step(dict(zip(SEATS, actions, strict=True)))
        for index, each in enumerate(plain):
            each.step(actions[:, index, 0], [batch.game.cards_held(batch.observe_one(seat, index)) for seat in SEATS])
            each.check(batch, index)


@pytest.mark.parametrize("options", [{}, {"board": YARD}, {"board": YARD, "hand": 6}], ids=" ".join)
def test_no_card_is_ever_lost_or_doubled(options):
    batch, rng = cards_env.make_batch("SixCards-v0", 200, max_cycles=150, **options), np.random.default_rng(1)
    batch.reset(1)
    for _ in range(200):
        seen = batch.step(dict(zip(SEATS, random_actions(batch.game, rng, 200), strict=True)))[0]
        held = [batch.game.field(own, "held") for own in seen.values()]
        on_floor = np.array([np.bincount(squares + 1, minlength=53)[1:] for squares in batch.rules.state.card_at])
        assert (on_floor + held[0] + held[1] == 1).all() and max(hand.sum(1).max() for hand in held) <= batch.game.hand


class OneGame:
    """One game on the yard, whose first deal is searched for one that suits a test."""

    def __init__(self, suits=lambda floor, squares: True, **options):
        self.batch = cards_env.make_batch("SixCards-v0", 1, False, board=YARD, **options)
        self.game = self.batch.game
        for seed in range(10_000):
            self.batch.reset(seed)
            if suits(lying(self.batch), self.squares()):
                return
        raise AssertionError("no such deal")

    def seen(self, seat):
        return self.batch.observe_one(SEATS[seat])

    def squares(self):
        return [tuple(self.game.field(self.seen(seat), "square").tolist()) for seat in range(2)]

    def hands(self):
        return [self.game.cards_held(self.seen(seat)) for seat in range(2)]

    def play(self, *moves):
        actions = [self.game.say(move) if isinstance(move, Message) else move for move in moves]
        _, rewards, terminated, _, _ = self.batch.step(
            {seat: [move] for seat, move in zip(SEATS, actions, strict=True)}
        )
        return round(float(rewards[SEATS[0]][0]), 6), bool(terminated[0])

    def alone(self, seat, move):
        return self.play(*[move, WAIT][:: 1 - 2 * seat])

    def walk(self, seat, goal):
        """Straight there, or round the one wall."""
        while (here := self.squares()[seat]) != goal:
            nearer = sorted(range(4), key=lambda step: np.abs(np.add(here, STEPS[step]) - goal).sum())
            free = [step for step in nearer if self.seen(seat)["action_mask"][step]]
            self.alone(seat, free[0])
            if free[0] != nearer[0] and self.squares()[seat] != goal:
                self.alone(seat, nearer[0])

    def fetch(self, seat, wanted):
        self.walk(seat, next(square for square, number in lying(self.batch).items() if number == wanted))
        return self.alone(seat, PICK_UP)

    def counts(self, seat=0):
        return {name: int(column[0]) for name, column in self.batch.rules.talk_counts(SEATS[seat]).items()}


@pytest.mark.parametrize(
    ("cards", "wins"),
    [
        ([card(rank, 2) for rank in (0, 2, 4, 1, 3, 5)], True),
        ([card(rank, 3) for rank in range(7, 13)], True),
        ([card(rank, 0) for rank in (8, 9, 10, 11, 12, 0)], False),
        ([card(rank, 0) for rank in range(8, 13)] + [card(0, 1)], False),
        ([card(rank, 1) for rank in (0, 1, 2, 3, 4, 6)], False),
    ],
    ids=["from the ace", "to the king", "the ace is not high", "suits do not join", "a gap"],
)
def test_six_consecutive_cards_of_one_suit_win(cards, wins):
    one = OneGame()
    results = [one.fetch(number // 3, wanted) for number, wanted in enumerate(cards)]
    assert results == [(-0.002, False)] * 5 + [(1, True) if wins else (-0.002, False)]


def test_a_full_hand_picks_nothing_up_and_a_taken_square_takes_no_card():
    one = OneGame()
    for wanted in range(4):
        one.fetch(0, wanted)
    assert one.hands()[0] == [0, 1, 2] and lying(one.batch)[one.squares()[0]] == 3
    one.alone(0, DROP)
    assert one.hands()[0] == [0, 1, 2] and len(lying(one.batch)) == 49


def test_a_coin_decides_when_both_reach_for_one_card_or_one_square():
    batch = cards_env.make_batch("SixCards-v0", 30_000, False, board=YARD)
    seen = batch.reset(0)
    squares = [batch.game.field(own, "square") for own in seen.values()]
    together = (squares[0] == squares[1]).all(1) & (seen[SEATS[0]]["action_mask"][:, PICK_UP] > 0)
    seen = batch.step(dict.fromkeys(SEATS, np.full(30_000, PICK_UP)))[0]
    first, second = (batch.game.field(own, "held")[together].sum(1) for own in seen.values())
    assert (first + second == 1).all() and chisquare([first.sum(), second.sum()]).pvalue > 0.001

    one = OneGame()
    one.fetch(0, 0), one.fetch(1, 1), one.walk(0, one.squares()[1])
    one.play(DROP, DROP)
    assert one.hands() in ([[0], []], [[], [1]]) and len(lying(one.batch)) == 51


def test_statements_are_true_and_new_exactly():
    one = OneGame(lambda floor, squares: squares[0] in floor and squares[1] not in floor)
    here, game = one.squares()[0], one.game
    under, place = lying(one.batch)[here], game.square(*here)
    area = next(number for number in range(9) if game.areas[number].reshape(7, 9)[here])
    script = [  # a message, whether it is true, and whether it is new
        (Message(AT, under, area), 1, 1),
        (Message(AT, under, place), 1, 1),
        (Message(AT, under, place), 1, 0),
        (Message(AT, under, area), 1, 0),
        (Message(AT, (under + 1) % 52, place), 0, 0),
        (Message(AT, under, game.square(1, 4)), 0, 0),  # a wall
        (Message(HOLD, under), 0, 0),
        (Message(AM_AT, 0, place), 1, 1),
        (Message(AM_AT, 0, game.square(1, 4)), 0, 0),
        (Message(SEARCHED, 0, place), 1, 1),
        (Message(SEARCHED, 0, AREAS.index("left")), 0, 0),
    ]
    for message, is_true, is_new in script:
        before = one.counts()
        one.play(message, WAIT)
        assert game.just_heard(one.seen(1)) == [message]
        assert [one.counts()[name] - before[name] for name in ("statements", "true", "new")] == [1, is_true, is_new]


def test_questions_answered_and_reports_about_the_run_collected():
    one = OneGame()
    one.play(Message(WHERE, 7), WAIT), one.play(WAIT, Message(NO))
    one.play(Message(WHERE, run(0, 0)), WAIT), one.play(WAIT, Message(HOLD, 30)), one.play(WAIT, Message(HOLD, 2))
    one.play(Message(WHERE, 9), WAIT)
    for move in [WAIT] * 10 + [Message(HOLD, 9)]:  # too late
        one.play(WAIT, move)
    assert (one.counts()["questions"], one.counts()["answered"], one.counts(1)["reports"]) == (3, 2, 0)
    for wanted in range(6):
        one.fetch(wanted // 3, wanted)
    assert (one.counts(1)["reports"], one.counts(1)["relevant"]) == (3, 1)


def test_what_was_heard_is_remembered_and_a_message_with_the_wrong_subject_is_silence():
    one = OneGame()
    game = one.game
    for message in (
        Message(AT, 5, game.square(2, 3)),
        Message(HOLD, 6),
        Message(COLLECT, run(3, 2)),
        Message(AM_AT, 0, 8),
    ):
        one.play(message, WAIT)
    one.play(np.array([SPEAK + HOLD, run(0, 0), 0]), np.array([SPEAK + COLLECT, 5, 0]))
    speaker, hearer = one.seen(0), one.seen(1)
    assert game.just_heard(speaker) == game.just_heard(hearer) == []
    assert game.field(hearer, "heard")[4:8].tolist() == game.field(speaker, "said")[4:8].tolist() == [0, AT, HOLD, 0]
    assert game.place(game.field(hearer, "heard_at")[10:12]) == game.square(2, 3)
    assert game.place(game.field(hearer, "partner_at")) == AREAS.index("bottom right")
    assert game.field(hearer, "proposal_heard") == game.field(speaker, "proposal_said") == 1 + run(3, 2)


def test_a_side_is_a_third_of_the_board_and_a_corner_a_ninth():
    areas = dict(zip(AREAS, OneGame().game.areas.reshape(9, 7, 9), strict=True))
    assert (areas["left"] == (np.arange(9) < 3)).all() and ((np.arange(7) > 4) == areas["bottom"].T).all()
    assert (areas["top right"] == areas["top"] & areas["right"]).all() and areas["middle"].sum() == 9


def test_train_and_test_mazes_are_distinct_connected_and_the_same_everywhere():
    is_open, scratch = np.zeros((52_000, mazes.ROWS * mazes.COLUMNS), bool), np.zeros((2, 425), np.int16)
    for number, row in enumerate(is_open):
        mazes.draw_maze(number, row, scratch)
    assert len(set(map(bytes, is_open))) == len(mazes.MAZES["train"]) + len(mazes.MAZES["test"]) == 52_000
    assert (is_open.sum(1) == 230).all() and hashlib.sha256(is_open.tobytes()).hexdigest()[:12] == "4393150d39ba"
    for index in range(50):
        board = mazes.maze("test", index)
        rooms = board.is_open[2:-1:2, 2:-1:2].sum()  # a corridor never crosses these squares
        loops = board.graph.nnz // 2 - len(board) + 1 - 4 * rooms
        assert connected_components(board.graph)[0] == 1 and rooms >= 1 and loops >= 1

    for split, numbers in mazes.MAZES.items():
        batch = cards_env.make_batch("SixCards-v0", 200, mazes=split)
        dealt = set(map(bytes, batch.game.field(batch.reset(0)[SEATS[0]], "map") != WALL))
        assert len(dealt) > 180 and dealt <= set(map(bytes, is_open[numbers.start : numbers.stop]))


def test_cards_and_players_start_on_uniform_squares():
    batch = cards_env.make_batch("SixCards-v0", 6200, board=YARD)
    batch.reset(0)
    state = batch.rules.state
    for squares in [*(player.square for player in state.players), *((state.card_at == n).argmax(1) for n in (0, 51))]:
        assert chisquare(np.bincount(squares, minlength=63)[YARD.is_open.ravel()]).pvalue > 0.001


def test_a_corpus_transcript_gives_its_board(tmp_path):
    rows = ["-" * 12] + ["-" + " " * 10 + "-"] * 6 + ["-" * 12]
    (tmp_path / "game.csv").write_text(f'Server,0,CREATE_ENVIRONMENT,"{";".join(rows)};NEW_SECTION1,2:AS;"\n')
    game = cards_env.make_game("SixCards-v0", board=tmp_path / "game.csv")
    assert (game.rows, game.columns, len(game.board)) == (8, 12, 60)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"board": Board(np.ones((4, 13), bool))}, "has 52 open squares. The 52 cards need 53"),
        ({"board": YARD, "mazes": "test"}, "does not go with mazes"),
        ({"mazes": "dev"}, "'dev'. Choose from: train, test"),
        ({"hand": 2}, "hand must be a whole number from 3 to 6"),
        ({"sight": -1}, "sight must be a whole number from 0"),
        ({"max_cycles": 0}, "max_cycles must be a whole number from 1"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(InputError, match=message):
        cards_env.make_game("SixCards-v0", **options)
