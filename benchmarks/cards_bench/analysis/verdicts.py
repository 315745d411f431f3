"""Whether communication helped, in words."""

import math

from cards_bench.analysis.statistics import FEWEST_EPISODES, FEWEST_GROUPS, Estimate
from cards_bench.analysis.tables import FORMATS
from cards_env.core.game import CHANNELS, HIGHER_IS_BETTER

CONTROLS = CHANNELS[1:]
ENOUGH = f"{FEWEST_EPISODES} episodes, or {FEWEST_GROUPS} human games"


def verdict(differences: dict[str, Estimate], outcome: str, spoke: bool) -> tuple[str, str]:
    """A word and a sentence, from the team's `outcome` minus the same muted and scrambled, paired by deal."""
    if not spoke:
        return "silent", "Nothing was said."
    if differences.keys() != set(CONTROLS):
        return "too few", "It takes both controls, muted and scrambled, to tell whether communication helped."
    if any(math.isnan(difference.low) for difference in differences.values()):
        return "too few", f"It takes {ENOUGH}, to tell whether communication helped."
    muted, scrambled = (advantage(differences[control], outcome) for control in CONTROLS)
    figures = " and ".join(_in_words(differences[control], outcome, control) for control in CONTROLS)
    if muted < 0:
        return "hurt", f"Communication hurt: {figures}."
    if muted > 0 and scrambled > 0:
        return "helped", f"Communication helped: {figures}."
    if muted > 0:
        return (
            "any talk helps",
            f"Talk helped, but not clearly more than another deal's talk: {figures}.",
        )
    if scrambled > 0:
        return "heard, no gain", f"Wrong messages mislead this team, but right ones show no clear gain: {figures}."
    return "no evidence", f"There is no evidence that communication helped: {figures}."


def advantage(difference: Estimate, outcome: str) -> int:
    """1 if the whole interval is on the better side of 0, -1 if it is on the worse side, and otherwise 0."""
    return ((difference.low > 0) - (difference.high < 0)) * (1 if HIGHER_IS_BETTER[outcome] else -1)


def _in_words(difference: Estimate, outcome: str, control: str) -> str:
    words = FORMATS[outcome]
    size = f"{words.scale * abs(difference.mean):.{words.digits}f}"
    if not float(size):
        return f"{'about ' * bool(difference.mean)}the same as {control}"
    return f"{size} {words.below if difference.mean < 0 else words.above} {control}"
