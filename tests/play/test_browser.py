"""Whole games in headless Chromium."""

import threading
from contextlib import ExitStack

import pytest

from cards_bench import read_run
from cards_bench.play.opening import open_session
from cards_bench.play.server import make_server
from cards_env import InputError, make_batch

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=60_000)  # kernels may have to be compiled

SCRIPT = "<script>document.title='x'</script><b>top</b> left"
ARROWS = ["ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"]


@pytest.fixture
def visit(tmp_path, page):
    with ExitStack() as stack:

        def visit(game, partner, seat=None, seed=1, **options):
            session = stack.enter_context(open_session(game, partner, seat, tmp_path, seed, options))
            server = make_server(session, 0)
            assert server.effective_host == "127.0.0.1"
            with pytest.raises(InputError, match="Cannot listen on port"):
                make_server(session, int(server.effective_port))
            thread = threading.Thread(target=server.run, daemon=True)
            thread.start()
            stack.callback(server.task_dispatcher.shutdown)
            stack.callback(thread.join, 10)
            stack.callback(server.trigger.pull_trigger, lambda: server.asyncore.close_all(server._map))
            stack.callback(page.goto, "about:blank")
            page.goto(f"http://127.0.0.1:{server.effective_port}/")
            expect(page.locator("#tally")).to_have_text("Game 1")
            return session

        yield visit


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
    return paths[batch.rules.card[0]]


def test_a_game_in_the_maze_with_chat_a_reload_and_a_second_tab(visit, page, tmp_path):
    seed = min(range(40), key=lambda seed: abs(len(path_to_card(seed)) - 6))
    visit("CardsMaze-v0", "gricebot", seed=seed)
    page.keyboard.press("Enter")
    page.get_by_label("Message").fill(SCRIPT)
    page.keyboard.press("Enter")
    expect(page.locator(".chat .mine p")).to_have_text(SCRIPT)
    expect(page.locator(".chat .mine small")).to_contain_text("read as “top left”")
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

    row = read_run(tmp_path).episodes.iloc[0]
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


def test_a_game_over_regions_is_lost_at_the_limit(visit, page):
    visit("Cards-v0", "listenerbot", max_cycles=2)
    page.get_by_role("button", name="middle").click()
    expect(page.locator(".count")).to_have_text("Move 1 of 2")
    page.keyboard.press(" ")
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
    assert read_run(tmp_path).episodes["success"].tolist() == [True, False]


def test_a_game_without_a_screen_is_played_in_words(visit, page):
    visit("ColorReference-v0", "random", symbols=3, message_length=2)
    expect(page.get_by_alt_text("What you see")).to_be_visible()
    page.get_by_label("Move").fill("green")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("A move is 2 numbers from 0 to 2")
    page.get_by_label("Move").fill("2 0")
    page.keyboard.press("Enter")
    expect(page.locator(".film img")).to_have_count(3)
