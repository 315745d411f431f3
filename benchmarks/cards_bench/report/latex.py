"""Tables as LaTeX, for the booktabs and graphicx packages. A table that is too large for a page is set in parts."""

import re
import string
import textwrap
from collections import Counter
from collections.abc import Iterator

from cards_bench.analysis.tables import Cell, Table
from cards_bench.storage.escaping import spelled_for_latex, to_latex

HEADER = "% Needs \\usepackage{booktabs,graphicx}.\n"
# In digits and lines of \footnotesize. The page is that of the article class, the smallest in common use.
PAGE_WIDTH, PAGE_LINES = 88, 48
FEWEST_LINES = 12  # of rows in a part, however long its notes are
NAME_WIDTH, HEADING_WIDTH, COLUMN_GAP = 26, 10, 1.5
WIDTHS = dict.fromkeys(" .,:[]()ijl", 0.6) | dict.fromkeys(f"mw%+−{string.ascii_uppercase}", 1.5)  # a digit is 1
FLOATS_AT_ONCE = 16  # LaTeX stops with an error when too many tables wait for a page

Lines = list[str]  # of one cell
Column = list[Lines]  # its heading, and then a cell for each row


def latex(tables: list[tuple[str, Table]]) -> str:
    """Each table comes with the title of its setting."""
    floats, used = [], Counter[str]()
    for setting, table in tables:
        parts = list(_parts(table))
        for number, columns in enumerate(parts, 1):
            label = "-".join(re.findall("[a-z0-9]+", f"{setting} {table.title}".lower()))
            used[label] += 1
            part = f", part {number} of {len(parts)}" * (len(parts) > 1)
            caption = " ".join([f"{setting}. {table.title}{part}.", *table.caveats])
            floats.append(_float(table, columns, caption, f"tab:{label}" + f":{used[label]}" * (used[label] > 1)))
    batches = ("\n".join(floats[at : at + FLOATS_AT_ONCE]) for at in range(0, len(floats), FLOATS_AT_ONCE))
    return HEADER + "\n" + "\n\\clearpage\n\n".join(batches)


def _parts(table: Table) -> Iterator[list[Column]]:
    """Intervals go under their means if the table is too wide otherwise. Every part repeats the names."""
    columns = _columns(table, stacked=False)
    if _width(columns) > PAGE_WIDTH:
        columns = _columns(table, stacked=True)
    names, groups = columns[: table.names], list[list[Column]]([[]])
    for column in columns[table.names :]:
        if groups[-1] and _width([*names, *groups[-1], column]) > PAGE_WIDTH:
            groups.append([])
        groups[-1].append(column)
    prose = spelled_for_latex(" ".join([table.title, *table.caveats, *table.notes]))
    room = max(PAGE_LINES - 2 * len(prose) // PAGE_WIDTH, FEWEST_LINES)
    for group in groups:
        for rows in _pages([*names, *group], room):
            yield [[column[row] for row in (0, *rows)] for column in (*names, *group)]


def _columns(table: Table, stacked: bool) -> list[Column]:
    def lines(cell: Cell, place: int) -> Lines:
        if place < table.names:
            return _name_lines(cell.text)
        return [cell.text, cell.interval] if stacked and cell.interval else [f"{cell.text} {cell.interval}".strip()]

    columns = [[lines(row[place], place) for row in table.rows] for place in range(len(table.headings))]
    return [
        [textwrap.wrap(spelled_for_latex(heading), max(HEADING_WIDTH, int(_longest(cells)))), *cells]
        for heading, cells in zip(table.headings, columns, strict=True)
    ]


def _name_lines(name: str) -> Lines:
    """A long team has a line for each agent."""
    name = spelled_for_latex(name)
    pieces = [name] if len(name) <= NAME_WIDTH else re.split("(?<=,)", name)
    return [line for piece in pieces for line in textwrap.wrap(piece, NAME_WIDTH)]


def _longest(cells: list[Lines]) -> float:
    return max((sum(WIDTHS.get(each, 1) for each in line) for cell in cells for line in cell), default=0)


def _width(columns: list[Column]) -> float:
    return sum(_longest(column) + COLUMN_GAP for column in columns)


def _pages(columns: list[Column], room: int) -> list[list[int]]:
    """The numbers of the rows on each page, counting from 1."""
    heading, *heights = (max(map(len, row)) for row in zip(*columns, strict=True))
    pages, taken = list[list[int]]([[]]), heading
    for row, height in enumerate(heights, 1):
        if pages[-1] and taken + height > room:
            pages, taken = [*pages, []], heading
        pages[-1].append(row)
        taken += height
    return pages


def _float(table: Table, columns: list[Column], caption: str, label: str) -> str:
    sides = "l" * table.names + "r" * (len(columns) - table.names)

    def cell(lines: Lines, side: str, level: str) -> str:
        text = r"\\".join(map(to_latex, lines))
        return rf"\begin{{tabular}}[{level}]{{@{{}}{side}@{{}}}}{text}\end{{tabular}}" if len(lines) > 1 else text

    heading, *rows = (
        "    " + " & ".join(cell(*each, "t" if number else "b") for each in zip(row, sides, strict=True)) + r" \\"
        for number, row in enumerate(zip(*columns, strict=True))
    )
    return "\n".join(
        [
            r"\begin{table*}[!htbp]",
            r"  \centering\footnotesize\setlength{\tabcolsep}{3pt}",
            rf"  \caption{{{to_latex(caption)}}}",
            rf"  \label{{{label}}}",
            r"  \smallskip",
            r"  \resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"  \begin{{tabular}}{{{sides}}}",
            r"    \toprule",
            heading,
            r"    \midrule",
            *rows,
            r"    \bottomrule",
            r"  \end{tabular}}",
            rf"  \par\smallskip\raggedright {to_latex(' '.join(table.notes))}",
            r"\end{table*}",
            "",
        ]
    )
