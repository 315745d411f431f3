"""A whole game of SixCards in headless Chromium."""

import numpy as np
import pytest

from cards_bench import read_run
from cards_env import make_agent
from cards_env.cards.six.game import DROP, PICK_UP
from cards_env.cards.six.messages import Message

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=60_000)  # kernels may have to be compiled

KEYS = ["ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight", "Space", "+"]
CHATTER = "<b>lovely</b> weather"


def test_a_game_is_won_with_keys_clicks_and_typed_words(visit, page, tmp_path):
    """After the first moves, a second collector decides what the person does."""
    (board := tmp_path / "room.txt").write_text("........\n" * 8)
    session = visit("SixCards-v0", "collector", board=str(board))
    game, count = session.batch.game, page.locator(".count")

    def type_in(text):
        page.get_by_label("Message").fill(text)
        page.keyboard.press("Enter")

    type_in(CHATTER)
    expect(page.locator(".chat .mine p")).to_have_text(CHATTER)
    expect(page.locator(".chat .mine small")).to_contain_text("read nothing")
    row, column = divmod(session.state()["view"]["here"], 8)
    goal = f"row {(row + 1, row - 1)[row > 3]}, column {column}"
    page.get_by_title(goal, exact=True).click()
    expect(page.locator(".square.me")).to_have_attribute("title", goal)

    person = make_agent("collector", game, "player_0")
    person.reset(np.random.default_rng(0))
    while not (state := session.state())["over"]:
        action = person.act(session.batch.observe_one("player_0"))
        if action[0] <= PICK_UP:
            page.keyboard.press(KEYS[action[0]])
        elif action[0] >= DROP:
            page.locator(".hand button").nth(int(action[0] - DROP)).click()
        else:
            type_in(game.words(Message(action[0] - PICK_UP, *action[1:])))
        count.filter(has_text=f"Move {state['view']['moves'] + 1} of").or_(
            page.locator("#next:visible")
        ).first.wait_for()
    expect(page.get_by_role("status")).to_contain_text("You won together")
    expect(page.locator(".overview :is(.mine, .partner)")).to_have_count(6)
    page.get_by_role("slider").fill("0")
    expect(page.locator(".maze .card")).to_have_count(52)

    row = read_run(tmp_path / "run").episodes.iloc[0]
    assert row["success"] and row["said_0"].startswith(CHATTER) and 0 < row["true_0"] <= row["statements_0"]
