"""Whether communication helped, in words."""

from cards_bench.statistics import Estimate

FEWEST = 20  # independent draws, below which a bootstrap interval is too narrow to be believed


def verdict(differences: dict[str, Estimate], outcome: str, spoke: bool, draws: int) -> tuple[str, str]:
    """A word and a sentence, from the team's `outcome` minus the same muted and scrambled, paired by deal."""
    if not spoke:
        return "silent", "Nothing was said."
    if draws < FEWEST:
        return "too few", f"It takes {FEWEST} episodes, or human games, to tell whether communication helped."
    signs = {control: _sign(difference, outcome) for control, difference in differences.items()}
    figures = " and ".join(_in_words(differences[control], outcome, control) for control in signs)
    if signs["muted"] < 0:
        return "hurt", f"Communication hurt: {figures}."
    if signs["muted"] > 0 and signs["scrambled"] > 0:
        return "helped", f"Communication helped: {figures}."
    if signs["muted"] > 0:
        return "any talk helps", f"Hearing something helped, but another deal's messages did as well: {figures}."
    if signs["scrambled"] > 0:
        return "heard, no gain", f"Wrong messages mislead this team, but right ones show no gain on silence: {figures}."
    return "no evidence", f"There is no evidence that communication helped: {figures}."


def _sign(difference: Estimate, outcome: str) -> int:
    """1 if the whole interval is to the good, -1 if it is all to the bad, and otherwise 0."""
    return ((difference.low > 0) - (difference.high < 0)) * (-1 if outcome == "moves" else 1)


def _in_words(difference: Estimate, outcome: str, control: str) -> str:
    if difference.mean == 0:
        return f"the same as {control}"
    if outcome == "moves":
        return f"{abs(difference.mean):.2f} moves {'fewer' if difference.mean < 0 else 'more'} than {control}"
    return f"{100 * abs(difference.mean):.1f} points {'below' if difference.mean < 0 else 'above'} {control}"
