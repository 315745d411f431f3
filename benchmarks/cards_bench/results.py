"""A run's rows, and the tables of numbers that follow from them. An estimate is three columns: x, x_low and x_high."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cards_bench import folder as files
from cards_bench.escaping import from_cell, printable
from cards_bench.statistics import UNKNOWN, Estimate, bootstrap, over_seeds, paired, share
from cards_bench.verdicts import verdict
from cards_env import InputError
from cards_env.errors import one_of
from cards_env.storage import StrPath

OUTCOMES = ("success", "moves")
RUN_KEYS = {"suite", "seed", "channels", "agents", "failures", "training_seeds", "versions"}
SETTING_KEYS = {"title", "game", "options", "seats", "teams", "episodes", "max_cycles", "labels", "strangers"}


class Results:
    def __init__(self, folder: StrPath) -> None:
        self.folder = folder = Path(folder)
        self.manifest = manifest = files.read_manifest(folder)
        try:
            finished, self.settings = manifest["finished"], {each["title"]: each for each in manifest["settings"]}
            missing = RUN_KEYS - manifest.keys()
            missing |= {key for setting in self.settings.values() for key in SETTING_KEYS - setting.keys()}
        except (KeyError, TypeError) as error:
            missing = {str(error)}
        if missing:
            raise InputError(
                f"The run file {folder / files.MANIFEST} is corrupt: it lacks {', '.join(sorted(missing))}."
            )
        if not finished:
            raise InputError(f"The run in {folder} is unfinished. Its command resumes it: {manifest.get('command')}")
        self._scored, self._controls = (self._read(name, with_talk=False) for name in (files.EPISODES, files.CONTROLS))
        self._places = self._scored.groupby(["setting", "team"], observed=True).indices
        self._control_places = self._controls.groupby(["setting", "team", "channel"], observed=True).indices
        self._check_counts()

    def _check_counts(self) -> None:
        """A file that was cut short or filtered must not pass for the run. A person's games have no set number."""
        failed = {(failure["setting"], failure["team"]) for failure in self.manifest["failures"]}
        for title, setting in self.settings.items():
            for team in setting["teams"]:
                found = len(self._places.get((printable(title), printable(team)), ()))
                if setting["episodes"] not in (None, found) and (title, team) not in failed:
                    raise InputError(
                        f"{self.folder / files.EPISODES} has {found:,} rows for {team} in {title}, "
                        f"but the run played {setting['episodes']:,}. Run it again, into a new folder."
                    )

    def _read(self, name: str, with_talk: bool) -> pd.DataFrame:
        labels = dict.fromkeys(label for setting in self.settings.values() for label in setting["labels"])
        names = files.columns(labels, measured=name == files.EPISODES)
        kinds: dict[str, Any] = dict.fromkeys(names, np.float32) | {"episode": np.int32, "moves": np.int32}
        kinds |= dict.fromkeys([*names[:4], *labels], "category") | {"success": bool}
        talk = [name for name in names if name.startswith("said_")]
        used = names if with_talk else [name for name in names if name not in talk]
        try:
            kinds |= dict.fromkeys(talk, "category")
            rows = pd.read_csv(self.folder / name, usecols=used, dtype=kinds, keep_default_na=False, na_values=[""])
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot read the rows in {self.folder / name}: {error}") from None
        for column in rows.select_dtypes("category"):
            rows[column] = rows[column].cat.rename_categories(lambda cell: from_cell(str(cell)))
        return rows

    @cached_property
    def episodes(self) -> pd.DataFrame:
        """One row for each scored episode, with what was said."""
        return self._read(files.EPISODES, with_talk=True)

    @property
    def control_episodes(self) -> pd.DataFrame:
        """The same deals, muted and scrambled."""
        return self._controls

    def teams(self, title: str) -> dict[str, list[str]]:
        """The teams that finished in a setting, each with its agents."""
        teams = self.settings[title]["teams"]
        return {name: agents for name, agents in teams.items() if (printable(title), printable(name)) in self._places}

    def rows(self, title: str, team: str, control: str | None = None) -> pd.DataFrame:
        key = printable(title), printable(team)
        if control is None:
            return self._scored.take(self._places[key]).set_index("episode")
        return self._controls.take(self._control_places.get((*key, control), [])).set_index("episode")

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
                draws, spoke = (
                    len(rows) if groups is None else len(set(groups)),
                    rows.filter(like="messages_").any(axis=None),
                )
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
                    for outcome in OUTCOMES:
                        estimates[f"self_{outcome}"] = bootstrap(alone[outcome], groups_of(alone))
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
