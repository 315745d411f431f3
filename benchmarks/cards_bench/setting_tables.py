"""A run's results in one setting, as tables."""

import math
from typing import Any

import pandas as pd

from cards_bench.results import Results, from_columns
from cards_bench.statistics import Estimate
from cards_bench.tables import NOTHING, Cell, Table, figure, percent, shown

REPLAYED = "†"


class Tables:
    """The tables of one setting. Teams stand in order of merit."""

    def __init__(self, results: Results, title: str) -> None:
        self.results, self.title, self.setting = results, title, results.settings[title]
        self.outcome = self.setting["outcome"]
        self.outcomes = ["success", "moves"] if self.outcome == "moves" else ["success"]
        self.newcomers: list[str] = results.manifest.get("newcomers", [])
        self.ranked = sorted(self._of(results.scores), key=lambda score: (score["moves"], -score["success"]))
        self.controls = {record["team"]: record for record in self._of(results.controls)}

    def _of(self, frame: pd.DataFrame) -> list[dict[Any, Any]]:
        return frame[frame["setting"] == self.title].to_dict("records")

    def agent_name(self, agent: str) -> str:
        return agent + REPLAYED * bool(self.results.manifest["agents"].get(agent, {}).get("replay"))

    def team_name(self, team: str) -> str:
        return ",".join(map(self.agent_name, self.setting["teams"][team]))

    def has_newcomer(self, team: str) -> bool:
        return any(agent in self.newcomers for agent in self.setting["teams"][team])

    def _table(
        self, title: str, headings: list[str], rows: list[tuple[str, list[Cell]]], *notes: str, names: int = 1
    ) -> Table:
        """`rows` are teams and their cells."""
        marked = frozenset(place for place, (team, _) in enumerate(rows) if self.has_newcomer(team))
        cells = [[Cell(self.team_name(team)), *others] for team, others in rows]
        if any(REPLAYED in row[0].text for row in cells):
            notes += (f"{REPLAYED} Recorded people, replayed. They alone are told which round it is.",)
        return Table(title, ["team", *headings], cells, list(notes), names, marked)

    def scores(self) -> Table:
        headings = ["success %", *["moves", "moves, wins only"] * (self.outcome == "moves")]
        unit = "moves" if self.outcome == "moves" else "%"
        headings += [f"muted {unit}", f"scrambled {unit}", "talk"] * bool(self.controls)
        counted = any(not math.isnan(score["unparsed"]) for score in self.ranked)
        rows = []
        for score in self.ranked:
            cells = [shown(outcome, from_columns(score, outcome)) for outcome in self.outcomes]
            cells += [Cell(figure(from_columns(score, "moves_if_won")).text)] * (self.outcome == "moves")
            if self.controls:
                control = self.controls.get(score["team"], {})
                names = (f"{channel}_{self.outcome}" for channel in ("muted", "scrambled"))
                cells += [Cell(shown(self.outcome, from_columns(control, name)).text) for name in names]
                cells.append(Cell(control.get("verdict", NOTHING)))
            cells += [Cell(NOTHING if math.isnan(score["unparsed"]) else f"{score['unparsed']:.0f}")] * counted
            rows.append((score["team"], cells))
        return self._table("Scores", headings + ["unparsed replies"] * counted, rows, *self._score_notes())

    def _score_notes(self) -> list[str]:
        setting, counts = self.setting, sorted({score["episodes"] for score in self.ranked})
        channel = self.results.manifest["channels"][0]
        resampled = ", resampled by human game" * ("source" in setting["labels"])
        notes = [
            f"{' or '.join(f'{count:,}' for count in counts) or 'No'} episode{'s' * (counts != [1])} a team, "
            f"as {','.join(setting['seats'])}"
            f"{f', on a {channel} channel' * (channel != 'open')}. Brackets are 95% intervals{resampled}."
        ]
        if self.outcome == "moves":
            notes.append(f"A loss counts as {setting['max_cycles']} moves. The paper's mean is over wins only.")
        if (bound := setting.get("telepathic_moves")) is not None:
            notes.append(f"The bound: a telepathic team, which shares all that it sees, wins in {bound:.2f} moves.")
        return notes + [f"Left out: {refusal}" for refusal in setting.get("left_out", [])]

    def gains(self) -> Table:
        pairs = [(outcome, control) for outcome in self.outcomes for control in ("muted", "scrambled")]
        rows = [
            (
                team,
                [
                    shown(outcome, from_columns(self.controls[team], f"{outcome}_minus_{control}"), "+")
                    for outcome, control in pairs
                ],
            )
            for team in (score["team"] for score in self.ranked)
            if self.controls.get(team, {}).get("verdict", "silent") != "silent"
        ]
        headings = [f"{heading(outcome)}, open − {control}" for outcome, control in pairs]
        note = "Paired by deal. A scrambled team hears what it said in another deal, timing included."
        return self._table("Controls", headings, rows, note)

    def verdicts(self) -> list[tuple[str, str, str]]:
        """Each team that had controls, with a word and a sentence."""
        controls = [self.controls[score["team"]] for score in self.ranked if score["team"] in self.controls]
        return [(self.team_name(each["team"]), each["verdict"], each["in_words"]) for each in controls]

    def differences(self, against: str | None = None) -> Table:
        teams = [score["team"] for score in self.ranked]
        base = against if against and against in teams else next(iter(teams), "")
        compared = {team: self.results.compare(self.title, team, base) for team in teams if team != base}
        rows = [
            (team, [shown(outcome, each[outcome], "+") for outcome in self.outcomes]) for team, each in compared.items()
        ]
        note = "Paired by deal. Intervals are not corrected for the number of comparisons."
        name = self.team_name(base) if base else ""
        return self._table(f"Differences from {name}", list(map(heading, self.outcomes)), rows, note)

    def maxims(self) -> Table:
        order = {score["team"]: place for place, score in enumerate(self.ranked)}
        records = sorted(self._of(self.results.maxims), key=lambda record: order[record["team"]])
        spoke = {record["agent"] for record in records if record["messages"]}
        silent = dict.fromkeys(record["agent"] for record in records if record["agent"] not in spoke)
        rows = []
        for record in (record for record in records if record["agent"] in spoke):
            cells = [
                percent(from_columns(record, name))
                if name in ("quality", "repeated", "relation")
                else figure(from_columns(record, name))
                for name in ("messages", "quality", "bits", "repeated", "relation", "length")
            ]
            rows.append((record["team"], [Cell(self._speaker(record)), *cells]))
        headings = ["speaker", "messages", "quality: true %", "quantity: bits", "quantity: repeated %"]
        headings += ["relation: swayed %", "manner: words"]
        note = (
            "Messages and bits are per episode, and words per message. True messages raise a literal listener's belief "
            "in the truth, and bits say by how much. A partner is swayed if it acts unlike its twin on a muted channel."
        )
        note += f" Never said a word: {', '.join(silent)}." * bool(silent)
        return self._table("Gricean measures", headings, rows, note, names=2)

    def _speaker(self, record: dict[str, Any]) -> str:
        """The seat tells apart two of one agent."""
        twins = len(set(self.setting["teams"][record["team"]])) == 1
        return record["seat"] if twins else self.agent_name(record["agent"])

    def by_label(self) -> Table:
        found = {
            (each["team"], f"{each['value']} %"): from_columns(each, "success")
            for each in self._of(self.results.by_label)
        }
        headings = sorted({name for _, name in found})
        rows = [
            (team, [percent(found[team, name]) if (team, name) in found else Cell(NOTHING) for name in headings])
            for team in (score["team"] for score in self.ranked if headings)
        ]
        labels = " and ".join(label for label in self.setting["labels"] if label != "source")
        return self._table(f"Success by {labels}", headings, rows)

    def gaps(self) -> Table:
        parts = {"with itself": "self_{}", "with strangers": "strangers_{}", "gap": "{}_gap"}
        headings = [f"{heading(outcome)}, {part}" for outcome in self.outcomes for part in parts]
        rows = [
            [Cell(self.agent_name(record["agent"]))]
            + [
                shown(outcome, from_columns(record, name.format(outcome)), "+" * (part == "gap"))
                for outcome in self.outcomes
                for part, name in parts.items()
            ]
            for record in self._of(self.results.crossplay)
        ]
        note = f"Strangers are the rest of {', '.join(self.setting['strangers'])}, in both seats. Paired by deal."
        return Table("Self-play and play with strangers", ["agent", *headings], rows, [note])

    def seeds(self) -> Table:
        rows = []
        for record in self._of(self.results.training_seeds):
            cells = [Cell(record["team"]), Cell(str(record["seeds"]))]
            for outcome in self.outcomes:
                deviation = Estimate(record[f"{outcome}_sd"], math.nan, math.nan)
                cells += [shown(outcome, from_columns(record, outcome)), shown(outcome, deviation)]
            rows.append(cells)
        headings = [name for outcome in self.outcomes for name in (heading(outcome), "s.d.")]
        note = "Student's intervals over training seeds. A prime marks the same method from another seed."
        return Table("Over training seeds", ["team", "seeds", *headings], rows, [note])

    def all(self, against: str | None = None) -> list[Table]:
        tables = [self.scores(), self.gains(), self.maxims(), self.gaps(), self.seeds(), self.differences(against)]
        return [table for table in [*tables, self.by_label()] if table.rows]


def heading(outcome: str) -> str:
    return "success %" if outcome == "success" else outcome
