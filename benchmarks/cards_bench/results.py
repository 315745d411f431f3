"""The tables of numbers that follow from a run's rows. An estimate is three columns: x, x_low and x_high."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from cards_bench.rows import Rows
from cards_bench.statistics import UNKNOWN, Estimate, bootstrap, over_seeds, paired, share
from cards_bench.verdicts import verdict
from cards_env.errors import one_of

OUTCOMES = ("success", "moves")


class Results(Rows):
    def main_outcome(self, title: str) -> str:
        """Moves, which count a loss at the limit, or success where every episode has one move."""
        return "moves" if self.settings[title]["max_cycles"] > 1 else "success"

    def _each(self) -> Iterator[tuple[dict[str, Any], pd.DataFrame]]:
        for title, setting in self.settings.items():
            for team in self.teams(title):
                yield {"setting": title, "game": setting["game"], "team": team}, self.rows(title, team)

    @cached_property
    def scores(self) -> pd.DataFrame:
        """For each team: success, moves, the paper's mean over wins only, and the replies that could not be read."""
        records = []
        for key, rows in self._each():
            won, groups = rows["success"].to_numpy(), groups_of(rows)
            estimates = {
                "success": share(won, groups),
                "moves": bootstrap(rows["moves"], groups),
                "moves_if_won": bootstrap(rows["moves"] * won, groups, counts=won),
            }
            unparsed = rows.filter(like="unparsed_").sum(axis=1, min_count=1).sum(min_count=1)
            records.append(key | {"episodes": len(rows)} | spread_out(estimates) | {"unparsed": unparsed})
        return _frame(records)

    @cached_property
    def controls(self) -> pd.DataFrame:
        """For each team: its scores muted and scrambled, its paired gains over each, and what they mean in words."""
        records = []
        for key, rows in self._each():
            estimates, gains = {}, {}
            for control in self.manifest["channels"][1:]:
                if len(others := self.rows(key["setting"], key["team"], control)):
                    estimates[f"{control}_success"] = share(others["success"], groups_of(others))
                    estimates[f"{control}_moves"] = bootstrap(others["moves"], groups_of(others))
                    differences = difference(rows, others)
                    estimates |= {f"{outcome}_minus_{control}": each for outcome, each in differences.items()}
                    gains[control] = differences[self.main_outcome(key["setting"])]
            if gains:
                groups = groups_of(rows)
                draws = len(rows) if groups is None else len(set(groups))
                spoke = rows.filter(like="messages_").any(axis=None)
                word, sentence = verdict(gains, self.main_outcome(key["setting"]), bool(spoke), draws)
                records.append(key | spread_out(estimates) | {"verdict": word, "in_words": sentence})
        return _frame(records)

    @cached_property
    def maxims(self) -> pd.DataFrame:
        """For each seat that can speak, in each team: the Gricean measures."""
        records = []
        for key, rows in self._each():
            setting, groups = self.settings[key["setting"]], groups_of(rows)
            for number, (seat, agent) in enumerate(zip(setting["seats"], setting["teams"][key["team"]], strict=True)):
                messages = rows[f"messages_{number}"]
                if messages.notna().any():
                    swayed = rows[f"swayed_{number}"].dropna()
                    estimates = {
                        "messages": bootstrap(messages, groups),
                        "quality": bootstrap(rows[f"true_{number}"], groups, counts=messages),
                        "bits": bootstrap(rows[f"bits_{number}"], groups),
                        "repeated": bootstrap(rows[f"repeats_{number}"], groups, counts=messages),
                        "relation": share(swayed, groups_of(rows.loc[swayed.index])),
                        "length": bootstrap(rows[f"words_{number}"], groups, counts=messages),
                    }
                    records.append(key | {"seat": seat, "agent": agent} | spread_out(estimates))
        return _frame(records)

    @cached_property
    def by_label(self) -> pd.DataFrame:
        """Success for each value of each label that a game gives its deals, such as a colour round's condition."""
        return _frame(
            [
                key
                | {"label": label, "value": value}
                | spread_out({"success": share(some["success"], groups_of(some))})
                for key, rows in self._each()
                for label in self.settings[key["setting"]]["labels"]
                if label != "source"
                for value, some in rows.groupby(label, observed=True)
            ]
        )

    def compare(self, title: str, team: str, other: str) -> dict[str, Estimate]:
        """Success and moves of `team` minus those of `other`, paired by deal."""
        one_of("setting", title, self.settings)
        for name in (team, other):
            one_of(f"team in {title}", name, self.teams(title))
        return difference(self.rows(title, team), self.rows(title, other))

    @cached_property
    def crossplay(self) -> pd.DataFrame:
        """For each agent that played with itself and with strangers: both scores, and the paired gap between them."""
        records = []
        for title, setting in self.settings.items():
            teams, strangers = self.teams(title), set(setting["strangers"])
            for agent in dict.fromkeys(setting["strangers"]):
                mixed = [
                    name
                    for name, pair in teams.items()
                    if agent in pair and pair[0] != pair[1] and strangers >= set(pair)
                ]
                if mixed and f"{agent},{agent}" in teams:
                    alone = self.rows(title, f"{agent},{agent}")
                    among = (
                        pd.concat(self.rows(title, name)[list(OUTCOMES)] for name in mixed).groupby("episode").mean()
                    )
                    estimates = {f"{outcome}_gap": gap for outcome, gap in difference(alone, among).items()}
                    estimates["self_success"] = share(alone["success"], groups_of(alone))
                    estimates["self_moves"] = bootstrap(alone["moves"], groups_of(alone))
                    for outcome in OUTCOMES:
                        estimates[f"strangers_{outcome}"] = bootstrap(among[outcome], groups_of(alone))
                    records.append({"setting": title, "agent": agent, "teams": len(mixed)} | spread_out(estimates))
        return _frame(records)

    @cached_property
    def training_seeds(self) -> pd.DataFrame:
        """Scores over the training seeds of a method. A prime marks a partner of the same method and another seed."""
        method_of = {agent: method for method, agents in self.manifest["training_seeds"].items() for agent in agents}
        by_seed: dict[tuple[str, str], dict[str, list[Any]]] = {}
        for score in self.scores.to_dict("records"):
            one, other = self.settings[score["setting"]]["teams"][score["team"]]
            if one in method_of or other in method_of:
                prime = "′" * (one != other and method_of.get(one) == method_of.get(other))
                team = f"{method_of.get(one, one)},{method_of.get(other, other)}{prime}"
                trained = one if one in method_of else other
                by_seed.setdefault((score["setting"], team), {}).setdefault(trained, []).append(score)
        records = []
        for (title, team), seeds in by_seed.items():
            record = {"setting": title, "team": team, "seeds": len(seeds)}
            for outcome in OUTCOMES:
                means = pd.Series([np.mean([score[outcome] for score in scores]) for scores in seeds.values()])
                most = 1 if outcome == "success" else self.settings[title]["max_cycles"]
                estimate = Estimate(*np.clip(over_seeds(means), 0, most))
                record |= spread_out({outcome: estimate}) | {f"{outcome}_sd": means.std()}
            records.append(record)
        return _frame(records)


def groups_of(rows: pd.DataFrame) -> np.ndarray | None:
    """The human game of each round, where rounds are human."""
    return rows["source"].cat.codes.to_numpy() if "source" in rows and rows["source"].notna().any() else None


def difference(rows: pd.DataFrame, others: pd.DataFrame) -> dict[str, Estimate]:
    rows, others = rows.align(others, join="inner", axis=0)
    return {outcome: paired(rows[outcome], others[outcome], groups_of(rows)) for outcome in OUTCOMES}


def spread_out(estimates: dict[str, Estimate]) -> dict[str, Any]:
    return {
        name + ending: number
        for name, estimate in estimates.items()
        for ending, number in zip(("", "_low", "_high"), estimate, strict=True)
    }


def gather(record: dict[str, Any], name: str) -> Estimate:
    """The inverse of `spread_out`."""
    return Estimate(record[name], record[f"{name}_low"], record[f"{name}_high"]) if name in record else UNKNOWN


def _frame(records: list[dict[str, Any]]) -> pd.DataFrame:
    return pd.DataFrame(records, columns=None if records else ["setting", "team"])
