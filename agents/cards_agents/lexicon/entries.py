"""The lexicon before training: which words it has, and the region in which each was used.

The sources are the human rounds, and the names of the xkcd colour survey (CC0) and of CSS, as matplotlib carries them.
"""

import colorsys
import re
from collections import defaultdict
from functools import cache

import numpy as np
import torch
from matplotlib.colors import CSS4_COLORS, XKCD_COLORS, to_rgb

from cards_agents.lexicon.chunks import Stance
from cards_agents.lexicon.color_space import LIGHT, OFF_PLANE, POINT, RED, SATURATION, YELLOW, points
from cards_agents.lexicon.dictionary import GRAMMAR_WORDS, Dictionary, stems
from cards_agents.lexicon.grammar import parse
from cards_agents.lexicon.meaning import Lexicon
from cards_agents.lexicon.phrases import Role
from cards_agents.lexicon.words import BASIC, DIRECTIONS, QUALITIES, THINGS, normalize, words_of
from cards_env.reference import Corpus

GAMES = 3  # a word or a pair of words must have been used in this many games
SPEAKERS = 4  # and a phrase that the speaker says, in this many
FOCUS, FOCUS_ROUNDS = 0.6, 8  # a colour word's targets have at most this share of the variance of all targets
SCATTER, SCATTER_WEIGHT = np.diag([0.5, 0.4, 0.4]) ** 2, 3  # a region's covariance before any example, and its weight
SAID_SURVEY_NAMES = 60  # the commonest, which let the speaker name colours that the games never show
RUDE = re.compile("puke|vomit|poo|caca|shit|piss|urine|barf|snot|booger|diarrhea|ugly|bile")


@cache
def survey() -> dict[str, tuple[int, int, int]]:
    """Names and their HSL colours, the commonest first."""
    named: dict[str, tuple[int, int, int]] = {}
    codes = [(name.removeprefix("xkcd:"), code) for name, code in reversed(XKCD_COLORS.items())]
    for name, code in [*codes, *((name, code) for name, code in CSS4_COLORS.items() if len(name) < 8)]:
        hue, lightness, saturation = colorsys.rgb_to_hls(*to_rgb(code))
        words = " ".join(word for word in words_of(normalize(name)) if word != "/")
        named.setdefault(words, (round(360 * hue) % 360, round(100 * saturation), round(100 * lightness)))
    return named | {thing: named[name] for thing, name in THINGS.items() if thing not in named}


def first_lexicon(train: Corpus) -> Lexicon:
    """From rounds that the listener got right."""
    colors = train.select(kind="color")
    targets = points(colors.contexts[np.arange(len(colors)), colors.target])
    surveyed = dict(zip(survey(), points(np.array(list(survey().values()))), strict=True))
    names, ordinary = _words(train, colors, targets)
    words = [*QUALITIES, *names]
    dictionary = Dictionary(words, ordinary)

    examples, pair_games, phrase_rows = defaultdict(list), defaultdict(set), defaultdict(list)
    for row, (text, game) in enumerate(zip(colors.texts, colors.game_ids, strict=True)):
        claims = parse(text, False, dictionary)
        for claim in (claim for claim in claims if claim.stance == Stance.SAID):
            for entry, role in claim.terms:
                if role == Role.HEAD or (role == Role.MODIFIER and words[entry] not in BASIC):
                    examples[words[entry]].append(targets[row])
            for one, other in zip(claim.terms, claim.terms[1:], strict=False):
                pair_games[f"{words[one.entry]} {words[other.entry]}"].add(game)
        if phrase := _sayable(text, dictionary):
            phrase_rows[phrase].append(row)
    pairs = {pair for pair, games in pair_games.items() if len(games) >= GAMES}
    for name, point in surveyed.items():
        own = [word.text for typed in name.split() for word in dictionary.look_up(typed)]
        if len(own) == 2 and all(word in dictionary.ids for word in own):
            pairs.add(" ".join(own))
        for word in own:
            if len(own) == 1 or word not in surveyed or (word == own[-1] and word in BASIC):
                examples[word] += [point] * (3 if len(own) == 1 else 1)

    said = {p: targets[rows] for p, rows in phrase_rows.items() if len(set(colors.game_ids[rows])) >= SPEAKERS}
    for name in dict.fromkeys([*list(surveyed)[:SAID_SURVEY_NAMES], *sorted(BASIC)]):
        if _sayable(name, dictionary):
            said[name] = np.array([*said.get(name, []), surveyed[name]])
    lexicon = Lexicon([*words, *sorted(pairs)], ordinary, sorted(said))
    with torch.no_grad():
        _place_entries(lexicon, examples)
        for index, phrase in enumerate(lexicon.phrases):
            mean, stretch = _region(said[phrase], SCATTER / 2)
            lexicon.usage[index] = torch.from_numpy(np.vstack([mean, stretch]))
            lexicon.popularity[index] = np.log(len(said[phrase]) * np.linalg.det(stretch))
    return lexicon


def _words(train: Corpus, colors: Corpus, targets: np.ndarray) -> tuple[list[str], list[str]]:
    """The colour names, and the ordinary words that people used."""
    surveyed = {word for name in survey() for word in name.split()} - GRAMMAR_WORDS - set(QUALITIES)
    roots = BASIC | set(QUALITIES) | {word for word in surveyed if word in survey()}
    names = {word for word in surveyed if word in BASIC or not any(stem.text in roots for stem in stems(word))}
    names |= set(THINGS)
    names -= {first + second for first in (*BASIC, *QUALITIES) for second in BASIC}  # read as two words
    dictionary = Dictionary([*QUALITIES, *sorted(names)])
    games, rows = defaultdict(set), defaultdict(list)
    for text, game in zip(train.texts, train.game_ids, strict=True):
        for word in words_of(normalize(text)):
            games[word].add(game)
    for row, text in enumerate(colors.texts):
        for word in set(words_of(normalize(text))):
            rows[word].append(row)
    ordinary = []
    for word in sorted(word for word in games if word.isalpha() and word not in GRAMMAR_WORDS):
        found = dictionary.look_up(word)[0].text
        if (
            word in dictionary.ids
            or (found != word and len(games[word]) < 12)
            or any(s.text == found for s in stems(word))
        ):
            continue
        own = targets[rows[word]]
        focus = FOCUS * len(own) / (len(own) + FOCUS_ROUNDS)  # few targets can lie together by chance
        if len(own) > 3 and len(games[word]) > 1 and own.var(axis=0, ddof=1).sum() < focus * targets.var(axis=0).sum():
            names.add(word)
        elif len(games[word]) >= GAMES:
            ordinary.append(word)
    return sorted(names), ordinary


def _sayable(text: str, dictionary: Dictionary) -> str | None:
    """The text as a bare phrase, if it is up to three well-spelled colour words that end in a name."""
    typed = [word for word in words_of(normalize(text)) if word not in ("the", "one", ".", "!", "color")]
    words = [word for each in typed for word in dictionary.look_up(each)]
    spelled = all(
        each == word.text or word in stems(each) for each, word in zip(typed, words, strict=False)
    ) and not RUDE.search(text.lower())
    known = all(word.text in dictionary.ids or word.text in ("more", "most", "less", "least") for word in words)
    named = bool(words) and words[-1].text in survey() and words[-1].text not in QUALITIES
    return " ".join(typed) if spelled and known and named and len(typed) == len(words) <= 3 else None


def _region(examples: np.ndarray, scatter: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean of the examples, and the matrix that measures an offset from it in standard deviations."""
    offsets = examples - examples.mean(axis=0)
    covariance = (offsets.T @ offsets + SCATTER_WEIGHT * scatter) / (len(examples) + SCATTER_WEIGHT)
    return examples.mean(axis=0), np.linalg.cholesky(np.linalg.inv(covariance))


def _place_entries(lexicon: Lexicon, examples: dict[str, list[np.ndarray]]) -> None:
    for entry, index in lexicon.dictionary.ids.items():
        if entry in QUALITIES:
            lightness, saturation, warmth = DIRECTIONS[QUALITIES[entry]]
            slopes = {
                LIGHT: lightness,
                OFF_PLANE: lightness,
                SATURATION: 1.5 * saturation,
                RED: warmth / 2,
                YELLOW: warmth,
            }
            lexicon.slopes[index, list(slopes)] = torch.tensor(list(slopes.values()), dtype=torch.float32)
        elif examples.get(entry):
            mean, stretch = _region(np.array(examples[entry]).reshape(-1, POINT), SCATTER)
            lexicon.prototypes[index], lexicon.stretches[index] = (
                torch.from_numpy(mean),
                torch.from_numpy(1.5 * stretch),
            )
            lexicon.biases[index] = 2
        else:
            lexicon.biases[index] = 1
