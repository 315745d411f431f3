"""The teams of one setting, in order of merit, and their names as they are shown."""

from typing import Any

import pandas as pd

from cards_bench.analysis.estimates import Results, from_columns
from cards_bench.analysis.tables import shown
from cards_env.core.game import HIGHER_IS_BETTER

Score = dict[Any, Any]  # a row of `Results.scores`

MARKS = {  # by the fact in run.json: the sign after an agent's name, and what it means
    "replay": ("†", "Recorded people, replayed. They alone are told which round it is."),
    "unfinished": ("‡", "A checkpoint whose training did not finish."),
}


class Standings:
    def __init__(self, results: Results, title: str) -> None:
        self.results, self.title, self.setting = results, title, results.settings[title]
        self.outcome: str = self.setting["outcome"]
        self.channel: str = results.manifest["channels"][0]
        self.bound: float | None = self.setting.get("telepathic_moves")  # the best mean outcome that is possible
        self.newcomers: list[str] = results.manifest.get("newcomers", [])
        self.ranked = sorted(self.records(results.scores), key=lambda score: (-self.merit(score), -score["success"]))
        self.controls = {record["team"]: record for record in self.records(results.controls)}
        self.failed: list[str] = [each["team"] for each in results.manifest["failures"] if each["setting"] == title]

    def records(self, frame: pd.DataFrame) -> list[dict[Any, Any]]:
        """This setting's rows of one of the tables of `Results`."""
        return frame[frame["setting"] == self.title].to_dict("records")

    def merit(self, score: Score) -> float:
        """Higher is better, whatever the outcome."""
        return score[self.outcome] * (1 if HIGHER_IS_BETTER[self.outcome] else -1)

    def printed(self, score: Score) -> str:
        return shown(self.outcome, from_columns(score, self.outcome)).text

    def tied(self, score: Score, among: list[Score]) -> list[Score]:
        """Those whose outcome is printed as the same number as this one's."""
        return [other for other in among if self.printed(other) == self.printed(score)]

    def agents(self, team: str) -> list[str]:
        return self.setting["teams"][team]

    def scores_of(self, agent: str) -> list[Score]:
        return [score for score in self.ranked if agent in self.agents(score["team"])]

    def verdict(self, team: str) -> str | None:
        return self.controls.get(team, {}).get("verdict")

    def has_newcomer(self, team: str) -> bool:
        return any(agent in self.newcomers for agent in self.agents(team))

    def agents_that_are(self, fact: str, teams: list[str]) -> list[str]:
        known = self.results.manifest["agents"]
        agents = dict.fromkeys(agent for team in teams for agent in self.agents(team))
        return [agent for agent in agents if known.get(agent, {}).get(fact)]

    def agent_name(self, agent: str) -> str:
        facts = self.results.manifest["agents"].get(agent, {})
        return agent + "".join(sign for fact, (sign, _) in MARKS.items() if facts.get(fact))

    def team_name(self, team: str) -> str:
        return ",".join(map(self.agent_name, self.agents(team)))
