"""Every view tells the same story as the bare rules: rewards, last observations, last infos and time limits."""

import itertools
import zlib

import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.utils.env_checker import data_equivalence

from cards_env.core.registry import make_rules
from cards_env.core.streams import stream_key
from cards_env.sb3 import make_vec_env, seats_alike

SEED, DEALS = 5, 10


class Scripted:
    """Acts on a hash of what it sees, so it plays the same in every view. With the card it waits, so it can win."""

    def __init__(self, game, seat):
        self.game, self.space = game, game.action_space(seat)

    def reset(self, rng):
        self.moves = 0

    def act(self, observation):
        self.moves += 1
        rng = np.random.default_rng([self.moves, *(zlib.crc32(observation[key]) for key in sorted(observation))])
        if "action_mask" not in observation:
            return rng.integers(self.space.n if isinstance(self.space, spaces.Discrete) else self.space.nvec)
        if "questions_left" in observation:  # it asks half the time, whether it may or not
            return self.space.say(f"is it {rng.integers(99)}?") if rng.integers(2) else rng.integers(self.space.nvec)
        if isinstance(self.space, spaces.MultiDiscrete):  # the mask is about an action's first number
            return np.array([rng.choice(observation["action_mask"].nonzero()[0]), *rng.integers(self.space.nvec[1:])])
        if self.game.field(observation, "found").any() or self.moves % 2:
            return self.game.search
        return rng.choice(observation["action_mask"].nonzero()[0])


def player(game, seat):
    agent = Scripted(game, seat)
    agent.reset(None)
    return agent


def by_the_rules(case, deal):
    """For each seat: its total reward, last observation, and terminated, truncated and success."""
    rules = make_rules(case.name, 1, **case.options)
    rules.deal(np.zeros(1, int), stream_key(SEED, "deal"), np.array([deal]))
    game, total = rules.game, 0.0
    players = {seat: player(game, seat) for seat in game.seats}

    def seen(seat):
        return {key: array[0].copy() for key, array in rules.observations[seat].items()}

    for turn in itertools.cycle(game.turns):
        movers = turn if rules.to_move(game.seats[0]) is None else [s for s in game.seats if rules.to_move(s)[0]]
        for seat in movers:
            rules.actions[seat][0] = players[seat].act(seen(seat))
        rules.step(np.ones(1, bool))
        for seat in rules.spoken().keys() & set(movers):
            rules.overhear(seat, rules.spoken()[seat])
        total += rules.reward.item()
        if rules.terminated[0] or rules.truncated[0]:
            break
    ending = rules.terminated.item(), rules.truncated.item(), rules.success.item()
    return {seat: (total, seen(seat), *ending) for seat in game.seats}


def check(case, deal, seat, total, last, *ending):
    expected_total, expected_last, *expected_ending = by_the_rules(case, deal)[seat]
    assert total == pytest.approx(expected_total, abs=1e-5)
    assert data_equivalence(dict(sorted(last.items())), dict(sorted(expected_last.items())), exact=True)
    assert list(ending) == expected_ending


def row(observations, index):
    return {key: array[index] for key, array in observations.items()}


def test_the_script_meets_every_kind_of_ending(case):
    """As (terminated, truncated, success). Blind moves seldom win on a large board."""
    endings = {by_the_rules(case, deal).popitem()[1][2:] for deal in range(3 * DEALS)}
    win, wrong_pick, time_limit = (True, False, True), (True, False, False), (False, True, False)
    if "regions" in case.options:
        assert win in endings
    else:
        assert time_limit in endings or endings == {win, wrong_pick}


def test_parallel(case):
    env = case.parallel_env()
    for deal in range(DEALS):
        observations, infos = env.reset(seed=None if deal else SEED)
        players = {seat: player(env.game, seat) for seat in env.agents}
        totals, keys = dict.fromkeys(env.agents, 0.0), {seat: set(info) for seat, info in infos.items()}
        while env.agents:
            movers = [seat for seat in env.agents if observations[seat].get("my_turn", True)]
            actions = {seat: players[seat].act(observations[seat]) for seat in movers}
            observations, rewards, terminated, truncated, infos = env.step(actions)
            for seat in totals:
                totals[seat] += rewards[seat]
                assert observations[seat] in env.observation_space(seat) and set(infos[seat]) == keys[seat]
        for seat, total in totals.items():
            check(
                case, deal, seat, total, observations[seat], terminated[seat], truncated[seat], infos[seat]["success"]
            )


def test_aec(case):
    env = case.env()
    for deal in range(DEALS):
        env.reset(seed=None if deal else SEED)
        players, totals = {seat: player(env.game, seat) for seat in env.agents}, dict.fromkeys(env.agents, 0.0)
        for seat in env.agent_iter():
            observation, reward, terminated, truncated, info = env.last()
            totals[seat] += reward
            if terminated or truncated:
                check(case, deal, seat, totals.pop(seat), observation, terminated, truncated, info["success"])
            env.step(None if terminated or truncated else players[seat].act(observation))
        assert not totals


def test_single_seat(case, seat):
    env = case.single(seat=seat, partner=Scripted)
    for deal in range(DEALS):
        observation, info = env.reset(seed=None if deal else SEED)
        agent, total, terminated, truncated = player(env.unwrapped.game, seat), 0.0, False, False
        while not (terminated or truncated):
            observation, reward, terminated, truncated, info = env.step(agent.act(observation))
            total += reward
        check(case, deal, seat, total, observation, terminated, truncated, info["success"])


def play_many(case, seats, games, observations, step, waits=False):
    """Drives `games` games through two deals each. `step` gives observations, rewards, and a row's ending or None."""
    game = case.make_game()
    rows = [(seat, index) for seat in seats for index in range(games)]
    players, totals, played = [player(game, seat) for seat, _ in rows], np.zeros(len(rows)), np.zeros(len(rows), int)
    resetting = []
    while played.min() < 2:
        actions = np.array([agent.act(row(observations, at)) for at, agent in enumerate(players)])
        observations, rewards, endings = step(actions)
        totals += rewards
        finished = [at for at, ending in enumerate(endings) if ending]
        for at in finished:
            check(case, rows[at][1] + played[at] * games, rows[at][0], totals[at], *endings[at])
            totals[at], played[at] = 0, played[at] + 1
        for at in resetting if waits else finished:
            players[at].reset(None)
        resetting = finished


@pytest.mark.parametrize("mode", ["NextStep", "SameStep", "Disabled"])
def test_vector(case, seat, mode):
    env = case.vector(3, seat=seat, partner=Scripted, autoreset_mode=mode)

    def step(actions):
        observations, rewards, terminated, truncated, info = env.step(actions)
        over, endings = terminated | truncated, [None] * 3
        for at in over.nonzero()[0]:
            last = info["final_obs"][at] if mode == "SameStep" else row(observations, at)
            endings[at] = last, terminated[at], truncated[at], info.get("final_info", info)["success"][at]
        if mode == "Disabled" and over.any():
            observations, _ = env.reset(options={"reset_mask": over})
        return observations, rewards, endings

    play_many(case, [seat], 3, env.reset(seed=SEED)[0], step, waits=mode == "NextStep")


def play_through_sb3(case, env):
    def ending(info):
        truncated = info["TimeLimit.truncated"]
        return info["terminal_observation"], not truncated, truncated, info["success"]

    def step(actions):
        observations, rewards, dones, infos = env.step(actions)
        return observations, rewards, [done and ending(info) for done, info in zip(dones, infos, strict=True)]

    play_many(case, env.seats, 3, env.reset(), step)


def test_sb3_beside_a_partner(case, seat):
    play_through_sb3(case, make_vec_env(case.name, 3, seat, Scripted, SEED, **case.options))


def test_sb3_self_play(case):
    if seats_alike(case.make_game()):
        play_through_sb3(case, make_vec_env(case.name, 3, partner="self", seed=SEED, **case.options))
    else:
        with pytest.raises(ValueError, match="cannot share a policy"):
            make_vec_env(case.name, 3, partner="self", **case.options)


def test_batch(case):
    batch = case.make_batch(3)
    game, observations = batch.game, batch.reset(SEED)
    players = [{seat: player(game, seat) for seat in game.seats} for _ in range(3)]
    totals, played = {seat: np.zeros(3) for seat in game.seats}, np.zeros(3, int)
    while played.min() < 2:
        actions = {
            seat: [
                team[seat].act(row(observations[seat], at)) if games[at] else None for at, team in enumerate(players)
            ]
            for seat, games in batch.movers().items()
        }
        observations, rewards, terminated, truncated, info = batch.step(actions)
        for seat in game.seats:
            totals[seat] += rewards[seat]
        for place, at in enumerate((terminated | truncated).nonzero()[0]):
            for seat in game.seats:
                ending = terminated[at], truncated[at], info["success"][at]
                check(case, at + 3 * played[at], seat, totals[seat][at], row(info["final_obs"][seat], place), *ending)
                totals[seat][at] = 0
                players[at][seat].reset(None)
            played[at] += 1
