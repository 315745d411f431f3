"""Both Cards games against the same rules written plainly, one game at a time, and against cases worked by hand."""

from collections import Counter

import numpy as np
import pytest
from scipy.stats import chisquare

import cards_env
from cards_env.cards import Board

SEATS = ("player_0", "player_1")
GAMES = ("Cards-v0", "CardsMaze-v0")
YARD = Board(np.array([[cell == "." for cell in row] for row in ("....", ".#..", "....")]))


class PlainPlayer:
    def __init__(self, game, place, card):
        self.game, self.place, self.card = game, place, card
        self.just_heard, self.heard, self.said = None, Counter(), Counter()

    def hear(self, message):
        self.just_heard = message
        self.heard[message] += 1

    def talk(self):
        messages = range(len(self.game.messages))
        counts = [min(counter[message], 3) for counter in (self.heard, self.said) for message in messages]
        return [message == self.just_heard for message in messages] + counts


class RegionPlayer(PlainPlayer):
    move_reward = -0.01

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.searched = set()
        world = self.game.world
        region_at = dict(zip(map(tuple, world.board.squares.tolist()), world.region_of.tolist(), strict=True))
        below_or_right = [(one, region_at.get((r + d, c + 1 - d))) for (r, c), one in region_at.items() for d in (0, 1)]
        self.touching = {frozenset(pair) for pair in below_or_right if pair[0] != pair[1]}

    def can_reach(self, region):
        return {self.place, region} in self.touching

    def move(self, action):
        if action == self.game.regions:
            self.searched.add(self.place)
        elif self.can_reach(action):
            self.place = action

    def is_done(self):
        return self.place == self.card and self.card in self.searched

    def observe(self):
        regions = range(self.game.regions)
        sights = [region == self.place for region in regions] + [region in self.searched for region in regions]
        sights += [region == self.card and region in self.searched for region in regions]
        return sights + self.talk(), [*map(self.can_reach, regions), *[True] * (1 + len(self.game.messages))]


class SquarePlayer(PlainPlayer):
    move_reward = -0.001

    def __init__(self, game, place, card):
        squares = list(map(tuple, game.world.board.squares.tolist()))
        super().__init__(game, squares[place], squares[card])
        self.region_at = dict(zip(squares, game.world.region_of.tolist(), strict=True))
        self.sizes = Counter(self.region_at.values())
        self.visits = Counter([self.place])

    def around(self):
        row, column = self.place
        return [(row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)]

    def move(self, action):
        if action < 4 and self.around()[action] in self.region_at:
            self.place = self.around()[action]
            self.visits[self.place] += 1

    def is_done(self):
        return self.place == self.card

    def observe(self):
        regions, covered = range(self.game.regions), Counter(map(self.region_at.get, self.visits))
        sights = [*self.place, self.card in self.visits, self.place == self.card]
        sights += [1 + min(self.visits[square], 3) if square in self.region_at else 0 for square in self.around()]
        sights += [region == self.region_at[self.place] for region in regions]
        sights += [4 * covered[region] // self.sizes[region] for region in regions]
        mask = [square in self.region_at for square in self.around()] + [True] * (1 + len(self.game.messages))
        return sights + self.talk(), mask


class PlainGame:
    def __init__(self, batch, index):
        rules = batch.rules
        kind = RegionPlayer if rules.game.name == "Cards-v0" else SquarePlayer
        self.players = [kind(rules.game, each.place[index], rules.state.card[index]) for each in rules.state.players]
        self.game, self.muted, self.moves = rules.game, batch.channel.muted, 0

    def step(self, actions):
        for player, partner, action in zip(self.players, self.players[::-1], actions, strict=True):
            message = action - self.game.first_message if action >= self.game.first_message else None
            player.said[message] += 1
            partner.hear(None if self.muted else message)
            player.move(action)
        self.moves += 1
        won = all(player.is_done() for player in self.players)
        return 1.0 if won else self.players[0].move_reward, won, self.moves == self.game.max_cycles and not won

    def agrees_with(self, observations, row):
        return [player.observe() for player in self.players] == [
            (observations[seat]["observation"][row].tolist(), observations[seat]["action_mask"][row].tolist())
            for seat in SEATS
        ]


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.parametrize(
    "options",
    [{}, {"vocabulary": "full", "channel": "muted"}, {"board": YARD, "regions": 3}],
    ids=["default", "full and muted", "yard"],
)
def test_random_play_agrees_with_the_plain_rules(name, options):
    count, rng, endings = 12, np.random.default_rng(0), Counter()
    batch = cards_env.make_batch(name, count, max_cycles=40, **options)
    observations = batch.reset(seed=0)
    plain = [PlainGame(batch, index) for index in range(count)]
    for _ in range(130):
        assert all(each.agrees_with(observations, index) for index, each in enumerate(plain))
        # Masked actions are drawn too, at a lower rate.
        masks = [observations[seat]["action_mask"] for seat in SEATS]
        actions = np.array([(rng.random(mask.shape) * (mask + 9)).argmax(1) for mask in masks])
        observations, rewards, terminated, truncated, info = batch.step(dict(zip(SEATS, actions, strict=True)))
        finished = 0
        for index, each in enumerate(plain):
            reward, won, out_of_moves = each.step(actions[:, index].tolist())
            assert [rewards[seat][index] for seat in SEATS] == [np.float32(reward)] * 2
            assert (terminated[index], truncated[index]) == (won, out_of_moves)
            assert (info["success"][index], info["moves"][index]) == (won, each.moves)
            if won or out_of_moves:
                assert each.agrees_with(info["final_obs"], finished)
                finished += 1
                endings[won] += 1
                plain[index] = PlainGame(batch, index)
    assert endings[False] and (endings[True] or "board" not in options)


def places_in(env):
    return [int(player.place[0]) for player in env.batch.rules.state.players]


def dealt(name, wanted, **options):
    """A game whose deal passes `wanted(first player's place, second player's, the card's)`."""
    env = cards_env.parallel_env(name, **options)
    rules = env.batch.rules
    for seed in range(10_000):
        env.reset(seed=seed)
        if wanted(*places_in(env), int(rules.state.card[0])):
            return env
    raise AssertionError("no such deal")


def play(env, *actions):
    _, rewards, terminated, truncated, infos = env.step(dict(zip(SEATS, actions, strict=True)))
    return round(rewards["player_0"], 6), terminated["player_0"], truncated["player_0"], infos["player_1"]["success"]


GOES_ON, WON, LOST = (-0.01, False, False, False), (1, True, False, True), (-0.01, False, True, False)


def test_standing_with_the_card_wins_only_once_both_have_searched():
    env = dealt("Cards-v0", lambda *places: len(set(places)) == 1)
    search, say = env.game.search, env.game.first_message
    assert [play(env, say, say), play(env, search, say), play(env, say, search)] == [GOES_ON, GOES_ON, WON]


def test_a_finder_who_has_left_must_come_back():
    env = dealt("Cards-v0", lambda *places: len(set(places)) == 1)
    home, search = int(env.batch.rules.state.card[0]), env.game.search
    away = int(env.game.world.adjacent[home].argmax())
    assert [play(env, search, home), play(env, away, search), play(env, home, home)] == [GOES_ON, GOES_ON, WON]


def test_a_win_on_the_last_move_is_a_win():
    for last, ending in [(16, WON), (17, LOST)]:
        env = dealt("Cards-v0", lambda *places: len(set(places)) == 1)
        assert [play(env, 17, 17) for _ in range(49)] == [GOES_ON] * 49
        assert play(env, 16, last) == ending


def test_a_walk_round_the_yard():
    """Squares 0 to 3 are the top row, and square 4 lies under square 0, to the left of the wall."""
    env = dealt("CardsMaze-v0", lambda *places: places == (4, 3, 1), board=YARD, regions=3)
    up, _, left, right, wait = range(5)
    step = (-0.001, False, False, False)
    assert play(env, right, left) == step and places_in(env) == [4, 2]
    assert [play(env, up, left), play(env, up, up), play(env, right, wait)] == [step, step, WON]


def test_the_mazes_limit_lets_one_player_tour_every_square_and_return():
    game = cards_env.make_game("CardsMaze-v0")
    squares = len(game.world.board)
    assert game.max_cycles >= 2 * (squares - 1) + squares  # a depth-first tour, then any path


@pytest.mark.parametrize("name", GAMES)
def test_players_and_card_start_on_independent_uniform_squares(name):
    batch = cards_env.make_batch(name, 30_000)
    batch.start(seed=0)
    rules, world = batch.rules, batch.game.world
    places = [*(player.place for player in rules.state.players), rules.state.card]
    chance = world.sizes / 231 if name == "Cards-v0" else np.full(231, 1 / 231)
    assert all(chisquare(np.bincount(each), chance * len(each)).pvalue > 0.001 for each in places)
    regions = places if name == "Cards-v0" else world.region_of[np.array(places)]
    assert (regions[2] == rules.secret).all()
    for one, other in [(0, 1), (0, 2), (1, 2)]:
        pairs = np.bincount(16 * regions[one] + regions[other], minlength=256)
        assert chisquare(pairs, np.outer(world.prior, world.prior).ravel() * 30_000).pvalue > 0.001


@pytest.mark.parametrize("name", GAMES)
def test_a_scrambled_channel_keeps_the_timing_and_loses_the_content(name):
    batch = cards_env.make_batch(name, 4000, autoreset=False, channel="scrambled")
    game, speaks = batch.game, np.arange(4000) % 2 == 0
    batch.reset(seed=0)
    actions = {
        "player_0": np.where(speaks, game.first_message + 2, game.search),
        "player_1": np.full(4000, game.search),
    }
    seen = batch.step(actions)[0]
    heard = game.field(seen["player_1"], "just_heard")
    assert (heard.sum(1) == speaks).all() and heard.sum(0) / 2000 == pytest.approx([0.2] * 5, abs=0.035)
    assert game.field(seen["player_0"], "said").sum(0).tolist() == [0, 0, 2000, 0, 0]


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.parametrize("english", [False, True])
def test_overhearing_on_a_muted_channel_is_hearing_on_an_open_one(name, english):
    heard, muted = (cards_env.make_batch(name, 50, False, english=english, channel=c) for c in ("open", "muted"))
    rng, choices = np.random.default_rng(0), heard.game.action_space("player_0").n
    heard.reset(seed=0), muted.reset(seed=0)
    for _ in range(20):
        actions = {seat: rng.integers(choices, size=50) for seat in SEATS}
        heard.step(actions), muted.step(actions)
        for seat, messages in heard.rules.spoken().items():
            muted.rules.overhear(seat, messages)
        np.testing.assert_equal(muted.observe_all(), heard.observe_all())


@pytest.mark.parametrize("name", GAMES)
def test_a_finished_game_stays_as_it_was_without_autoreset(name):
    batch = cards_env.make_batch(name, 20, autoreset=False, max_cycles=2)
    batch.reset(seed=0)
    steps = [batch.step(dict.fromkeys(SEATS, np.full(20, action))) for action in (0, 1, 2, batch.game.first_message)]
    np.testing.assert_equal(steps[3][0], steps[1][0])
    assert not steps[3][1]["player_0"].any() and steps[3][4]["moves"].max() == 2


def test_the_released_games_keep_their_fingerprints():
    assert [cards_env.make_game(name).fingerprint for name in GAMES] == ["3549d488608e22cccbb2", "156cb5b995180d71a419"]


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"regions": 1}, "regions must be a whole number from 2 to 100, not 1"),
        ({"regions": 4.5}, "regions must be a whole number"),
        ({"max_cycles": 0}, "max_cycles must be a whole number from 1"),
        ({"vocabulary": "all"}, "'all'. Choose from: paper, full"),
        ({"english": "yes"}, "'yes'. Choose from: False, True"),
        ({"board": 7}, "board must be a path"),
        ({"phrases": ["top"]}, "phrases must be a path"),
    ],
)
def test_a_bad_option_is_named(name, options, message):
    with pytest.raises(cards_env.InputError, match=message):
        cards_env.make_game(name, **options)
