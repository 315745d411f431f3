import json
import tarfile
from dataclasses import replace

import numpy as np
import pytest

from cards_env.errors import InputError
from cards_env.reference import read_corpus
from cards_env.reference.corpora import corpus as corpus_module
from cards_env.reference.corpora import ltprg

HEADER = "gameid,roundNum,condition,role,contents,msgTime,clkTime," + ",".join(
    f"{name}{field}" for name in ("click", "alt1", "alt2") for field in ("Status", "ColH", "ColS", "ColL")
)
RIGHT = "target,10,80,50,distr1,120,80,50,distr2,240,80,50"
WRONG = "distr1,200,10,50,distr2,30,20,50,target,210,60,50"
CSV = f"""{HEADER}
a,1,far,speaker,"rojo, sí",2,9,{RIGHT}
a,1,far,listener,¿cuál?,3,9,{RIGHT}
a,1,far,speaker,赤,4,9,{RIGHT}
a,1,far,speaker,too late,10,9,{RIGHT}
a,2,split,speaker,NA,12,19,{WRONG}
a,3,close,listener,anyone there?,22,29,{RIGHT}
"""


def read(tmp_path, text, **selection):
    (tmp_path / "games.csv").write_text(text, encoding="utf-8", newline="")
    return read_corpus(tmp_path / "games.csv", **selection)


def same_rounds(one, other):
    arrays = vars(one).keys() - {"turns"}
    return one.turns == other.turns and all(np.array_equal(vars(one)[name], vars(other)[name]) for name in arrays)


def games_csv(ids):
    return "\n".join([HEADER, *(f"{game},1,far,speaker,red,1,2,{RIGHT}" for game in ids)])


@pytest.fixture
def tree(tmp_path):
    objs = [{"shapes": [{"color": [hue + cell, 40, 50]} for cell in range(9)]} for hue in (0, 100, 200)]
    state = {"objs": objs, "target": 1, "listenerOrder": [1, 2, 0], "condition": {"name": "SPLIT", "source": "grid3"}}
    record = {"gameid": "g", "roundNum": 4, "utterances": [{"contents": "green"}, {"contents": "top"}]}
    record |= {"state": {"state": state}, "action": {"action": {"lClicked": 1}}}
    for name, content in [
        (f"{ltprg.ROUNDS_FOLDER}/0", record),
        (ltprg.SPLITS_FILE, {"parts": {"train": {}, "dev": {"g": 1}, "test": {}}}),
    ]:
        (tmp_path / "ltprg" / name).parent.mkdir(parents=True)
        (tmp_path / "ltprg" / name).write_text(json.dumps(content) + "\n")
    return tmp_path / "ltprg"


def test_a_folder_and_its_archive(tree):
    rounds = read_corpus(tree)
    assert (rounds.texts, list(rounds.kind), list(rounds.split), list(rounds.condition)) == (
        ["green\ntop"],
        ["grid"],
        ["dev"],
        [1],
    )
    assert list(rounds.contexts[0, rounds.target[0], :, 0]) == list(range(100, 109))
    assert rounds.contexts[0, rounds.clicked[0], 0, 0] == 200
    with tarfile.open(tree.parent / "c.tar.gz", "w:gz") as archive:
        archive.add(tree, "ltprg-main")
    assert same_rounds(rounds, read_corpus(tree.parent / "c.tar.gz"))


def write_log(folder, game, messages):
    rows = [
        f"utterance\t{game}\t{time}\t4\t" + json.dumps({"sender": sender, "contents": text, "time": time})
        for time, sender, text in messages
    ]
    (path := folder / "examples/games/csv/colorGrids/raw/1/utterance" / f"{game}.csv").parent.mkdir(parents=True)
    path.write_text("\n".join(["eventType\tgameid\ttime\troundNum\tobj", *rows]))


def test_the_listeners_turns_before_the_click_come_from_the_logs(tree, tmp_path):
    rounds = tree / ltprg.ROUNDS_FOLDER / "0"
    rounds.write_text(rounds.read_text().replace('"action": {"action"', '"action": {"time": 5, "action"'))
    log = [(4, "speaker", "top"), (1, "speaker", "green"), (9, "listener", "ok"), (2, "listener", '"where"?')]
    expected = [(("speaker", "green"), ("listener", '"where"?'), ("speaker", "top"))]
    assert read_corpus(tree).turns == [(("speaker", "green"), ("speaker", "top"))]
    with pytest.raises(InputError, match="holds no dialogues"):
        read_corpus(tree, dialogues=tmp_path)
    write_log(tmp_path, "g", log)
    assert read_corpus(tree, dialogues=tmp_path).turns == expected
    write_log(tree, "g", log)
    for corpus in (read_corpus(tree), read_corpus(tree, dialogues=tmp_path)):
        assert corpus.turns == expected and corpus.texts == ["green\ntop"]


def test_missing_logs_are_told_of(tree, caplog):
    write_log(tree, "another", [(1, "speaker", "red")])
    read_corpus(tree)
    assert "the listener's turns of 1 games are missing" in caplog.text


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        (f"{ltprg.ROUNDS_FOLDER}/0", '"state"', '"stat"', "corrupt at line 1 of"),
        (f"{ltprg.ROUNDS_FOLDER}/0", "[0, 40", "[0, 400", "nine HSL colours"),
        (f"{ltprg.ROUNDS_FOLDER}/0", '"lClicked": 1', '"lClicked": -1', "corrupt at line 1 of"),
        (ltprg.SPLITS_FILE, '"g"', '"h"', "does not list the game g"),
        (ltprg.SPLITS_FILE, "}}}", "", "corrupt at .*colorGrids_merged"),
    ],
)
def test_a_damaged_folder_is_not_served_from_the_cache(tree, name, old, new, message):
    read_corpus(tree)
    (tree / name).write_text((tree / name).read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        read_corpus(tree)


def test_bad_paths_and_selections(tree, tmp_path, monkeypatch):
    (tmp_path / "bad.tar.xz").write_bytes(b"\xfd7zXZ\0 cut short")
    for arguments, message in [
        ([tmp_path / "nothing"], "data fetch"),
        ([tmp_path], "not the ltprg corpus"),
        ([tmp_path / "bad.tar.xz"], "is corrupt"),
        ([tree, "valid"], "train, dev, test"),
        ([tree, "dev", "color"], "no color dev rounds. It has: grid dev"),
    ]:
        with pytest.raises(InputError, match=message):
            read_corpus(*arguments)
    monkeypatch.setattr(corpus_module, "MAX_BYTES", 100)
    with pytest.raises(InputError, match="the limit is 100"):
        read_corpus(tree)


def test_a_csv_keeps_what_the_speaker_said_before_the_click(tmp_path):
    rounds = read(tmp_path, CSV)
    assert rounds.texts == ["rojo, sí\n赤", "NA"]
    assert rounds.turns[0] == (("speaker", "rojo, sí"), ("listener", "¿cuál?"), ("speaker", "赤"))
    assert rounds[::-1].listener_spoke.tolist() == [False, True]
    assert rounds.contexts[[0, 1], rounds.target].tolist() == [[10, 80, 50], [210, 60, 50]]
    assert rounds.contexts[[0, 1], rounds.clicked].tolist() == [[10, 80, 50], [200, 10, 50]]
    assert (list(rounds.correct), list(rounds.condition)) == ([True, False], [2, 1])
    assert rounds[1:].texts == rounds[~rounds.correct].texts == rounds[[1]].texts == ["NA"]
    assert rounds.turns[0] == (("speaker", "rojo, sí"), ("listener", "¿cuál?"), ("speaker", "赤"))
    assert rounds[::-1].listener_spoke.tolist() == [False, True]


@pytest.mark.parametrize(
    "saved",
    [
        CSV.replace(",", ";").replace("rojo;", "rojo,").replace(";50", ";50,0"),
        CSV.replace(",", "\t").replace("rojo\t", "rojo,"),
        CSV.replace(",12,19,", ',"1,000,012.0","１.000.019,5",'),
        "\ufeff" + CSV.replace("\n", "\r\n"),
        "Our games,,\n\n" + CSV.replace("\n", "\n,,,\n"),
        CSV.replace(HEADER, HEADER.upper()).replace("speaker", " Speaker ").replace("target", "TARGET"),
        f"```csv\n{CSV.replace('target', 'ｔａｒｇｅｔ.')}```",
        CSV + CSV.splitlines()[1],
        CSV.replace("role", "sender"),
        "\n".join([HEADER + ",alt3Status,alt3ColH", *CSV.splitlines()[1:]]),
        "\n".join([HEADER, *reversed(CSV.splitlines()[1:])]),
        "\n".join([*CSV.splitlines()[:3], HEADER, *CSV.splitlines()[3:]]),
    ],
)
def test_a_csv_as_people_save_it(tmp_path, saved):
    assert same_rounds(read(tmp_path, saved), read(tmp_path, CSV))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("alt2ColS", "other", "no column alt2ColS"),
        ("clkTime", "Role", "more than one column role"),
        ("210,60", "210,0.6", "Line 6 .* '0.6' for alt2ColS"),
        ("split,speaker", "near,speaker", "Line 6 .* close, split, far"),
        ("distr1,200", "target,200", "Line 6 .* exactly one"),
        ('"rojo, sí"', "rojo, sí", "line 2 .* quote text"),
        ("赤", '"赤', "line 4"),
        ("a,2,", "a,1,", "Lines 2 and 6 .* differ"),
        (",12,19,", ",1.47648E+12,1.47648E+12,", "Line 6 .* rounded away"),
        (CSV, "", "no column gameid"),
        (CSV, HEADER, "has no rounds"),
    ],
)
def test_a_bad_csv_is_explained(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, CSV.replace(old, new))


def test_the_order_of_objects_forgets_the_click(tmp_path):
    right = read(tmp_path, games_csv(range(900)))
    assert np.bincount(right.clicked).min() > 250
    moved = read(tmp_path, games_csv(range(900)).replace(RIGHT, "distr2,240,80,50,target,10,80,50,distr1,120,80,50"))
    assert np.array_equal(right.objects, moved.objects)


def test_splits_of_a_csv(tmp_path):
    def splits(text):
        rounds = read(tmp_path, text)
        return dict(zip(rounds.game_ids.tolist(), rounds.split.tolist(), strict=True))

    assert splits(games_csv("dcba")) == {"d": "train", "c": "train", "b": "dev", "a": "test"}
    monroes = splits(games_csv(["1124-1", "2641-2", "x", "y", "z", "5913-4"]))
    assert monroes == dict.fromkeys(["2641-2", "x", "y", "z"], "dev") | {"1124-1": "train", "5913-4": "test"}
    assert splits(games_csv("ab").replace(HEADER, HEADER + ",split").replace(RIGHT, RIGHT + ",Test")) == dict.fromkeys(
        "ab", "test"
    )
    with pytest.raises(InputError, match="another order"):
        splits(games_csv(["x", "1124-1", "2641-2", "5913-4"]))


def test_the_real_corpus_has_the_published_counts(corpus_path, dialogues_path):
    whole = read_corpus(corpus_path, dialogues=dialogues_path)
    for kind, expected in {
        "color": [(316, 15_662, 13_882), (317, 15_670, 14_165), (315, 15_659, 14_261)],
        "grid": [(158, 8453, 7870), (21, 1236, 1154), (18, 977, 915)],
    }.items():
        parts = [whole.select(split, kind) for split in ("train", "dev", "test")]
        assert [(len(set(part.game_ids)), len(part), part.correct.sum()) for part in parts] == expected


def test_monroes_layout_gives_the_same_rounds_as_the_json(shared, corpus_path, dialogues_path):
    sample = read_corpus(shared / "corpora" / "colors-sample.csv")
    whole = read_corpus(corpus_path, dialogues=dialogues_path)
    assert sample.listener_spoke.any()
    assert (len(sample), sample.correct.sum()) == (298, 268)
    # Monroe's raw messages have one turn that ltprg's logs lack.
    sample = replace(sample, turns=[tuple(turn for turn in turns if turn.text != "??") for turns in sample.turns])
    assert same_rounds(sample, whole[np.isin(whole.game_ids, sample.game_ids)])
