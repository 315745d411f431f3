"""Games as text, as pictures and as GIFs."""

import numpy as np
import pytest
from PIL import Image

import cards_env
from cards_env import BatchAgent, InputError, gif


class Talker(BatchAgent):
    """Always says the first message, and believes in one region after another."""

    beliefs = np.eye(16)[:1]

    def act_batch(self, observations, live):
        self.beliefs = np.roll(self.beliefs, 1)
        return np.full(len(live), self.game.first_message)


def test_text_shows_the_players_the_card_and_what_was_said():
    env = cards_env.parallel_env("CardsMaze-v0", render_mode="ansi")
    env.reset(seed=0)
    env.step({"player_0": env.game.action_names().index("say top"), "player_1": env.game.search})
    lines, rules = env.render().split("\n"), env.batch.rules
    squares = env.game.world.board.squares[[*(player.place[0] for player in rules.state.players), rules.state.card[0]]]
    assert [lines[row][column] for row, column in squares] == ["0", "1", "A"]
    assert lines[-2].endswith("says 'top'") and "says" not in lines[-1]


def test_a_heat_map_darkens_as_a_belief_sharpens():
    batch = cards_env.make_batch("Cards-v0")
    batch.reset(seed=0)
    plain = batch.rules.draw_picture(0)
    beliefs = [batch.game.prior, np.eye(16)[9]]
    even, sure = (np.array(batch.rules.draw_picture(0, {"player_0": belief}), int) for belief in beliefs)
    darker = np.argwhere((sure < even).all(2))
    assert even.shape[1] > plain.width <= darker[:, 1].min()
    assert len(darker) / (sure != even).any(2).sum() == pytest.approx(batch.game.prior[9])


def test_a_gif_has_a_frame_for_each_move_with_the_beliefs(tmp_path):
    assert cards_env.save_gif(tmp_path / "a.gif", "Cards-v0", [Talker, Talker], max_cycles=3) == (False, 3)
    with Image.open(tmp_path / "a.gif") as saved:
        assert (saved.n_frames, saved.info["duration"]) == (4, 500) and saved.width > 800
        saved.seek(1)
        assert saved.info["duration"] == 1500  # time to read what was said
    assert [path.name for path in tmp_path.iterdir()] == ["a.gif"]


def test_a_long_game_is_thinned_and_keeps_its_end(tmp_path, monkeypatch):
    monkeypatch.setattr(gif, "MOST_FRAMES", 4)
    cards_env.save_gif(tmp_path / "a.gif", "CardsMaze-v0", [Talker, "random"], max_cycles=9)
    with Image.open(tmp_path / "a.gif") as saved:
        assert saved.n_frames == 4  # moves 0, 4, 8 and 9


def test_any_game_saves_and_a_bad_team_is_named(tmp_path):
    assert cards_env.save_gif(tmp_path / "a.gif", "GridReference-v0", ["random", "random"], symbols=3)[1] == 1
    with pytest.raises(InputError, match="a list of agents for player_0 and player_1"):
        cards_env.save_gif(tmp_path / "a.gif", "Cards-v0", "random,random")
