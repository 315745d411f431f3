"""Names and utterances come from strangers. These keep them text in a terminal, a spreadsheet, Markdown and LaTeX."""

import re

CONTROLS = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
FORMULA = re.compile(r"\s*[=+\-@'＝＋－＠]")
LATEX = {character: "\\" + character for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # a row that began with one would be an argument of the line break before it
    "]": "{]}",
    "*": "{*}",
    "–": "--",
    "−": "$-$",
    "′": "$'$",
    "†": r"\dag{}",
}


def printable(text: str, keep_lines: bool = False) -> str:
    """`text` without the characters that steer a terminal. White space among them becomes a space."""
    if keep_lines:
        return "\n".join(map(printable, text.split("\n")))
    return CONTROLS.sub(lambda found: " " if found[0].isspace() else "\ufffd", text)


def to_cell(text: str) -> str:
    """An apostrophe goes before whatever a spreadsheet would compute, and before an apostrophe."""
    text = printable(text)
    return "'" + text if FORMULA.match(text) else text


def from_cell(cell: str) -> str:
    return cell.removeprefix("'")


def to_latex(text: str) -> str:
    return printable(text).translate(str.maketrans(LATEX))


def to_markdown(text: str) -> str:
    text = re.sub(r"([\\`*_\[\]|#$~!])", r"\\\1", printable(text))
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
