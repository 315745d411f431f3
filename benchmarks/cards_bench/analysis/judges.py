"""The benchmark's judge of what English means, for games whose rules cannot tell."""

from collections.abc import Callable
from typing import Any

import numpy as np

from cards_env import CannotPlay, Game, Rules
from cards_env.agents import make_batch_agent
from cards_env.core.registry import rules_class
from cards_env.text import is_text

JUDGE = "attentive"  # an agent with `evidence(observations)` and a `version`

# From games and what was said in each, to Pr(message | secret) up to a factor, or None if messages have no meaning.
Evidence = Callable[[np.ndarray, np.ndarray], np.ndarray | None]


def evidence_for(rules: Rules, speaker: str) -> Evidence:
    """By the rules' own table of meanings, or else by the judge, which takes the hearer's seat."""
    hearer = rules.game.partner_of(speaker)
    if (judge := _judge_in(rules.game, hearer)) is None:
        return lambda games, messages: rules.literal(speaker, games, messages)
    seen = rules.observations[hearer]
    return lambda games, messages: judge.evidence({key: seen[key][games] for key in seen} | {"message": messages})


def judge_version(game: Game) -> str | None:
    """The judge of this game's messages, or None if it has none."""
    judges = (_judge_in(game, seat) for seat in game.seats)
    return next((f"{JUDGE} {judge.version}" for judge in judges if judge is not None), None)


def _judge_in(game: Game, hearer: str) -> Any:
    rules = rules_class(game.name)
    judges_itself = rules.literal is not Rules.literal or rules.judge is not Rules.judge
    if judges_itself or game.talk_shares or not is_text(game.observation_space(hearer).get("message")):
        return None
    if game.judged_by_description and hearer in game.turns[0]:
        return None
    try:
        return make_batch_agent(JUDGE, game, hearer)
    except CannotPlay:
        return None
