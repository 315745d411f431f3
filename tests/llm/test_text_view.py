import re

import numpy as np
import pytest

import cards_env
from cards_env import text_view

# Where a message is an act with details, a sentence names it. These have one of each act.
SENTENCES = {
    "SixCards-v0": [
        "7H is at row 3, column 12", "I hold 7H", "I am at top left", "I have searched left", "where is 7H",
        "let us collect hearts 4 to 9", "I will fetch 7H", "yes", "no",
    ],
}  # fmt: skip


def seated(name, seat, colors="numbers", **options):
    env = cards_env.parallel_env(name, **options)
    observations, _ = env.reset(seed=0)
    return env, text_view(env.unwrapped.game, seat, colors), observations[seat]


@pytest.mark.parametrize("name", cards_env.games())
def test_a_game_can_be_played_by_the_names_of_its_moves(name):
    options = cards_env.core.registry.game_options(name)
    env = cards_env.env(name, **{key: 4 for key in ("max_cycles", "symbols") if key in options})
    env.reset(seed=1)
    views, rng = {seat: text_view(env.unwrapped.game, seat) for seat in env.agents}, np.random.default_rng(0)
    for seat in env.agent_iter():
        seen, _, terminated, truncated, _ = env.last()
        view, action = views[seat], None
        if not (terminated or truncated):
            moves, prompt = view.moves(seen), view.prompt(seen)
            assert view.rules() and all(move in prompt for move in moves)
            if "action_mask" in seen:
                said = {int(view.action(f"say {text}", seen)[0]) for text in SENTENCES.get(name, [])}
                said |= {len(moves)} if isinstance(view.action("ask why?", seen), str) else set()
                assert sorted([*moves.values(), *said]) == seen["action_mask"].nonzero()[0].tolist()
            move = rng.choice(list(moves)) if moves else "teal"  # a dialog's speaker has only its own words
            action = view.read(f"Let me think.\nMove: {move}", seen)
            assert action == moves.get(move, move)
        env.step(action)


@pytest.mark.parametrize(
    ("reply", "action"),
    [
        ("2", 1),
        ("**Move:** 3.", 2),
        ("Not 1.\nanswer: Colour 2", 1),
        ("Move: 1\nNo, wait.\nMove: 3", 2),
        ("<think>Move: 1</think>2", 1),
        ("<think>Move: 1", None),
        ("", None),
        ("Move: 0", None),
        ("Move: 4", None),
        ("Move: 1 or 2", None),
        ("It is not 2.", None),
        ("Move: 1\n</think>\n2", 1),
        ("Move: 1\n</think>", None),
        ("Move: 1\n</think>\nI cannot tell.", None),
        ("Move: 2\n<think>Move: 1</think>", 1),
        ("Move: 1\nNo wait, my final move: 3", 2),
        ("Move: 1\nThat is my best move: it is the bluest.", 0),
        ("The final answer is: $\\boxed{2}$", 1),
        ("Move: <1> or <2>", None),
        ("Move: -1", None),
        ("Remove: 1", None),
    ],
)
def test_nothing_is_guessed_from_a_reply(reply, action):
    _, view, seen = seated("ColorReference-v0", "listener_0")
    assert view.read(reply, seen) == action


@pytest.mark.parametrize(
    "reply",
    [
        "Move:\nsearch",
        "**Move:**\n\n- `search`\n\nIt may be here.",
        "Move:\n```text\nsearch\n```",
        "```\nsearch\n```",
        "Final move: search",
        "### Final Move: Search.",
        "Move: <search>",
        "Move: **[search]**",
        "__Move__: 'search'",
        "I have not looked here. Move: search",
        "Here is my move: search",
        "<answer>search</answer>",
        '{"reason": "It may be here.", "move": "search"}',
        "Move: search<|im_end|>",
    ],
)
def test_a_move_is_read_in_the_forms_that_models_write(reply):
    env, view, seen = seated("Cards-v0", "player_0")
    assert view.read(reply, seen) == env.unwrapped.game.search


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ("green", "green"),
        ("The others are red and pink. Message: green", "green"),
        ("the others are red so Message: green", "green"),
        ("The others are red.\nMessage:\ngreen\nThe others are red.", "green"),
        ("The others are red.\nMessage: teal\n</think>\n\ngreen", "green"),
        ("<think>Red?</think>Red!</think>green", "green"),
        ("<Thinking>The others are red</Thinking>green", "green"),
        ("[THINK]The others are red[/THINK]green", "green"),
        ("<|channel|>analysis<|message|>Red<|end|><|start|>assistant<|channel|>final<|message|>green", "green"),
        ("analysisThe others are red.assistantfinalgreen", "green"),
        ("Message: green (Reason: the others are red)", "green"),
        ("Message: green\nWhy this message: the others are red", "green"),
        ('{"message": "green", "reasoning": "the others are red"}', "green"),
        ("Message: <green>", "green"),
        ("Message: Green. Not the dull one (that is olive)", "Green. Not the dull one (that is olive)"),
        ("The others are red and pink. I would say green.", None),
        ("The others are red\ngreen", None),
        ("Reasoning: the others are red", None),
        ("<think>The others are red", None),
        ("The others are red. Message:", None),
        ("Message: <your words>", None),
    ],
)
def test_a_speakers_reasoning_is_not_sent(reply, message):
    _, view, seen = seated("ColorReference-v0", "speaker_0")
    assert view.read(reply, seen) == message


@pytest.mark.parametrize("name", ["Cards-v0", "CardsMaze-v0"])
def test_the_rules_say_where_every_message_is_true(name):
    env, view, _ = seated(name, "player_0", vocabulary="full")
    game, told = env.unwrapped.game, set()
    for region, directions in re.findall(r"^Region (\d+): (.*?);", view.rules(), re.MULTILINE):
        told |= {(words, int(region)) for words in directions.split(", ")}
    for words, regions in re.findall(r'^"(.*)" is true of these regions: (.*)\.', view.rules(), re.MULTILINE):
        told |= {(words, int(region)) for region in regions.split(", ")}
    assert told == {(game.messages[message].words, region) for message, region in np.argwhere(game.truth)}
    assert "Region 11: bottom, left;" in view.rules()


def test_the_maze_says_where_its_regions_are():
    _, view, seen = seated("CardsMaze-v0", "player_0")
    assert "Region 0: top, left; within rows 1 to 4 and columns 1 to 2." in view.rules()
    row, column, region = re.search(r"row (\d+), column (\d+), in region (\d+)", view.prompt(seen)).groups()
    bounds = re.search(rf"Region {region}: .* rows (\d+) to (\d+) and columns (\d+) to (\d+)", view.rules())
    top, bottom, left, right = map(int, bounds.groups())
    assert top <= int(row) <= bottom and left <= int(column) <= right


def test_colours_go_as_numbers_or_as_a_picture():
    env, view, seen = seated("ColorReference-v0", "speaker_0")
    hue, saturation, lightness = env.unwrapped.game.contexts(seen)[2]
    assert f"Colour 3: hsl({hue}, {saturation}%, {lightness}%)" in view.prompt(seen) and view.picture(seen) is None
    assert f"The target is colour {seen['target'].argmax() + 1}." in view.prompt(seen)
    assert view.read("Message: the dull one", seen) == "the dull one" and view.read("a" * 513, seen) is None

    _, view, seen = seated("GridReference-v0", "listener_0", "picture")
    shown = {colour for _, colour in view.picture(seen).getcolors(100_000)}
    assert shown >= set(map(tuple, view.game.rgb(seen).reshape(-1, 3).tolist()))
    assert "hsl" not in view.prompt(seen) and "The target is" not in view.prompt(seen)


def test_cards_recalls_what_was_heard_and_refuses_an_illegal_move():
    env, view, seen = seated("Cards-v0", "player_0", english=True)
    far = np.flatnonzero(seen["action_mask"] == 0)[-1]
    assert view.read(f"Move: travel {far}", seen) is None
    assert view.read('Move: say "Try the Loop"', seen) == "Try the Loop"
    assert view.read("Move: say my next move: <left>", seen) == "my next move: <left>"
    for said in ("go left", env.unwrapped.game.search):
        prompt = view.prompt(env.step({"player_0": view.idle(seen), "player_1": said})[0]["player_0"])
    assert 'Your partner has said: "go left"' in prompt and "searched: none" in prompt
