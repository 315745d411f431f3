"""The words that the grammar knows by rule, and how a text is cut into words. All lists here are model-written."""

import re
import unicodedata
from collections.abc import Callable

from cards_agents.rsa.text import MAX_CHARACTERS


def _table(**lists: str) -> dict[str, str]:
    return {word: key for key, words in lists.items() for word in words.split()}


# Where each quality points before training, as (lightness, saturation, warmth).
DIRECTIONS = {
    "light": (1.0, -0.1, 0),
    "pale": (0.8, -0.5, 0),
    "dark": (-1.0, -0.1, 0),
    "deep": (-0.8, 0.3, 0),
    "bright": (0.3, 1.0, 0),
    "dull": (-0.1, -1.0, 0),
    "medium": (0.8, 0.8, 0),  # the scale on which a medium colour lies between others
    "true": (0.0, 0.3, 0),
    "warm": (0, 0, 1.0),
    "cool": (0, 0, -1.0),
}
QUALITIES = _table(
    light="light lite lt",
    pale="pale pastel soft faint washed bleached milky creamy baby powder whitened",
    dark="dark dk darkened dim shadowy gloomy inky",
    deep="deep rich",
    bright="bright brite neon vivid vibrant intense saturated bold fluorescent electric hot loud strong colorful "
    "colourful glowing brilliant highlighter sharp",
    dull="dull muted drab faded dusty dirty muddy murky desaturated unsaturated subdued flat matte dingy dreary "
    "boring bland subtle weak colorless colourless",
    medium="medium med intermediate",
    warm="warm fiery",
    cool="cool cold icy",
    true="true pure regular normal primary plain standard real",
)
BASIC = frozenset(_table(_="red orange yellow green blue purple pink brown grey black white teal tan aqua gold"))
# Things of a well-known colour, and the colour-survey name that each one stands for.
THINGS = _table(
    black="coal ink ebony jet onyx raven tar soot pitch obsidian licorice night crow",
    white="snow milk chalk paper pearl cotton alabaster",
    grey="ash smoke concrete pewter elephant fog graphite granite",
    red="ruby cardinal garnet ketchup firetruck ladybug poppy carnelian",
    orange="carrot marmalade clementine traffic tiger persimmon",
    yellow="buttercup daffodil corn yolk citrine",
    gold="honey brass",
    green="cucumber broccoli spinach lettuce clover malachite lawn",
    blue="lapis jeans smurf",
    purple="mauveine",
    pink="flamingo piglet",
    silver="chrome aluminum aluminium tin",
    beige="oatmeal almond",
    teal="lagoon verdigris",
    lime="tennis",
    brown="walnut espresso oak wood bark caramel hazelnut",
)

# Each kind of function word. A cue of several words is first rewritten as one of these by CUES.
FUNCTION_WORDS = _table(
    deny="not neither nor without except excluding avoid ignore skip eliminate exclude discard forget reject never "
    "unlike isnt arent dont doesnt wasnt cant wont non lacks lacking minus besides nowhere",
    no="no zero none nothing",
    than="than then",
    wrong="wrong incorrect decoy decoys distractor distractors",
    others="others",
    likewise="likewise",
    mention="mention",
    pick="pick click choose select take want target mine ours yours need answer instead just other",
    but="but however though so",
    join="and with plus also has have",
    either="or",
    verb="is its are thats looks",
    more="more closer leaning toward towards extra",
    most="most closest nearest",
    less="less lesser",
    least="least furthest farthest",
    very="very really super extremely totally",
    slight="slight slightly somewhat kinda sorta bit little almost nearly",
    tint="hint tint tinge touch tinted undertone hints",
    ish="ish",
    second="second 2nd",
    middle="middle mid center",
    alike="same identical match matches matching similar alike blend blends",
    all="all entirely",
    many="mostly lots many several mainly majority",
    few="fewest fewer",
)
NUMBERS = {word: n for n, word in enumerate("one two three four five six seven eight nine".split(), 1)}  # noqa: SIM905
NUMBERS |= {str(n): n for n in range(1, 10)} | {
    "single": 1,
    "pair": 2,
    "couple": 2,
    "double": 2,
    "once": 1,
    "twice": 2,
    "thrice": 3,
}
FILLERS = frozenset(
    _table(
        _="a an the of in on at to it that this one ones color colour colors colours colored shade shades hue tone "
        "square squares box boxes block blocks tile tiles cell cells cube cubicle grid like looking kind sort type "
        "i you we my your me for as be very much good nice job ok okay yes yeah sorry lol hard again other only "
        "exactly there here both out off up down old easter boy dead racing macaroni cheese sign way no clear key "
        "evening fresh raw dried"
    )
)

_INITIALS = {"t": "top", "b": "bottom", "m": "middle", "l": "left", "r": "right"}
_COMPASS = {"north": "top", "south": "bottom", "west": "left", "east": "right"}
_NUMBER, _UNITS = r"(\d|two|three|four|five|six|seven|eight)", r"(?:times|(?:cells|squares|tiles|places|spots)(?=\W*$))"
_ONES = r"(?: (?:\d|one|two|three|four|five))?(?: (?:ones?|colou?rs|grids?|options|squares|choices))?"


def _spell_out(keys: tuple[str | None, ...], words: dict[str, str]) -> str:
    return " ".join(words[key] for key in keys if key) + " "


_Replacement = str | Callable[[re.Match[str]], str]
_CUES: list[tuple[str, _Replacement]] = [
    (r"~+", "."),
    (r"-+>|>", ","),
    (r"(?<=\w)-(?=\w)|(?<=\w) ?/ ?(?=\w)", " / "),
    (r"\bgray", "grey"),
    (r"\b(?:from )?(?:left to right|top to bottom|l / r)\b", ""),
    (r"\brow (?:going )?(?:down|vertical(?:ly)?)\b", "column"),
    (r"\bdown (?:the )?(middle|center)\b", r"\1 column"),
    (r"\bon top of\b(?! the (?:grid|left|right|middle))", "above"),
    (r"\b([tbm])([lr])\b", lambda found: _spell_out(found.groups(), _INITIALS)),
    (r"\b(?:shades?|tones?|hues?|versions?) of (?:an? |the )?", ""),
    (r"\bcentr(?:e|al)\b", "center"),
    (r"\b(?:not|dont) (?:sure|know)\b|\bno (?:worries|problem|idea)\b", ","),
    (r"\b(?:not|isnt) (?:quite |nearly )?(?:as|so|too|very|that|super|overly)\b(?! one)", "less"),
    (r"\b(?:any\w*|every\w*|all|whichever)(?: (?:one|colou?r|grid))? but\b", "not"),
    (r"\b(?:rather|other) than\b|\b(?:instead|rid) of\b|\bopposed to\b", "not"),
    (r"\b(?:apart|aside|away|far) from\b|\b(?:rule|cross|leave|throw) (?:out|off)\b|\bsteer clear\b", "not"),
    (r"\b(?:is|are) (?:out|a trap)\b|\b(?:not|isnt|arent) (?:it|mine|ours|right|correct)\b(?! \w)", "wrong"),
    (r"\b(?:not|isnt|neither of) (?:th(?:at|ose|em)|the target|the one)(?: ones?)?\b(?! \w)", "wrong"),
    (
        rf"(?<!than )(?<!than the )\b(?:others?|rest|wrong|decoys?|distractors?){_ONES} (?:all |both )?"
        r"(?=(?:is|are|isnt|arent|has|have|looks?|being|dont|lack)\b)",
        "others ",
    ),
    (r"\b(?:not|dont|never) (?:to )?(?:pick|click|choose|select|take|want|need)\b", "not"),
    (r"\bnext (?=\w+est\b)", "second "),
    (r"\b(?:in ?)?between(?= one|\s*$|\s*[,.])", "medium"),
    (r"\b(?:kind|sort) of\b", "kinda"),
    (r"\b(?:no|without(?: any)?|least|hardly any|barely any|drained of) (?:colou?r|hue|saturation)\b", "dullest"),
    (r"\bmost (?:colou?r|saturation)\b", "brightest"),
    (r"\b(?:and )?so (?:is|are)\b", "likewise"),
    (r"\b(?:to the|directly|just|immediately|is|sits) (left|right) of\b", r"\1ward"),
    (r"\? no\b(?=[.,!]|$)|, (?:leave|skip|ignore|avoid|forget) (?:it|that|those|them)\b", " wrong"),
    (r"\bcool(?=\s*[,!])|\b(?:show|turn)s? up\b", ""),
    (r"\b(north|south)[ /]*(east|west)?\b|\b(east|west)\b", lambda found: _spell_out(found.groups(), _COMPASS)),
    (r"\b(\w+) +(?:appears |occurs |is used )?(?:exactly |only |just )?(once|twice|thrice)\b", r"\2 \1"),
    (rf"\b(\w+) +(?:appears |occurs |fills |is )?(?:in )?(?:exactly )?{_NUMBER} {_UNITS}", r"\2 \1"),
    (r"\bstands? out\b", "bright"),
    (r"\b(?:only|just|exactly) (?:one|1)\b(?! (?:with|that|where))", "single"),
    (r"\b(?:to (?:the |its )?|on its )?(left|right) (?:of|to) (?:it|that)\b|\bto its (left|right)\b", r"\1\2ward"),
    (r"\b(?:(?:right )?next to|touch(?:ing|es)|adjacent to)\b", "beside"),
    (r"\bright (?=above|below|under|beside)", ""),
]
CUES = [(re.compile(pattern), replacement) for pattern, replacement in _CUES]
# Ways to list what is on the screen. Of a grid, the same words describe the target's cells.
MENTION = re.compile(
    r"\b(?:there(?:s| is| are)|(?:i|you|youll) (?:can |should |will )?(?:see|have|got))\b"
    r"|(?<![a-z] )\b(?:one|two|three|another)(?: of (?:them|these))? (?:is|are|looks?)\b"
)
OF_THE_GRIDS = re.compile(r"\b(?:one|two|three|some)(?: of (?:them|these|the grids)| grids?) ha(?:s|ve)\b")
THE_REMAINING = re.compile(r"\b(?:other|remaining|third|fourth|neither|(?:is|s) left|whats left|leftover|else|odd)\b")
_WORD = re.compile(r"[^\W_]+|[\n.,;:!?()/]|(?<= )-")


def normalize(text: str) -> str:
    text = unicodedata.normalize("NFKC", text[:MAX_CHARACTERS]).lower().replace("'", "").replace("’", "")
    for pattern, replacement in CUES:
        text = pattern.sub(replacement, text)
    return text


def words_of(normalized: str) -> list[str]:
    return _WORD.findall(normalized)
