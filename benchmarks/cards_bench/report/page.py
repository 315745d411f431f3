"""Writes a run's report: one page that needs nothing else, and its tables as Markdown and LaTeX."""

import base64
import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2

from cards_bench import folder as files
from cards_bench.escaping import printable, to_markdown
from cards_bench.report.curves import draw_curves
from cards_bench.report.markup import latex, markdown
from cards_bench.report.matrix import Matrix, matrix
from cards_bench.report.ranking import draw_ranking
from cards_bench.report.replays import Replay, draw_replays
from cards_bench.results import Results
from cards_bench.setting_tables import Tables
from cards_bench.summary import summary
from cards_bench.tables import Table
from cards_env import InputError
from cards_env.errors import one_of
from cards_env.progress import progress
from cards_env.storage import write_text

HERE = Path(__file__).parent
PAGE, MARKDOWN, LATEX = "report.html", "tables.md", "tables.tex"


@dataclass(frozen=True)
class Section:
    title: str
    summary: list[str]
    ranking: str
    tables: list[Table]  # the scores first
    verdicts: list[tuple[str, str, str]]
    matrix: Matrix | None
    curves: str | None
    replays: list[Replay]
    replay_trouble: str

    @property
    def every_table(self) -> list[Table]:
        return self.tables + ([self.matrix.table] if self.matrix else [])


def write_report(results: Results, against: str | None = None) -> list[Path]:
    """`against` is the team from which differences are taken; by default, each setting's best."""
    titles = [title for title in results.settings if results.teams(title)]
    if against is not None:
        one_of("team", against, dict.fromkeys(team for title in titles for team in results.teams(title)))
    replays = files.read_records(results.folder / files.REPLAYS, {"setting", "team", "seed", "episode", "steps"})
    curves = files.read_records(results.folder / files.CURVES, {"setting", "agent", "seat", "csv"})
    sections = []
    with progress("Drawing the report", len(titles)) as report:
        for title in titles:
            sections.append(_section(Tables(results, title), against, replays, curves))
            report(len(sections))
    texts = {PAGE: _page(results, sections), MARKDOWN: _markdown(results, sections), LATEX: _latex(sections)}
    for name, text in texts.items():
        write_text(results.folder / name, text)
    return [results.folder / name for name in texts]


def _section(tables: Tables, against: str | None, stored: list[Any], curves: list[Any]) -> Section:
    try:
        replays, trouble = draw_replays(tables, stored), ""
    except (InputError, LookupError, TypeError) as error:  # such as a corpus that is on another machine
        replays, trouble = [], f"The sample episodes cannot be dealt again here. {error}"
    picture = draw_curves([curve for curve in curves if curve["setting"] == tables.title], tables.outcome)
    return Section(
        title=tables.title,
        summary=summary(tables),
        ranking=draw_ranking(tables),
        tables=tables.all(against),
        verdicts=tables.verdicts(),
        matrix=matrix(tables),
        curves=picture,
        replays=replays,
        replay_trouble=trouble,
    )


def _title(results: Results) -> str:
    suite = results.manifest["suite"]
    if suite["version"] is None:
        return suite["name"]
    return f"Suite {suite['name']}, version {suite['version']}{', with changed settings' * suite['changed']}"


def _page(results: Results, sections: list[Section]) -> str:
    script, style = ((HERE / name).read_text(encoding="utf-8") for name in ("page.js", "page.css"))
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(HERE), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    page = environment.get_template("page.html").render(
        title=_title(results),
        run=results.manifest,
        sections=sections,
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return printable(page, keep_lines=True)


def _markdown(results: Results, sections: list[Section]) -> str:
    parts = [f"# {to_markdown(_title(results))}\n"]
    parts += [to_markdown(f"Failed: {each['team']}. {each['error']}") + "\n" for each in results.manifest["failures"]]
    for section in sections:
        parts += [f"## {to_markdown(section.title)}\n", *(f"{to_markdown(each)}\n" for each in section.summary)]
        parts += map(markdown, section.every_table)
        if section.verdicts:
            parts.append("### Did communication help?\n")
            parts += [*(f"- {to_markdown(f'{team}: {sentence}')}" for team, _, sentence in section.verdicts), ""]
    return "\n".join(parts)


def _latex(sections: list[Section]) -> str:
    tables = [latex(table, section.title) for section in sections for table in section.every_table]
    return "\n".join(["% Needs \\usepackage{booktabs,graphicx}.\n", *tables])
