"""A setting's results in a few sentences: how good a newcomer is, with whom, and whether its messages do anything."""

from collections import Counter
from typing import Any

import pandas as pd

from cards_bench.setting_tables import Tables

Score = dict[str, Any]


def summary(tables: Tables) -> list[str]:
    """A paragraph for each newcomer that plays in the setting, or else one about all teams."""
    teams = tables.setting["teams"]
    scores = {name: [each for each in tables.ranked if name in teams[each["team"]]] for name in tables.newcomers}
    paragraphs = [_newcomer(tables, name, own) for name, own in scores.items() if own]
    if paragraphs or not tables.ranked:
        return paragraphs
    best = tables.ranked[0]
    leads = "leads, with" if len(tables.ranked) > 1 else "scores"
    return [f"{tables.team_name(best['team'])} {leads} {_score(tables, best)}.{_verdicts(tables, tables.ranked)}"]


def _newcomer(tables: Tables, name: str, own: list[Score]) -> str:
    place = f"place {tables.ranked.index(own[0]) + 1} of {len(tables.ranked)}"
    text = f"{name} does best {_beside(tables, name, own[0])} ({place})"
    text += f", and worst {_beside(tables, name, own[-1])}" * (len(own) > 1)
    return f"{text}.{_talk(tables, name, own)}{_verdicts(tables, own)}"


def _beside(tables: Tables, name: str, score: Score) -> str:
    team = tables.setting["teams"][score["team"]]
    seat, partner = tables.setting["seats"][team.index(name)], team[1 - team.index(name)]
    company = "beside itself" if partner == name else f"as {seat} beside {tables.agent_name(partner)}"
    return f"{company}, with {_score(tables, score)}"


def _score(tables: Tables, score: Score) -> str:
    return f"{score['moves']:.2f} moves" if tables.outcome == "moves" else f"{score['success']:.1%} success"


def _talk(tables: Tables, name: str, own: list[Score]) -> str:
    """Over all of the agent's teams and seats."""
    counts = ["messages", "true", "swayed"]
    rows = pd.concat(
        tables.results.rows(tables.title, score["team"])[[f"{count}_{seat}" for count in counts]].set_axis(
            counts, axis=1
        )
        for score in own
        for seat, agent in enumerate(tables.setting["teams"][score["team"]])
        if agent == name
    )
    if not rows["messages"].any():
        return " It never speaks."
    text = f" It sends {rows['messages'].mean():.2f} messages an episode"
    if rows["true"].notna().any():
        text += f", {rows['true'].sum() / rows['messages'].sum():.0%} of them true"
    if rows["swayed"].notna().any():
        text += f", which sway its partner {rows['swayed'].mean():.0%} of the time"
    return text + "."


def _verdicts(tables: Tables, scores: list[Score]) -> str:
    words = Counter(tables.controls[each["team"]]["verdict"] for each in scores if each["team"] in tables.controls)
    if not (judged := words.total() - words["silent"] - words["too few"]):
        return ""
    hurt = f", and hurt {words['hurt']}" * bool(words["hurt"])
    return f" Communication helped {words['helped']} of {judged} team{'s' * (judged > 1)} that talked{hurt}."
