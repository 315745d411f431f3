"""Model-written English for formulae. No person wrote these sentences, and none comes from the Cards corpus."""

from collections.abc import Sequence

import numpy as np

from cards_env.cards.language.formula import BOARD, Formula
from cards_env.cards.language.reader.clauses import AM_AT, NO, SEARCHED, YES

WORDS = {
    "top": ["top"] * 5 + ["upper", "upper", "north", "topmost", "uppermost", "northern"],
    "bottom": ["bottom"] * 5 + ["lower", "lower", "south", "bottommost", "lowest", "southern", "bot"],
    "left": ["left"] * 6 + ["west", "leftmost", "left-hand", "lefthand", "western"],
    "right": ["right"] * 6 + ["east", "rightmost", "right-hand", "righthand", "eastern"],
    "middle": ["middle"] * 4 + ["center", "center", "centre", "mid", "central"],
}
LINES = {  # ways to name a band of the board
    "top": ["top row", "first row", "1st row", "upper row", "top line"],
    "bottom": ["bottom row", "last row", "lower row", "bottom line"],
    "left": ["left column", "first column", "1st column", "left side"],
    "right": ["right column", "last column", "right side"],
}
COMPOUNDS = {
    ("top", "left"): ["northwest", "topleft", "nw", "upperleft"],
    ("top", "right"): ["northeast", "topright", "ne", "upperright"],
    ("bottom", "left"): ["southwest", "bottomleft", "sw", "lowerleft"],
    ("bottom", "right"): ["southeast", "bottomright", "se", "lowerright"],
}
PAIRS = ["{0} {1}"] * 6 + ["{1} {0}"] * 2 + ["{0}-{1}", "{0} and to the {1}", "{0}, on the {1}", "{1} of the {0}"]
NOUNS = [""] * 8 + ["side", "part", "area", "section", "end", "spot"]
PLACES = {
    BOARD: ["board", "map", "maze", "screen", "grid"],
    "SQUARE": ["square", "big square", "inner box", "box", "inner square"],
    "C_room": ["C room", "C", "c-shaped room", "room like a C"],
    "reverse_C": ["reverse C", "backwards C", "mirrored C", "reversed C room", "backward c"],
    "sideways_C": ["sideways C", "arch", "C on its back", "arch room", "tipped C"],
    "U_room": ["U room", "U", "u-shaped room", "horseshoe"],
    "T_room": ["T room", "T", "t-shaped room", "room like a T"],
    "sideways_F": ["sideways F", "F", "F room", "fallen F"],
    "loop": ["loop", "ring", "circle", "little loop", "donut"],
    "hall": ["hall", "hallway", "long hall", "corridor", "long corridor"],
    "room": ["room", "big room", "open room", "plain room", "chamber"],
    "deadend": ["dead end", "deadend", "dead-end", "cul-de-sac", "blind alley"],
}
ENTRANCES = ["entrance", "door", "doorway", "opening", "mouth", "entry"]
PREPOSITIONS = {
    "approx": ["near the", "around the", "close to the", "toward the", "roughly at the", "kind of by the", "about the"],
    "precise": ["at the very", "exactly at the", "all the way at the", "in the extreme", "in the far", "at the exact"],
    "plain": ["at the", "in the", "in the", "on the", "the", "", ""],
}
WALLS = ["against the wall", "along the wall", "by the wall", "on the edge", "hugging the border"]
FRAMES = ["{}"] * 5 + [
    "it's {}", "it is {}", "the ace is {}", "the card is {}", "found it {}", "I found the ace {}", "I'm {}", "i am {}",
    "im {}", "look {}", "ace of spades {}", "AS is {}", "ok, {}", "I see it {}", "{}, I think", "it's over {}",
    "got it, {}", "{}!", "I'm standing {} now", "you want to be {}", "there's one {}", "{} is where I am",
    "we need to be {}", "meet me {}",
]  # fmt: skip
PLAIN_FRAMES = [
    "It's {}.", "The card is {}.", "The ace is {}.", "Look {}.", "Meet me {}.", "You want to be {}.",
    "The ace of spades is {}.", "We need to be {}.",
]  # fmt: skip
PLAIN_PLACES = {
    "middle": ["in the middle", "in the center", "in the middle of the board", "in the central area"],
    "top": ["at the top", "in the upper part", "at the top of the board", "in the north"],
    "bottom": ["at the bottom", "in the lower part", "at the bottom of the board", "in the south"],
    "left": ["on the left", "on the left side", "on the left side of the board", "in the west"],
    "right": ["on the right", "on the right side", "on the right side of the board", "in the east"],
}
UPPER_OR_LOWER = {"top": "upper", "bottom": "lower"}
REPORTS = {
    AM_AT: ["I'm {at}.", "I am {at}.", "I'm {at} now.", "Right now I'm {at}.", "I'm standing {at}.", "Now I'm {at}."],
    SEARCHED: [
        "I've searched {place}.", "I've done {place}.", "I have checked {place}.", "I've covered {place}.",
        "I finished searching {place}.", "{place} is done.", "Already explored {place}.",
    ],
    YES: ["Yes.", "OK.", "ok", "Yeah.", "Sure.", "Yep.", "Okay!", "All right."],
    NO: ["No.", "Nope.", "no", "Nah.", "I'm afraid not.", "No, sorry."],
}  # fmt: skip
CHATTER = [
    "hi", "hello there", "hey", "ok", "okay sounds good", "yes", "no", "thanks", "thank you", "good luck", "lol",
    "sorry", "where are you?", "where is it?", "did you find it?", "any luck?", "still looking", "I found it", "got it",
    "wait",
    "one sec", "hold on", "on my way", "coming", "what do you have?", "I have the ace", "are you there?", "nice job",
    "how does this work?", "this is fun", "it is a nice day", "I am lost", "what is the plan?", "let's go", "hurry up",
    "I don't know", "the ace of spades is what we need", "that was a long game", "I like the look of this", "me too",
    "you're right", "that's right", "you are right about that", "I have few moves left", "see you at the party",
    "I have a big dog", "it's a little hard", "what a day in the sun", "this is my first game", "one last try", "",
]  # fmt: skip


def sentence(formula: Formula, rng: np.random.Generator) -> str:
    def pick(choices: Sequence[str]) -> str:
        return choices[int(rng.integers(len(choices)))]

    has = formula.literals.__contains__
    directions = tuple(literal for literal in formula.literals if literal in WORDS)
    noun = "corner" if has("corner") else pick(ENTRANCES) if has("entrance") else pick(NOUNS) if directions else ""
    if len(directions) == 2 and directions in COMPOUNDS and rng.random() < 0.15:
        spot = f"{pick(COMPOUNDS[directions])} {noun}"
    elif directions and directions[0] in LINES and noun in NOUNS and rng.random() < 0.15:
        spot = " ".join([pick(LINES[directions[0]]), *(pick(WORDS[word]) for word in directions[1:])])
    else:
        pattern = pick(PAIRS) if len(directions) == 2 else "{0}"
        spot = f"{pattern.format(*(pick(WORDS[word]) for word in directions), '')} {noun}"
    place = pick(PLACES[formula.domain])
    if not spot.strip():
        spot = place
    elif formula.domain != BOARD or rng.random() < 0.2:
        spot = pick(["{0} of the {1}"] * 4 + ["{1}, {0}"]).format(spot.strip(), place)
    manner = "approx" if has("approx") else "precise" if has("precise") else "plain"
    where = " ".join(f"{pick(PREPOSITIONS[manner])} {spot} {pick(WALLS) if has('wall') else ''}".split())
    text = pick(FRAMES).format(where)
    return text[0].upper() + text[1:] if rng.random() < 0.2 else text


def plain_sentences(message: Formula) -> list[str]:
    """Well-formed ways to say one of the game's messages. The rougher ones above are for training the parser."""
    return [frame.format(place) for frame in PLAIN_FRAMES for place in plain_places(message)]


def plain_places(place: Formula) -> list[str]:
    """Ways to name one of the nine areas or a named place, each after its preposition."""
    if place.domain != BOARD:
        names = PLACES.get(place.domain, [place.words])
        return [f"in the {name}" for name in names if "like" not in name and len(name) > 1]
    if len(place.literals) == 2:
        row, side = place.literals
        return [f"at the {row} {side}", f"in the {UPPER_OR_LOWER[row]} {side}", f"in the {row} {side} area"]
    return PLAIN_PLACES[place.literals[0]]


def fill(frame: str, at: str, **parts: str) -> str:
    """In a frame, {at} is a place after its preposition, and {place} is the place alone."""
    text = frame.format(at=at, place=at.partition(" ")[2], **parts)
    return text[0].upper() + text[1:] if text.endswith((".", "?")) else text
