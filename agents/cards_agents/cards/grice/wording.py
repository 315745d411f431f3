"""What to say on finding the card: for each region, a few different words, all true of it in the lexicon's sense."""

import itertools

import numpy as np

from cards_agents.pomdp.arithmetic import log, matmul
from cards_env.cards import CardsGame

LONGEST = 3
CANDIDATES = 5  # of a region's true words, the most telling
SILENCE = -1
LITERAL_WEIGHT = 0.3  # of a literal listener's understanding, against that of one who reasons about the speaker
WORD_COST = 0.01
FADING = 0.5 ** np.arange(LONGEST)  # a later word finds its hearer already on the way


def choose_reports(game: CardsGame, found_when: np.ndarray) -> np.ndarray:
    """(regions, LONGEST) messages, padded with silence, for a speaker who finds the card by (regions, moves) chances.

    Speaker and listener answer each other, as in rational speech acts, until no report changes. The first listener is
    literal. Each later one takes a report to mean the regions for which the speaker would give it, at that time.
    """
    likelihood = np.vstack([game.likelihood, np.ones(game.regions)])
    options, literal = [], []
    for region in range(game.regions):
        ranked = np.argsort(-game.lift[:, region], kind="stable")
        true = [word for word in ranked[:CANDIDATES] if game.truth[word, region]]
        reports = [words for length in range(1, LONGEST + 1) for words in itertools.permutations(true, length)]
        options.append(np.array([words + (SILENCE,) * (LONGEST - len(words)) for words in reports or [()]]))
        beliefs = game.prior * likelihood[options[-1]].cumprod(1)  # (options, words so far, regions)
        understood = matmul(log(beliefs[..., region] / beliefs.sum(2)), FADING)
        literal.append(found_when[region].sum() * (LITERAL_WEIGHT * understood - WORD_COST * (options[-1] >= 0).sum(1)))
    chosen = np.array([each[worth.argmax()] for each, worth in zip(options, literal, strict=True)])

    def plogp(chances: np.ndarray) -> np.ndarray:
        return (chances * log(chances + 1e-30)).sum(-1)

    for _ in range(game.regions):
        before = chosen.copy()
        for region in range(game.regions):
            alike = (options[region][:, None] == chosen).cumprod(2)  # (options, regions, words so far)
            alike[:, region] = 0
            rivals = matmul(alike.swapaxes(1, 2), found_when)
            doubt = plogp(rivals + found_when[region]) - plogp(rivals)  # what this report adds to the hearer's entropy
            chosen[region] = options[region][(literal[region] - matmul(doubt, FADING)).argmax()]
        if (chosen == before).all():
            break
    return chosen
