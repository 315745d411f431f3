"""Keeps names and messages, which anyone may have written, as text in a terminal, a spreadsheet, Markdown and LaTeX."""

import re
import string
import unicodedata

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
    "†": r"$\dagger$",
    "‡": r"$\ddagger$",
    "…": r"\dots{}",
    "ß": r"\ss{}",
    "ø": r"\o{}",
    "ł": r"\l{}",
}
GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi psi "
GREEK += "omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
LATEX |= {
    letter: f"$\\{name}$" for letter, name in zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ", GREEK.split(), strict=True)
}
ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=u.\"rHvc", strict=True)
)
LATEX |= {
    accented: rf"\{command}{{{letter}}}"
    for letter in string.ascii_letters
    for accent, command in ACCENTS.items()
    if len(accented := unicodedata.normalize("NFC", letter + accent)) == 1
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


def spelled_for_latex(text: str) -> str:
    """`text` with a code, such as (U+4E2D), in place of each character that pdflatex cannot set."""
    text = unicodedata.normalize("NFC", printable(text))
    return "".join(each if each.isascii() or each in LATEX else f"(U+{ord(each):04X})" for each in text)


def to_latex(text: str) -> str:
    return "".join(LATEX.get(each, each) for each in spelled_for_latex(text))


def to_markdown(text: str) -> str:
    text = re.sub(r"([\\`*_\[\]|#$~!])", r"\\\1", printable(text))
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
