"""A seat's picture shows what that seat knows, and no more."""

import gymnasium
import numpy as np
import pytest

import cards_env
from cards_env.sb3 import make_vec_env


@pytest.mark.parametrize("mode", ["ansi", "rgb_array"])
def test_a_seats_render_does_not_change_with_what_it_cannot_see(case, seat, mode):
    env = case.single(seat=seat, render_mode=mode).unwrapped
    env.reset(seed=0)
    rules, before = env.seat.rules, env.render()
    own = {key: array.copy() for key, array in rules.observations[seat].items()}
    rules.secret[:] += 1
    for array in [*rules.observations[env.seat.other].values(), *[rules.hidden] * (rules.hidden is not None)]:
        array[...] = 0
    if hasattr(rules, "place_of"):
        rules.state.card[:] = rules.state.players[1 - rules.game.seats.index(seat)].place[:] = 1
    assert np.array_equal(env.render(), before) and all(
        (own[key] == rules.observations[seat][key]).all() for key in own
    )


def test_the_listener_is_shown_the_target_only_as_a_spectator():
    def text(**options):
        env = gymnasium.make("cards_env/ColorReference-v0", partner="truthful", render_mode="ansi", **options)
        env.reset(seed=0)
        return env.render()

    assert "target" not in text() and "heard" in text() and "target" in text(view="spectator")
    both = cards_env.parallel_env("ColorReference-v0", render_mode="ansi", view="speaker_0")
    seen = both.reset(seed=0)[0]["speaker_0"]
    assert f"{both.game.targets(seen)} target" in both.render() and "heard" not in both.render()
    with pytest.raises(cards_env.InputError, match="spectator, speaker_0, listener_0"):
        text(view="dealer")


def test_a_cards_player_sees_the_card_once_it_has_found_it_and_what_it_hears():
    env = cards_env.parallel_env("Cards-v0", render_mode="ansi", view="player_0", regions=2, channel="muted")
    seen = env.reset(seed=0)[0]
    assert "not found" in env.render() and "player_1: unseen" in env.render()
    while not env.game.field(seen["player_0"], "found").any():
        here = env.game.field(seen["player_0"], "region").argmax()
        action = 1 - here if env.game.field(seen["player_0"], "searched")[here] else env.game.search
        seen = env.step({"player_0": action, "player_1": env.game.first_message})[0]
    assert f"card is in region {env.game.field(seen['player_0'], 'found').argmax()}" in env.render()
    assert "says" not in env.render()


def test_vector_views_draw_their_seat():
    options = {"partner": "random", "render_mode": "rgb_array"}
    one = gymnasium.make("cards_env/ColorReference-v0", seat="speaker_0", **options)
    many = gymnasium.make_vec("cards_env/ColorReference-v0", 2, seat="speaker_0", **options)
    sb3 = make_vec_env("ColorReference-v0", 2, "speaker_0", seed=0, **options)
    one.reset(seed=0), many.reset(seed=0), sb3.reset()
    assert (one.render() == many.render()[0]).all() and (one.render() == sb3.get_images()[0]).all()
