import numpy as np
import pytest

import cards_env
from cards_env import text_view


def seated(name, seat, colors="numbers", **options):
    env = cards_env.parallel_env(name, **options)
    observations, _ = env.reset(seed=0)
    return env, text_view(env.unwrapped.game, seat, colors), observations[seat]


@pytest.mark.parametrize("name", cards_env.games())
def test_a_game_can_be_played_by_the_names_of_its_moves(name):
    options = cards_env.registry.game_options(name)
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
                assert sorted(moves.values()) == seen["action_mask"].nonzero()[0].tolist()
            move = rng.choice(list(moves))
            action = view.read(f"Let me think.\nMove: {move}", seen)
            assert action == moves[move]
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
    ],
)
def test_nothing_is_guessed_from_a_reply(reply, action):
    _, view, seen = seated("ColorReference-v0", "listener_0")
    assert view.read(reply, seen) == action


def test_colours_go_as_numbers_or_as_a_picture():
    env, view, seen = seated("ColorReference-v0", "speaker_0")
    hue, saturation, lightness = env.unwrapped.game.contexts(seen)[2]
    assert f"Colour 3: hsl({hue}, {saturation}%, {lightness}%)" in view.prompt(seen) and view.picture(seen) is None
    assert f"The target is colour {seen['target'].argmax() + 1}." in view.prompt(seen)
    assert view.read("Message: the dull one", seen) == "the dull one" and view.read("a" * 513, seen) is None

    _, view, seen = seated("GridReference-v0", "listener_0", "picture")
    shown = {colour for _, colour in view.picture(seen).getcolors(100_000)}
    assert shown >= set(map(tuple, view.rgb(seen).reshape(-1, 3).tolist()))
    assert "hsl" not in view.prompt(seen) and "The target is" not in view.prompt(seen)


def test_cards_recalls_what_was_heard_and_refuses_an_illegal_move():
    env, view, seen = seated("Cards-v0", "player_0", english=True)
    far = np.flatnonzero(seen["action_mask"] == 0)[-1]
    assert view.read(f"Move: travel {far}", seen) is None
    assert view.read('Move: say "Try the Loop"', seen) == "Try the Loop"
    for said in ("go left", env.unwrapped.game.search):
        prompt = view.prompt(env.step({"player_0": view.idle(seen), "player_1": said})[0]["player_0"])
    assert 'Your partner has said: "go left"' in prompt and "searched: none" in prompt
