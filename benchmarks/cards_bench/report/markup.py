"""Tables as Markdown."""

from cards_bench.analysis.tables import Table
from cards_bench.storage.escaping import to_markdown


def markdown(table: Table) -> str:
    def line(cells: list[str]) -> str:
        return f"| {' | '.join(cells)} |"

    lines = [f"### {to_markdown(table.title)}", "", line(list(map(to_markdown, table.headings)))]
    lines.append(line(["---" if place < table.names else "---:" for place in range(len(table.headings))]))
    lines += [line([f"{to_markdown(cell.text)} {cell.interval}".strip() for cell in row]) for row in table.rows]
    notes = filter(None, [*table.notes, " ".join(table.caveats)])
    return "\n".join([*lines, "", *(f"{to_markdown(note)}\n" for note in notes)])
