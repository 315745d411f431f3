"""A setting's results in a few sentences: how good a newcomer is, with whom, and whether its messages do anything."""

from collections import Counter

import pandas as pd

from cards_bench.analysis.caveats import caveats, counted, listed, run_title
from cards_bench.analysis.estimates import shares_of
from cards_bench.analysis.standings import Score, Standings
from cards_bench.analysis.tables import FORMATS
from cards_bench.analysis.verdicts import ENOUGH, advantage
from cards_bench.storage.run_folder import talk_shares


def summary(standings: Standings) -> list[str]:
    """A paragraph for each newcomer that was to play in the setting, or else one about all teams."""
    seated = {agent for team in standings.setting["teams"].values() for agent in team}
    paragraphs = [_newcomer(standings, name) for name in standings.newcomers if name in seated]
    paragraphs = paragraphs or [[_leader(standings), _verdicts(standings, standings.ranked), *caveats(standings)]]
    manifest = standings.results.manifest
    changed = f"{run_title(manifest)}." * manifest["suite"]["changed"]
    return [" ".join(filter(None, [*sentences, changed])) for sentences in paragraphs]


def _leader(standings: Standings) -> str:
    if not standings.ranked:
        return "No team has finished an episode."
    best, *others = standings.ranked
    name, score = standings.team_name(best["team"]), _score(standings, best)
    if not others:
        return f"{name} scores {score}."
    if len(tied := standings.tied(best, standings.ranked)) > 1:
        return f"{listed(standings.team_name(each['team']) for each in tied)} tie for first place, with {score}."
    lead = standings.results.compare(standings.title, best["team"], others[0]["team"])[standings.outcome]
    unclear = f", but is not clearly ahead of {standings.team_name(others[0]['team'])}"
    return f"{name} leads, with {score}{unclear * (advantage(lead, standings.outcome) <= 0)}."


def _newcomer(standings: Standings, name: str) -> list[str]:
    if not (own := standings.scores_of(name)):
        return [f"{standings.agent_name(name)} has no score.", *caveats(standings, name)]
    tied = standings.tied(own[0], standings.ranked)
    place = f"{'tied for ' * (len(tied) > 1)}place {standings.ranked.index(tied[0]) + 1} of {len(standings.ranked)}"
    if len(own) == 1:
        how = f"plays {_beside(standings, name, own[0], own)} ({place})"
    elif standings.tied(own[0], own) == own:
        how = f"ties in the {len(own)} teams that have a score, with {_score(standings, own[0])} ({place})"
    else:
        best, worst = (_beside(standings, name, score, own) for score in (own[0], own[-1]))
        how = f"does best {best} ({place}), and worst {worst}"
    scores = f"{standings.agent_name(name)} {how}."
    return [scores, _talk(standings, name, own), _verdicts(standings, own), *caveats(standings, name)]


def _beside(standings: Standings, name: str, score: Score, own: list[Score]) -> str:
    team = standings.agents(score["team"])
    seat, partner = standings.setting["seats"][team.index(name)], team[1 - team.index(name)]
    company = "beside itself" if partner == name else f"as {seat} beside {standings.agent_name(partner)}"
    ties = len(standings.tied(score, own)) - 1
    return f"{company}{f', tied with {ties} more of its teams' * bool(ties)}, with {_score(standings, score)}"


def _score(standings: Standings, score: Score) -> str:
    return FORMATS[standings.outcome].score.format(standings.printed(score))


def _talk(standings: Standings, name: str, own: list[Score]) -> str:
    """Over all of the agent's teams and seats. Nothing where it cannot speak, or where its talk was not measured."""
    shares, seats = shares_of(standings.setting).values(), []
    counts = ["messages", "swayed", *(count for _, *ratio in shares for count in ratio)]
    for score in own:
        played = standings.results.rows(standings.title, score["team"])
        for seat in (seat for seat, agent in enumerate(standings.agents(score["team"])) if agent == name):
            seats.append(pd.DataFrame({count: played[f"{count}_{seat}"] for count in counts}, dtype=float))
    rows = pd.concat(seats).dropna(subset="messages")
    if not rows["messages"].any():
        return "It never speaks." * bool(len(rows))
    text = f"It sends {rows['messages'].mean():.2f} messages an episode"
    ratios = [
        (f"{rows[part].sum() / rows[whole].sum():.0%}", whole, heading)
        for heading, part, whole in shares
        if rows[part].notna().any() and rows[whole].any()
    ]
    text += "".join(f", {share} of them {heading}" for share, whole, heading in ratios if whole == "messages")
    if rows["swayed"].notna().any():
        text += f", which sway its partner {rows['swayed'].mean():.0%} of the time"
    others = [f"{heading} ({share} of its {whole})" for share, whole, heading in ratios if whole != "messages"]
    source = "the game's own count" if talk_shares(standings.setting) else "the judge"
    return f"{text}." + f" By {source}: {', '.join(others)}." * bool(others)


def _verdicts(standings: Standings, scores: list[Score]) -> str:
    words = Counter(standings.verdict(score["team"]) for score in scores)
    if not (judged := words.total() - words[None] - words["silent"] - words["too few"]):
        return f"A verdict on communication takes both controls and {ENOUGH}." * bool(words["too few"])
    hurt = f", and hurt {words['hurt']}" * bool(words["hurt"])
    return f"Communication helped {words['helped']} of {counted(judged, 'team')} that talked{hurt}."
