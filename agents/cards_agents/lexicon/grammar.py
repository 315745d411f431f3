"""From a text to claims: that a colour is, or is not, in some place, some number of times.

The text is first read into chunks, which are colour phrases and places. Each phrase is then tied to its place.
"""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from cards_agents.lexicon.chunks import MANY, UNCOUNTED, Chunk, Reader, Stance
from cards_agents.lexicon.dictionary import Dictionary, Word
from cards_agents.lexicon.phrases import Term, split_list, terms_of
from cards_agents.lexicon.words import (
    MENTION,
    OF_THE_GRIDS,
    THE_REMAINING,
    normalize,
    words_of,
)
from cards_agents.reference.places import (
    ANYWHERE,
    SHAPES,
    STEPS,
    Place,
    Steps,
    evenly,
    locate,
    split_places,
)

WHOLE: Place = ((0, 1.0),)  # a colour is a grid of one cell
SPREAD = 0.04  # the chance that a speaker said left for right


class Claim(NamedTuple):
    terms: tuple[Term, ...]  # with none, the claim is that the cells of the place are alike
    place: Place
    stance: Stance
    number: int = UNCOUNTED  # of cells: from 1 up, MANY or FEW
    neighbour: tuple[Term, ...] = ()  # in "blue above red", the red
    steps: Steps = ()  # the ways from the neighbour to the cell


def parse(text: str, grid: bool, dictionary: Dictionary) -> list[Claim]:
    text = normalize(text)
    if not grid:
        text = MENTION.sub("others" if THE_REMAINING.search(text) else "mention", text)
    elif THE_REMAINING.search(text):
        text = OF_THE_GRIDS.sub("others", text)
    words = [word for typed in words_of(text) for word in dictionary.look_up(typed)]
    reader = Reader(grid, dictionary)
    for index, word in enumerate(words):
        reader.read(word, words[index + 1 : index + 9])
    chunks = [chunk for chunk in reader.chunks if chunk.is_place or terms_of(chunk.words, dictionary.ids)]
    if not grid:
        claims = [Claim(terms_of(chunk.words, dictionary.ids), WHOLE, chunk.stance) for chunk in chunks]
    else:
        claims, chunks = _neighbours(chunks, dictionary)
        chunks = _located(chunks)
        claims += [*_alike(chunks, reader.alike), *_placed_claims(chunks, dictionary)]
    return list(dict.fromkeys(claims))  # saying a thing twice does not make it surer


def _neighbours(chunks: list[Chunk], dictionary: Dictionary) -> tuple[list[Claim], list[Chunk]]:
    """The claims like "blue above red", and the chunks that are left."""
    claims, used = [], set()
    for index, (step, second) in enumerate(itertools.pairwise(chunks[1:]), 1):
        if len(step.words) > 1 or step.words[0].text not in STEPS or not step.is_place or second.is_place:
            continue
        before = [chunk for chunk in chunks[max(index - 2, 0) : index] if chunk.clause == second.clause]
        if first := next((chunk for chunk in reversed(before) if not chunk.is_place), None):
            terms, neighbour = (terms_of(chunk.words, dictionary.ids) for chunk in (first, second))
            steps = STEPS[step.words[0].text]
            claims.append(Claim(terms, ANYWHERE, step.stance or first.stance, neighbour=neighbour, steps=steps))
            used.add(id(step))
            if not any(chunk.is_place and chunk.clause == second.clause for chunk in chunks[index + 2 : index + 3]):
                used.add(id(second))
            if len(before) == 1:
                used.add(id(first))
    return claims, [chunk for chunk in chunks if id(chunk) not in used]


def _located(chunks: list[Chunk]) -> list[Chunk]:
    """The chunks with one place in each. Two halves of a place, as in "top row, left", become one."""
    result: list[Chunk] = []
    previous = ANYWHERE
    for chunk, following in zip(chunks, [*chunks[1:], None], strict=False):
        if not chunk.is_place or chunk.places:
            result.append(chunk)
            continue
        for texts in split_places([word.text for word in chunk.words]):
            place = locate(texts, previous)
            # "The top row has blue on the left" names one place, unless another colour follows.
            closes = following is None or following.clause != chunk.clause
            last = next((other for other in result[: -3 if closes else -2 : -1] if other.is_place), None)
            alone = last is not None and (len(result) < 3 or last is result[-1] or result[-3].clause != last.clause)
            if last and alone and last.sentence == chunk.sentence and len(previous) == 3:
                joined = [word.text for word in last.words] + texts
                if len(split_places(joined)) == 1 and len(locate(joined)) == 1:
                    last.words, last.places = [Word(text) for text in joined], [previous := locate(joined)]
                    continue
            if place != ANYWHERE:
                words = [Word(text) for text in texts]
                result.append(Chunk(True, chunk.sentence, chunk.clause, chunk.stance, words, places=[place]))
                previous = place
    return result


def _alike(chunks: list[Chunk], sentences: set[int]) -> Iterator[Claim]:
    for sentence in sorted(sentences):
        places = [chunk for chunk in chunks if chunk.is_place and chunk.sentence == sentence]
        if len(places) == 2:
            cells = {max(chunk.places[0], key=lambda pair: pair[1])[0] for chunk in places}
            if len(cells) == 2 and all(len(chunk.places[0]) in (1, 5) for chunk in places):
                yield Claim((), evenly(sorted(cells)), places[0].stance)
        elif len(places) == 1 and len(places[0].places[0]) in (2, 3, 4):
            yield Claim((), places[0].places[0], places[0].stance)


def _placed_claims(chunks: list[Chunk], dictionary: Dictionary) -> Iterator[Claim]:
    ties = _ties(chunks)
    for owner in dict.fromkeys(place for _, place in ties):
        phrases = [chunks[phrase] for phrase, place in sorted(ties, key=lambda tie: tie[0]) if place == owner]
        place = ANYWHERE if owner is None else chunks[owner].places[0]
        listed = [chunk for chunk in phrases if chunk.stance == Stance.SAID and chunk.number == UNCOUNTED]
        if len(listed) not in (6, 9):
            listed = [chunk for chunk in listed if chunk.sentence == listed[0].sentence]
        if cells := _listed_cells(listed, place, dictionary):
            yield from cells
            phrases = [chunk for chunk in phrases if not any(chunk is other for other in listed)]
        plural = owner is not None and any(word.text in SHAPES and word.text[-1] == "s" for word in chunks[owner].words)
        for chunk in phrases:
            terms = terms_of(chunk.words, dictionary.ids)
            if (
                (chunk.everywhere or plural)
                and not chunk.number
                and chunk.stance == Stance.SAID
                and len(place) in (2, 3, 4)
            ):
                yield from (Claim(terms, evenly([cell]), chunk.stance) for cell, _ in place)
            else:
                number = chunk.number if len(place) > 1 else UNCOUNTED
                yield Claim(terms, _with_slips(place), chunk.stance, MANY if chunk.everywhere else number)


def _with_slips(place: Place) -> Place:
    (cell, _), *more = place
    return place if more or cell % 3 == 1 else ((cell, 1 - SPREAD), (cell + 2 - 2 * (cell % 3), SPREAD))


def _listed_cells(phrases: list[Chunk], place: Place, dictionary: Dictionary) -> list[Claim]:
    """If the phrases go through a row, a column or the grid in order, a claim for each cell."""
    pieces = [piece for chunk in phrases for piece in split_list(chunk.words, dictionary.ids)]
    for items in ([chunk.words for chunk in phrases], pieces):
        terms = [found for words in items if (found := terms_of(words, dictionary.ids))]
        if len(terms) == 3 and len(place) in (3, 5):
            cells = [cell for cell, _ in place] if len(place) == 3 else [3, 4, 5]
            return [Claim(found, evenly([cell]), Stance.SAID) for found, cell in zip(terms, cells, strict=True)]
        if len(terms) == 9 or (len(terms) == 6 and place == ANYWHERE):
            return [Claim(found, evenly([cell]), Stance.SAID) for cell, found in enumerate(terms)]
        if len(terms) == 3 and place == ANYWHERE and len({chunk.sentence for chunk in phrases}) == 1:
            rows = [((cell, 0.7), (cell + 3, 0.1), (cell + 6, 0.1), (4 if cell != 1 else 3, 0.1)) for cell in range(3)]
            return [Claim(found, row, Stance.SAID) for found, row in zip(terms, rows, strict=True)]
    return []


def _ties(chunks: list[Chunk]) -> list[tuple[int, int | None]]:
    """Pairs of a phrase and its place, as indices of chunks."""
    ties: list[tuple[int, int | None]] = []
    tied: set[int] = set()
    for scope in ("clause", "sentence"):  # neighbours pair off, within a clause first
        for index, (one, other) in enumerate(itertools.pairwise(chunks)):
            together = getattr(one, scope) == getattr(other, scope) and one.is_place != other.is_place
            if together and tied.isdisjoint((index, index + 1)):
                ties.append((index + 1, index) if one.is_place else (index, index + 1))
                tied |= {index, index + 1}
    for index, chunk in enumerate(chunks):
        if index in tied:
            continue
        # What is left over shares with a neighbour: "blue in the middle and top left", "top left is blue, not grey".
        near = [other for other in range(len(chunks)) if chunks[other].is_place != chunk.is_place]
        near.sort(
            key=lambda other: (chunks[other].sentence != chunk.sentence, abs(other - index - 0.5 * (other > index)))
        )
        near = [other for other in near if abs(chunks[other].sentence - chunk.sentence) <= 1 or other < index]
        if chunk.is_place and near and (chunks[near[0]].sentence == chunk.sentence or near[0] not in tied):
            ties.append((near[0], index))
            tied.add(near[0])
        elif not chunk.is_place:
            before = [other for other in near if other < index and chunks[other].sentence == chunk.sentence]
            owner = next(iter(before or near), None)
            counted = chunk.number != UNCOUNTED and (owner is None or chunks[owner].clause != chunk.clause)
            ties.append((index, None if counted else owner))
    return list(dict.fromkeys(ties))
