"""What the referee shows an agent, and what it writes down."""

import numpy as np
import pandas as pd
import pytest

import cards_env
from cards_bench.analysis.statistics import share
from cards_bench.episodes import play
from cards_env import BatchAgent, CannotPlay, encode

CHANNELS = ["open", "muted", "scrambled"]


class NamesPosition(BatchAgent):
    def act_batch(self, observations, live):
        return encode(list(map(str, self.game.targets(observations))))


class PicksPosition(BatchAgent):
    def act_batch(self, observations, live):
        return np.array([int(text or 0) for text in self.game.texts(observations)])


@pytest.mark.parametrize("game", ["ColorReference-v0", "GridReference-v0"])
def test_naming_the_targets_position_tells_the_listener_nothing(game):
    rows = play(game, [NamesPosition, PicksPosition], 3000)
    assert rows["success"].mean() == pytest.approx(1 / 3, abs=0.025)


def test_a_real_listener_gets_no_more_from_the_position_than_from_silence():
    rows = play("ColorReference-v0", [NamesPosition, "l0"], 2000, channel=CHANNELS)
    success = rows.groupby("channel")["success"].mean()
    assert success["open"] == pytest.approx(success["scrambled"], abs=0.035)
    assert success["open"] < success["muted"] + 0.035 < 0.5


def test_scrambling_replays_the_next_deals_messages_with_their_timing():
    said, heard = [], []

    class Talker(BatchAgent):
        def act_batch(self, observations, live):
            message = self.rng.integers(-1, 5, len(live))  # -1 is silence
            said.append(message)
            return np.where(message < 0, self.game.search, self.game.first_message + message)

    class Hearer(BatchAgent):
        def act_batch(self, observations, live):
            heard.append(self.game.hear(observations)[0])
            return np.full(len(live), self.game.first_message)  # it never searches, so every game runs to the limit

    play("Cards-v0", [Talker, Hearer], 7, channel=CHANNELS, max_cycles=6)
    spoken, (opened, muted, scrambled) = np.array(said[:5]), np.reshape(heard, (3, 6, 7))[:, 1:]
    assert (opened == spoken).all() and (muted == -1).all() and (scrambled == np.roll(spoken, -1, axis=1)).all()


def test_rows_agree_with_a_plain_loop_over_the_pettingzoo_view():
    rows = play("Cards-v0", "truthful,listenerbot", 20, seed=5, max_cycles=15)
    env = cards_env.parallel_env("Cards-v0", max_cycles=15)
    team = zip(["truthful", "listenerbot"], env.possible_agents, strict=True)
    agents = {seat: cards_env.make_agent(name, env.unwrapped.game, seat) for name, seat in team}
    for row in rows.itertuples():
        observations, infos = env.reset(seed=5 if row.episode == 0 else None)
        moves = 0
        for agent in agents.values():
            agent.reset(np.random.default_rng(0))
        while env.agents:
            observations, *_, infos = env.step({seat: agents[seat].act(observations[seat]) for seat in env.agents})
            moves += 1
        assert (row.success, row.moves) == (infos["player_0"]["success"], moves)
    assert 0 < rows["success"].sum() < 20 and (rows.loc[~rows["success"], "moves"] == 15).all()


def test_writing_into_an_observation_or_the_game_changes_nothing():
    class Tidy:
        def __init__(self, game, seat):
            self.search = game.search

        def reset(self, rng): ...

        def act(self, observation):
            return self.search

    class Vandal(Tidy):
        def __init__(self, game, seat):
            super().__init__(game, seat)
            game.likelihood[...] = 1

        def act(self, observation):
            for array in observation.values():
                array[...] = 1
            return self.search

    tidy, vandal = (play("Cards-v0", [agent, "truthful"], 50).drop(columns="team") for agent in (Tidy, Vandal))
    pd.testing.assert_frame_equal(tidy, vandal)
    assert tidy["success"].any()


def test_people_score_as_they_did(corpus_path):
    options = {"corpus": corpus_path, "split": "dev"}
    rows = play("ColorReference-v0", "human,human", channel=CHANNELS, **options)
    assert round(rows["success"].mean(), 4) == 0.9040 and set(rows["channel"]) == {"open"}
    rows = play("ColorReference-v0", "human,l0", 3000, **options)
    assert share(rows["success"]).high > 0.83
    with pytest.raises(CannotPlay, match="only with the human speaker_0"):
        play("ColorReference-v0", "truthful,human", **options)
