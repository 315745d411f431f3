"""Tables as Markdown, and as LaTeX for the booktabs and graphicx packages."""

from cards_bench.escaping import to_latex, to_markdown
from cards_bench.tables import Table


def markdown(table: Table) -> str:
    def line(cells: list[str]) -> str:
        return f"| {' | '.join(cells)} |"

    lines = [f"### {to_markdown(table.title)}", "", line(list(map(to_markdown, table.headings)))]
    lines.append(line(["---" if place < table.names else "---:" for place in range(len(table.headings))]))
    lines += [line([f"{to_markdown(cell.text)} {cell.interval}".strip() for cell in row]) for row in table.rows]
    return "\n".join([*lines, "", *(f"{to_markdown(note)}\n" for note in table.notes)])


def latex(table: Table, setting: str) -> str:
    def line(cells: list[str]) -> str:
        return f"    {' & '.join(cells)} \\\\"

    rows = [
        line(
            [to_latex(cell.text) + rf" {{\scriptsize {to_latex(cell.interval)}}}" * bool(cell.interval) for cell in row]
        )
        for row in table.rows
    ]
    caption = to_latex(" ".join([f"{setting}. {table.title}.", *table.notes]))
    columns = "l" * table.names + "r" * (len(table.headings) - table.names)
    return "\n".join(
        [
            r"\begin{table}",
            r"  \centering\small",
            rf"  \caption{{{caption}}}",
            r"  \resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"  \begin{{tabular}}{{{columns}}}",
            r"    \toprule",
            line(list(map(to_latex, table.headings))),
            r"    \midrule",
            *rows,
            r"    \bottomrule",
            r"  \end{tabular}}",
            r"\end{table}",
            "",
        ]
    )
