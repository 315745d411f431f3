"""Users' boards and phrase tables, in each layout and as people save them."""

import csv
import io

import numpy as np
import pytest

import cards_env
from cards_bench.reproduce.vogel2013.language import classifiers
from cards_env import InputError
from cards_env.cards import Board, Formula, generate_maze
from cards_env.cards.board.files import read_board
from cards_env.cards.language import phrases
from cards_env.cards.language.phrases import read_phrases

GRID = "#######\n#.....#\n#.##..#\n#.....#\n#######"
MAP = "-------;-     -;- -b  -;-     -;-------;"
TRANSCRIPT = f"""Server,0,COLLECTION_SITE,a lab
Server,0,CREATE_ENVIRONMENT,"{MAP}NEW_SECTION1,1:AS;3,5:10H;"
Player 1,120,PLAYER_INITIAL_LOCATION,"1,1"
Player 2,900,CHAT_MESSAGE_PREFIX,hi; where are you?
"""
SAID = [
    ("oben", "BOARD", "top", 1, 3),
    ("unten", "BOARD", "bottom", 3, 3),
    ("links", "BOARD", "left", 2, 1),
    ("rechts", "BOARD", "right", 2, 5),
    ("mitte", "BOARD", "middle", 2, 4),
    ("ecke, oben links", "C_room", "left;top;corner", 1, 1),
]


@pytest.fixture
def saved(tmp_path):
    def save(text, name="board.txt"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return save


def table(rows=SAID, board=MAP, **dialect):
    file = io.StringIO()
    writer = csv.writer(file, lineterminator="\n", **dialect)
    writer.writerow(["Transcript", "Text", "Domain", "Semantics", "X", "Y", "Map"])
    writer.writerows(["a.csv", *row, board] for row in rows)
    return file.getvalue()


LAYOUTS = {
    "grid": GRID,
    "spaces": GRID.replace(".", " ") + "\n\n",
    "Windows": "\ufeff" + GRID.replace("\n", "\r\n"),
    "indented": "\n    " + GRID.replace("\n", "  \n    "),
    "lines": "+-----+\n|     |\n| -+  |\n|     |\n+-----+",
    "map": MAP,
    "map in lines": MAP.replace(";", ";\n"),
    "quoted map": f' "{MAP}"\n',
    "map with cards": f"{MAP}NEW_SECTION1,1:AS;",
    "spaced": "\n".join(map(" ".join, GRID.split())),
    "spaced, without dots": "\n".join(map(" ".join, GRID.split())).replace(".", " "),
    "widely spaced, indented": "\n".join("  " + "  ".join(row) for row in GRID.split()),
    "indented, without dots": "  " + GRID.replace(".", " ").replace("\n", "\n  "),
    "with a title and a note": f"# my maze; v2\n=====\n\n```\n{GRID}\n```\nDrawn in May.\n",
    **{f"cells {each!r}": "\n".join(map(each.join, GRID.split())) for each in ",;\t"},
    "empty cells": "\n".join(map(",".join, GRID.split())).replace(".", ""),
    "map of lines": "+-----+;|     |;| -+  |;|     |;+-----+;",
    "map of a grid": GRID.replace("\n", ";\n"),
    "map with a title": f"my maze\n{MAP}",
    "map with a ruled title": f"---- my maze ----\n{MAP}\nthe end",
    "map in lines, with a title": "my maze;\n" + MAP.replace(";", ";\n"),
    "map in lines, with spaces": MAP.replace(";", "; \n"),
    "map in indented lines": "  " + MAP.replace(";", ";\n  "),
    "map in quoted lines": '"' + MAP.replace(";", '";\n"')[:-1],
    "map with spaces": MAP.replace(";", "; "),
    "wrapped map": f"{MAP[:18]}\n{MAP[18:]}",
    "map with marks on squares": MAP.replace("-     -", "- AS x-", 1),
    "transcript": TRANSCRIPT,
    "transcript with tabs": TRANSCRIPT.replace(",CREATE_ENVIRONMENT,", "\tCREATE_ENVIRONMENT\t"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_board(saved, layout):
    assert str(read_board(saved(LAYOUTS[layout]))) == GRID


@pytest.mark.parametrize(
    ("text", "board"),
    [
        ("###\n#.####\n#....#\n######", "######\n#.####\n#....#\n######"),  # a short row of walls is harmless
        ("  ###\n### #\n#   #\n#####", "#####\n###.#\n#...#\n#####"),  # blanks outside the walls are not squares
        ("..#\n...", "..#\n..."),
        ("  -;   ;", "..#\n..."),
        ("  -;\n - ;\n   ;", "..#\n.#.\n..."),  # an open edge is no indent
        ("# # # # #\n# . . . #\n# . # . #\n# # # # #", "#####\n#...#\n#.#.#\n#####"),
        ("#####\n# # #\n# # #\n# # #\n#   #", "#####\n#.#.#\n#.#.#\n#.#.#\n#...#"),  # these spaces are squares
    ],
)
def test_outlines(saved, text, board):
    assert str(read_board(saved(text))) == board


@pytest.mark.parametrize(
    ("text", "board", "notice"),
    [
        (MAP.replace("- -b  -", "- -b "), GRID.replace("#.##..#", "#.##.##"), "filled out with walls: 2 (from 0)"),
        ("-------;- -   -;-------;", "#######\n###...#\n#######", "3 of the 4 open squares"),
    ],
)
def test_a_corpus_map_is_mended_and_the_user_is_told(saved, caplog, text, board, notice):
    assert str(read_board(saved(text))) == board and notice in caplog.text


BAD_BOARDS = {
    "empty": ("", "is empty"),
    "all walls": ("###\n###", "is empty"),
    "ragged": (GRID.replace("#.##..#", "#.##."), "ragged: row 2 stops at column 5"),
    "unevenly spaced": ("# # # #\n# . . #\n#. . #\n# . . #\n####", "spaces between its squares, but not evenly"),
    "map in equal pieces": ("-----;- - -;-----;", "2 pieces"),
    "two rows run together": (MAP.replace("-;- -b", "-- -b"), "may lack a ; in row 1"),
    "unended line": (MAP.replace(";", ";\n").replace("b  -;", "b  -"), "no ; after row 2"),
    "title on the first row": (f"my maze {MAP}", "may lack a ; in row 0"),
    "other walls": (MAP.replace("-", "X"), "'X' at row 0, column 0"),
    "box drawing": (MAP.replace("- -b", "- │b"), "'│' at row 2, column 2"),
    "two transcripts": (TRANSCRIPT + TRANSCRIPT.replace("-b", "- "), "2 different maps"),
    "pieces": ("#######\n#...#.#\n#######", "2 pieces: row 1, column 5 cannot be reached from row 1, column 1"),
    "diagonal": (".#\n#.", "2 pieces: row 1, column 1"),
    "small": (GRID, "13 open squares, fewer than its 16 regions"),
    "wide": ("." * 251, "1 rows and 251 columns; the limit is 250"),
    "large": (("." * 150 + "\n") * 150, "22,500 open squares; the limit is 20,000"),
    "huge": ("." * 5_000_001, "5,000,001 bytes; the limit is 5,000,000"),
    "letter": (GRID.replace("#.##", "#x##"), "'x' at row 2, column 1"),
    "autocorrected": (MAP.replace("- -b", "- –b"), "'–' at row 2, column 2"),
    "no map": ('Player 1,5,PLAYER_MOVE,"1,2"', "a transcript with no map"),
    "not text": (b"\x89PNG\r\n", "not UTF-8"),
}


@pytest.mark.parametrize("fault", BAD_BOARDS)
def test_a_bad_board_is_named_with_its_fault(saved, fault):
    text, message = BAD_BOARDS[fault]
    with pytest.raises(InputError, match=f"board.txt.*{message}"):
        cards_env.make_game("Cards-v0", board=saved(text))


@pytest.mark.parametrize("option", ["board", "phrases"])
def test_a_missing_file_is_named(tmp_path, option):
    for path, cause in [(tmp_path / "gone.txt", "gone.txt: No such file"), (tmp_path, "Is a directory")]:
        with pytest.raises(InputError, match=cause):
            cards_env.make_game("CardsMaze-v0", **{option: path})


def test_a_board_given_as_an_array_is_checked_too():
    for is_open, message in [(np.eye(20, dtype=bool), "20 pieces"), (np.zeros((3, 3), bool), "0 open squares")]:
        with pytest.raises(InputError, match=message):
            cards_env.make_game("Cards-v0", board=Board(is_open))


def test_a_seed_gives_the_maze_that_it_always_gave():
    rows = ["#########", "#.......#", "#.#.#.#.#", "#.#.....#", "#.#.###.#", "#.#...#.#", "#########"]
    assert str(generate_maze(3, 4, seed=1)).split() == rows


def test_a_board_of_ten_times_the_squares_plays(saved):
    board = generate_maze(29, 36, seed=0)
    assert len(board) >= 2310
    for name in ("Cards-v0", "CardsMaze-v0"):
        env = cards_env.parallel_env(name, board=saved(str(board)), render_mode="rgb_array")
        world = env.game.world
        assert (world.board.is_open == board.is_open).all() and world.regions == 16 and world.sizes.min() > 20
        assert env.game.truth[:, world.region_of[0]].tolist() == [False, True, False, True, False]  # top, left
        env.reset(seed=0)
        for action in range(10):
            seen = env.step(dict.fromkeys(env.agents, action))[0]
            assert all(env.observation_space(seat).contains(seen[seat]) for seat in seen)
        assert env.render().shape[2] == 3


@pytest.mark.parametrize("shape", [(1, 16), (16, 1), (4, 4), (1, 250), (250, 2)], ids=str)
def test_boards_at_the_limits_play(shape):
    env = cards_env.parallel_env("CardsMaze-v0", board=Board(np.ones(shape, bool)), render_mode="rgb_array")
    seen = env.reset(seed=0)[0]
    assert env.game.regions == 16 and env.game.likelihood.sum(0) == pytest.approx(np.ones(16))
    assert env.observation_space("player_0").contains(seen["player_0"]) and env.render().ndim == 3


TABLES = {
    "plain": table(),
    "semicolons": table(delimiter=";"),
    "tabs, all quoted": table(delimiter="\t", quoting=csv.QUOTE_ALL),
    "Windows, with a title": "\ufeffPhrases\r\n\r\n" + table().replace("\n", "\r\n"),
    "other spellings": table().replace("BOARD", "Board.").replace("C_room", "c room").replace(",1,3,", ",1.0,3E+00,"),
    "map with cards": table(board=f"{MAP}NEW_SECTION1,1:AS;"),
}


@pytest.mark.parametrize("form", TABLES)
def test_a_phrase_table_brings_its_own_board(saved, form):
    read, board = read_phrases(saved(TABLES[form], "phrases.csv"))
    assert str(board) == GRID and read.texts == [row[0] for row in SAID] and not read.generated
    assert board.squares[read.squares].tolist() == [list(row[3:]) for row in SAID]
    assert read.formulae[::5] == [Formula("BOARD", ("top",)), Formula("C_room", ("top", "left", "corner"))]


@pytest.mark.parametrize(
    ("typed", "literals"),
    [
        *[(text, ("top", "left")) for text in ("top left", "Left-Top", "top_left", "top and left", "top ∧ left")],
        ("top&left; corner", ("top", "left", "corner")),
        ("left C room; dead end", ("left", "C_room", "deadend")),
        ("oben links", ("links", "oben")),
        ("top near_door", ("top", "near_door")),
        *[(text, ("left", "not_top")) for text in ("not top left", "left;¬top")],
    ],
)
def test_semantics_as_people_type_them(saved, typed, literals):
    read, _ = read_phrases(saved(table([("da", "BOARD", typed, 1, 1)]), "phrases.csv"))
    assert read.formulae == [Formula("BOARD", literals)]


def test_all_faults_of_a_phrase_table_are_in_one_message(saved):
    rows = [("da", "BOARD", "top", 0, 0), ("", "BOARD", "top", 1, 1), ("da", "BOARD", "top", 2, 2)]
    with pytest.raises(InputError) as caught:
        read_phrases(saved(table(rows).replace("Semantics", "Meaning"), "phrases.csv"))
    for problem in ("no column Semantics", "Line 3 has no Text", "Line 2 is on a wall", "Likewise line 4"):
        assert problem in str(caught.value)


def test_one_option_plays_a_tables_board_in_its_language(saved):
    env = cards_env.parallel_env("Cards-v0", phrases=saved(table(SAID * 3), "phrases.csv"), regions=5, english=True)
    game, world = env.game, env.game.world
    env.reset(seed=0)
    seen = env.step({"player_0": game.action_names().index("say left"), "player_1": 0})[0]["player_1"]
    assert cards_env.decode(seen["message"]) == "links"
    _, evidence = game.hear({key: array[None] for key, array in seen.items()})
    assert evidence[0, world.region_of[world.board.number[2, 1]]] > 0.5 > evidence[0, world.region_of[-1]]
    assert [each.words for each in game.read("not oben")] == ["the card is not at the top"]
    assert [row[0].text for row in classifiers(world).rows][-1] == "the paper's own run"


def test_a_board_option_stands_in_for_the_tables_map(saved):
    wider = saved(GRID.replace("#.##..#", "#.....#"))
    game = cards_env.make_game("Cards-v0", phrases=saved(table(board=""), "phrases.csv"), board=wider, regions=4)
    assert len(game.world.board) == 15 and len(game.world.formulae) == 6


BAD_TABLES = {
    "wall": (table([*SAID, ("da", "BOARD", "top", 2, 3)]), "Line 8 .* on a wall, at row 2, column 3"),
    "off": (table([("da", "BOARD", "top", 5, 1)]), "Line 2 .* row 5, column 1, off a board of 5 rows and 7 columns"),
    "fraction": (table([("da", "BOARD", "top", 1.5, 1)]), "Line 2 .* '1.5' for X"),
    "negative": (table([("da", "BOARD", "top", 1, -2)]), "Line 2 .* '-2' for Y"),
    "not a number": (table([("da", "BOARD", "top", "nan", 1)]), "Line 2 .* 'nan' for X"),
    "no domain": (table([("da", "?", "top", 1, 1)]), "Line 2 has no Domain"),
    "no column": (table().replace("Semantics", "Meaning"), "no column Semantics"),
    "no rows": (table([]), "has no phrases"),
    "no map": (table(board=""), "has no Map, so give its board"),
    "two maps": (table() + table(board=MAP.replace("b", " ")), "different maps on lines 2 and 9"),
    "no message": (table(SAID[1:]), r"never say BOARD\(top\)"),
}


@pytest.mark.parametrize("fault", BAD_TABLES)
def test_a_bad_phrase_table_is_named_with_its_fault(saved, fault):
    text, message = BAD_TABLES[fault]
    with pytest.raises(InputError, match=message):
        cards_env.make_game("Cards-v0", phrases=saved(text, "phrases.csv"), regions=3)


@pytest.mark.parametrize(
    ("limit", "unit"), [("MAX_BYTES", "bytes"), ("MAX_PHRASES", "phrases"), ("MAX_FORMULAE", "formulae")]
)
def test_a_phrase_table_past_a_limit_is_refused(saved, monkeypatch, limit, unit):
    monkeypatch.setattr(phrases, limit, 5)
    with pytest.raises(InputError, match=f"{unit}; the limit is 5"):
        read_phrases(saved(table(), "phrases.csv"))
