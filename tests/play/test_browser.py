"""Whole games in headless Chromium."""

from functools import cache

import pytest

from cards_bench import read_run
from cards_env import make_batch

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=60_000)  # kernels may have to be compiled

SCRIPT = "<script>document.title='x'</script><b>top</b> left"
ARROWS = ["ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"]


@cache
def path_to_card(seed):
    """The arrow keys that lead there, found by looking at the hidden state."""
    batch = make_batch("CardsMaze-v0")
    seen, board = batch.reset(seed)["player_0"], batch.game.world.board
    start = board.number[tuple(batch.game.field(seen, "square")[0])]
    paths, frontier = {start: []}, [start]
    for square in frontier:
        for key, beside in zip(ARROWS, board.neighbours[square], strict=True):
            if beside >= 0 and beside not in paths:
                paths[beside] = [*paths[square], key]
                frontier.append(beside)
    return paths[batch.rules.scene(0).card]


def test_a_game_in_the_maze_with_chat_a_reload_and_a_second_tab(visit, page, tmp_path):
    seed = min(range(40), key=lambda seed: abs(len(path_to_card(seed)) - 6))
    visit("CardsMaze-v0", "gricebot", seed=seed)
    page.keyboard.press("Enter")
    page.get_by_label("Message").fill(SCRIPT)
    page.keyboard.press("Enter")
    expect(page.locator(".chat .mine p")).to_have_text(SCRIPT)
    expect(page.locator(".chat .mine small")).to_contain_text("read as “the card is at the top left”")
    assert page.locator(".chat b").count() == 0 and page.title() != "x"

    board = "document.querySelector('canvas').toDataURL()"
    plain = page.evaluate(board)
    page.locator(".chat .mine p").hover()
    assert page.evaluate(board) != plain
    page.mouse.move(0, 0)
    assert page.evaluate(board) == plain

    page.get_by_label("Message").fill("half a thou")
    page.reload()
    expect(page.get_by_label("Message")).to_have_value("half a thou")
    expect(page.locator(".chat .mine p")).to_have_text(SCRIPT)

    first, *rest = path_to_card(seed)
    with page.context.new_page() as second:
        second.goto(page.url)
        expect(second.locator(".count")).to_contain_text("Move 1 of")
        second.keyboard.press(first)
        expect(second.locator(".count")).to_contain_text("Move 2 of")
    for move, key in enumerate(rest, 2):
        expect(page.locator(".count")).to_contain_text(f"Move {move} of")
        page.keyboard.press(key)
    expect(page.get_by_role("status")).to_contain_text("You found it!")
    page.get_by_role("button", name="Wait for partner").click()
    expect(page.get_by_role("status")).to_contain_text("You won together")

    row = read_run(tmp_path / "run").episodes.iloc[0]
    assert (row["team"], row["success"], row["said_0"]) == ("person,gricebot", True, SCRIPT)
    expect(page.locator(".legend")).to_contain_text("where it believed the card to be")
    page.get_by_role("slider").fill("1")
    expect(page.locator(".frame")).to_have_text(f"move 1 of {row['moves']}")
    page.get_by_role("button", name="Next game").click()
    expect(page.locator("#tally")).to_have_text("Game 2 · won 1 of 1")


def test_a_click_travels_to_a_far_region_and_the_partner_is_heard(visit, page):
    session = visit("Cards-v0", "truthful", seed=2)
    world, view = session.batch.game.world, session.state()["view"]
    hops = world.hops[world.region_of[view["here"]]]
    square = (hops[world.region_of] == 2).argmax()
    box, (y, x) = page.locator("canvas").bounding_box(), (world.board.squares[square] + 0.5) / view["shape"]
    page.mouse.click(box["x"] + x * box["width"], box["y"] + y * box["height"])
    expect(page.locator(".count")).to_have_text("Move 2 of 50")
    state = session.state()
    assert world.region_of[state["view"]["here"]] == world.region_of[square]
    while not state["view"]["chat"]:
        state = session.move(state["turn"], state["view"]["steps"][0][0])  # as from another tab
    expect(page.get_by_role("status")).to_have_text(f"truthful says: “{state['view']['chat'][0]['text']}”")
    expect(page.locator(".rules")).to_contain_text("You and your partner win when")


def test_an_empty_search_a_digit_key_and_the_limit(visit, page):
    def starts_beside_many_and_away_from_the_card(seed):
        here = batch.game.field(batch.reset(seed)["player_0"], "region")[0].argmax()
        return batch.game.world.adjacent[here].sum() > 4 and here != batch.rules.secret[0]

    batch = make_batch("Cards-v0")
    seed = next(filter(starts_beside_many_and_away_from_the_card, range(100)))
    session = visit("Cards-v0", "listenerbot", seed=seed, max_cycles=3)
    expect(page.get_by_label("Key to the shading")).to_contain_text("not searched by you")
    page.keyboard.press(" ")
    expect(page.get_by_role("status")).to_have_text("The card is not in this region.")
    square = next(square for _, square, key in session.state()["view"]["steps"] if key == "1")
    page.keyboard.press("1")
    expect(page.locator(".count")).to_have_text("Move 2 of 3")
    assert session.state()["view"]["here"] == square
    page.get_by_role("button", name="middle").click()
    expect(page.get_by_role("status")).to_contain_text("Out of moves")


def test_describing_a_colour(visit, page):
    visit("ColorReference-v0", "l0")
    page.keyboard.type("the greenest\n")
    expect(page.locator(".share")).to_have_count(3)
    assert sum(int(text[:-1]) for text in page.locator(".share").all_inner_texts()) == pytest.approx(100, abs=1.5)


def test_picking_a_grid(visit, page, tmp_path):
    session = visit("GridReference-v0", "truthful")
    expect(page.locator("blockquote")).to_contain_text("“")
    expect(page.locator(".target")).to_have_count(0)
    page.locator(".object").nth(int(session.batch.rules.secret[0])).click()
    expect(page.get_by_role("status")).to_have_text("That's the one.")
    page.keyboard.press("Enter")
    expect(page.locator("#tally")).to_contain_text("Game 2")
    page.keyboard.press(str(1 + (session.batch.rules.secret[0] + 1) % 3))
    expect(page.get_by_role("status")).to_have_text("truthful meant another.")
    assert read_run(tmp_path / "run").episodes["success"].tolist() == [True, False]


def test_a_game_without_a_screen_is_played_in_words(visit, page):
    visit("ColorReference-v0", "random", symbols=3, message_length=2)
    expect(page.get_by_alt_text("What you see")).to_be_visible()
    page.get_by_label("Move or message").fill("green")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("A move is 2 numbers from 0 to 2")
    page.get_by_label("Move or message").fill("2 0")
    page.keyboard.press("Enter")
    expect(page.locator(".frames img")).to_have_count(3)


def test_typing_during_a_wait_for_the_partner(visit, page, model):
    """The person stands on the card. The model stalls in the middle of "Wait for partner"."""
    model.reply = "Move: wait"
    seed = min(range(40), key=lambda seed: len(path_to_card(seed)))
    visit("CardsMaze-v0", "llm", seed=seed)
    for key in path_to_card(seed):
        page.keyboard.press(key)
    expect(page.get_by_role("status")).to_contain_text("You found it!")
    model.stall()
    page.get_by_role("button", name="Wait for partner").click()
    expect(page.get_by_role("status")).to_contain_text("Waiting for llm")
    page.keyboard.type("top left\nhurry up\nand a third")
    model.awake.set()
    expect(page.locator(".chat .mine p")).to_have_text(["top left", "hurry up"])
    expect(page.get_by_label("Message")).to_have_value("and a third")
    expect(page.locator(".count")).to_contain_text(f"Move {len(path_to_card(seed)) + 3} of")  # the waiting has ended


def test_an_unreadable_reply_in_cards_and_giving_up(visit, page, model, tmp_path):
    model.reply = "Let me think."
    visit("Cards-v0", "llm")
    page.keyboard.press(" ")
    expect(page.get_by_role("note")).to_contain_text("llm's reply could not be read")
    page.keyboard.type("never sent")
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Give up").click()
    expect(page.get_by_role("status")).to_contain_text("You gave up")
    row = read_run(tmp_path / "run").episodes.iloc[0]
    assert (row["success"], row["moves"], row["unparsed_1"]) == (False, 50, 1)
    page.get_by_role("button", name="Next game").click()
    expect(page.locator("#tally")).to_have_text("Game 2 · won 0 of 1")
    expect(page.get_by_role("note")).to_be_hidden()
    expect(page.get_by_label("Message")).to_have_value("")


@pytest.mark.parametrize("seat", ["speaker_0", "listener_0"])
def test_an_unreadable_reply_is_neither_a_pick_nor_silence(visit, page, model, tmp_path, seat):
    model.reply = "Hmm." if seat == "speaker_0" else "<think>Hmm."
    visit("ColorReference-v0", "llm", seat)
    if seat == "speaker_0":
        page.keyboard.type("green\n")
    expect(page.get_by_role("status")).to_have_text("llm's reply could not be read, so this game counts as lost.")
    assert not {"pick", "(silence)"} & set(page.locator("main").inner_text().split())
    row = read_run(tmp_path / "run").episodes.iloc[0]
    assert not row["success"] and row[f"unparsed_{int(seat == 'speaker_0')}"] == 1
    assert not (tmp_path / "run" / "corpus").exists()


def test_a_stall_a_failure_and_a_stop_between_rounds(visit, page, model):
    model.reply = "Message: green"
    session = visit("ColorReference-v0", "llm", "listener_0")
    expect(page.locator("blockquote")).to_have_text("“green”")
    page.keyboard.press("1")
    model.stall()
    page.get_by_role("button", name="Next game").click()
    expect(page.get_by_role("status")).to_contain_text("Waiting for llm")
    expect(page.locator("#tally")).to_contain_text("Game 2")
    expect(page.locator("blockquote")).to_have_text("")

    model.reply = None
    model.awake.set()
    expect(page.get_by_role("alert")).to_contain_text("out of order")
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("out of order")
    assert len(model.requests) == 2

    model.reply = "Message: blue"
    page.get_by_role("button", name="Try again").click()
    expect(page.locator("blockquote")).to_have_text("“blue”")
    expect(page.get_by_role("alert")).to_be_hidden()

    session.stop()
    expect(page.get_by_role("alert")).to_contain_text(f"cards-bench play AGAIN --port {page.url.split(':')[-1][:-1]}")


def test_the_plain_page_lets_a_seat_ask_back_or_pick(visit, page, toys, model, tmp_path):
    model.reply = "Move: say a small one"
    session = visit("AskBack-v0", "llm", "listener_0")
    expect(page.locator(".chat p")).to_have_text(["a small one"])
    model.reply = "Move: say yes"
    page.keyboard.type("2\n")  # a message, though a move has that name
    expect(page.locator(".chat p")).to_have_text(["a small one", "2", "yes"])
    page.get_by_role("button", name=str(session.batch.rules.secret[0]), exact=True).click()
    expect(page.get_by_role("status")).to_have_text("You won together, with a reward of 0.9.")
    expect(page.locator("#tally")).to_have_text("Game 1 · won 1 of 1 · mean reward 0.9")
    row = read_run(tmp_path / "run").episodes.iloc[0]
    assert (row["reward"], row["said_0"], row["said_1"]) == (pytest.approx(0.9), "a small one | yes", "2")
