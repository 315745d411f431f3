"""What a partner's report does to an agent's search."""

import numpy as np
import pytest

from cards_env import make_agent, make_batch

BOTS = "listenerbot", "dialogbot", "gricebot"


def moves_to_find(name, game_name, act, deals):
    """Beside a partner who stays put. It speaks once, of a random area, unless the card is there."""
    batch, rng = make_batch(game_name, deals, False, english=True), np.random.default_rng(0)
    game, seen = batch.game, batch.reset(3)["player_0"]
    squares = [rng.choice(np.flatnonzero(game.world.region_of == region)) for region in batch.rules.secret]
    if game_name == "CardsMaze-v0":
        squares = [batch.rules.scene(deal).card for deal in range(deals)]
    areas = [list(game.places)[area] for area in rng.integers(9, size=deals)]
    partner = [
        game.sentences(act, area)[0] if act and not game.places[area][square] else "hello"
        for area, square in zip(areas, squares, strict=True)
    ]
    agent, moves = make_agent(name, game, "player_0"), np.zeros(deals)
    agent.reset_batch(np.ones(deals, bool), rng)
    while (seeking := batch.live & ~game.field(seen, "found").any(1)).any():
        moves += seeking
        seen = batch.step({"player_0": agent.act_batch(seen, batch.live), "player_1": partner})[0]["player_0"]
        partner = np.full(deals, game.search)
    return moves


@pytest.mark.parametrize("name", BOTS)
def test_a_true_report_of_a_search_saves_moves_and_one_of_a_position_changes_nothing(name):
    untold, searched, am_at = (moves_to_find(name, "Cards-v0", act, 400) for act in (None, "searched", "am at"))
    assert searched.mean() < untold.mean() and (am_at == untold).all()
