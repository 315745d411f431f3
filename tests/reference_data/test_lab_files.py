"""Colour games from other labs: other roles, a few broken rounds, and more or fewer colours."""

import numpy as np
import pytest

import cards_env
from cards_env import InputError
from cards_env.reference import read_corpus

COLORS = "target,5,90,50,distr1,120,80,50,distr2,240,80,50"
OTHER_CLICK = "distr1,120,80,50,target,5,90,50,distr2,240,80,50"


def header(objects=3):
    names = ["click", *(f"alt{number}" for number in range(1, objects))]
    fields = [name + field for name in names for field in ("Status", "ColH", "ColS", "ColL")]
    return ",".join(["gameid,roundNum,sender,contents,condition", *fields])


def lab_rows(speaker="hablante", listener="oyente", every=5):
    """400 rounds in 8 games. The listener opens each game, and answers in one round of `every`."""
    rows = []
    for number in range(400):
        game, place = divmod(number, 50)
        said = [(listener, "hola")] * (place == 0 and every == 5) + [(speaker, f"rojo {number}")]
        said += [(listener, "¿cuál?"), (speaker, "sí")] * (number % every == 1)
        colors = COLORS.replace("240", str(150 + number % 200))
        rows += [f"g{game},{place},{role},{text},far,{colors}" for role, text in said]
    return rows


@pytest.fixture
def saved(tmp_path):
    def save(rows, objects=3):
        (tmp_path / "lab.csv").write_text("\n".join([header(objects), *rows]), encoding="utf-8")
        return tmp_path / "lab.csv"

    return save


def test_the_speaker_is_the_role_that_opens_the_rounds(saved, caplog):
    rows = [f"g1,1,hablante,el rojo,far,{COLORS}", f"g1,2,hablante,verde,close,{COLORS}"]
    rows += [f"g1,2,oyente,¿el más claro?,close,{COLORS}"] * 3  # the listener has the most rows
    assert read_corpus(saved(rows)).texts == ["el rojo", "verde"]
    assert "'hablante' is read as the speaker and 'oyente' is read as the listener" in caplog.text


@pytest.mark.parametrize("every", [5, 150])
@pytest.mark.parametrize("roles", [("说话者", "听话者"), ("speaker", "hearer"), ("Director", "listener")], ids=str)
def test_roles_in_any_words(saved, roles, every):
    rounds = read_corpus(saved(lab_rows(*roles, every)))
    assert rounds.texts == [f"rojo {number}" + "\nsí" * (number % every == 1) for number in range(400)]
    assert rounds.left_out == ()


def test_rare_broken_rounds_are_left_out_counted_and_listed(saved, caplog):
    text = "\n".join(lab_rows())
    for old, new in [
        ("g0,7,hablante", "g0,7,habl�nte"),
        ("g1,6,hablante,sí", "g1,6,,sí"),
        ("g2,3,hablante,rojo 103,far,target,5", "g2,3,hablante,rojo 103,far,target,n/a"),
        ("g4,11,hablante,sí", "g4,#REF!,hablante,sí"),  # its round must not be read with a message missing
    ]:
        text = text.replace(old, new)
    path = saved([text, f"g3,2,hablante,rojo 152,far,{OTHER_CLICK}"])
    first = read_corpus(path)
    cached = read_corpus(path.rename(path.with_name("again.csv")), split="train")
    assert set(range(400)) - {int(text.split()[1]) for text in first.texts} == {7, 56, 103, 152, 211}
    names = [f"Game 'g{game}', round '{number}'" for game, number in enumerate([7, 6, 3, 2, 11])]
    assert [line.partition(":")[0] for line in first.left_out] == names and cached.left_out == first.left_out
    assert "clicked twice" in first.left_out[3]
    assert "again.csv: 5." in caplog.text and all(caplog.text.count(line) == 2 for line in first.left_out)


def test_a_second_click_on_the_same_colour_does_not_double_the_messages(tmp_path):
    rows = [f"{row},9" for row in lab_rows()]
    (tmp_path / "lab.csv").write_text("\n".join([header() + ",clkTime", *rows, rows[-1] + "9"]), encoding="utf-8")
    rounds = read_corpus(tmp_path / "lab.csv")
    assert len(rounds) == 399 and "differ in its clkTime" in rounds.left_out[0]


def test_a_garbled_speaker_is_not_taken_for_the_listener(saved):
    rows = [f"g,{number},{'hablnte' if number < 4 else 'hablante'},rojo,far,{COLORS}" for number in range(100)]
    assert len(read_corpus(saved(rows)).left_out) == 4


def test_many_broken_rounds_are_refused(saved):
    with pytest.raises(InputError, match=r"(?s)'lejos' for condition.* and \d+ more.*breaks 50 of 400 rounds"):
        read_corpus(saved([row.replace("far", "lejos") if row.startswith("g2") else row for row in lab_rows()]))


def test_an_unclear_file_gets_all_its_problems_in_one_message(saved):
    rows = [f"g,{number},{'AB'[number % 2]},rojo,far,{COLORS}" for number in range(10)]
    rows += [f"g,1,B,rojo,far,{OTHER_CLICK}", f"g,20,A,rojo,lejos,{COLORS}", f"g,21,A,rojo, sí,far,{COLORS}"]
    path = saved(rows)
    path.write_text(path.read_text(encoding="utf-8").replace("contents", "texto"), encoding="utf-8")
    with pytest.raises(InputError) as caught:
        read_corpus(path)
    for problem in ("no column contents", "'a' opens 6, 'b' opens 5", "Lines 3 and 12", "'lejos'", "line 14"):
        assert problem in str(caught.value)


def colors_row(objects):
    cells = [f"distr{number},{10 * number},80,50" for number in range(1, objects)]
    return ",".join(["g,1,speaker,red,far", *cells, "target,0,80,50"])


@pytest.mark.parametrize("objects", [2, 4, 10])
def test_every_colour_is_read_and_played(saved, objects):
    path = saved([colors_row(objects)], objects)
    rounds = read_corpus(path, "train", "color")
    hues = rounds.contexts[0, :, 0]
    assert np.sort(hues).tolist() == list(range(0, 10 * objects, 10))
    assert (hues[rounds.target[0]], hues[rounds.clicked[0]]) == (0, 10)
    for corpus in (path, rounds):
        env = cards_env.parallel_env("ColorReference-v0", corpus=corpus)
        seen = env.reset(seed=0)[0]
        mine, yours = (env.game.contexts(seen[seat])[:, 0].tolist() for seat in env.game.seats)
        assert sorted(mine) == sorted(yours) == sorted(hues) and mine[env.game.targets(seen["speaker_0"])] == 0
        assert env.batch.rules.recorded_actions("listener_0") == [yours.index(10)]
        env.step({"speaker_0": "red"})
        assert env.step({"listener_0": yours.index(0)})[1]["listener_0"] == 1
        with pytest.raises(InputError, match=f"has {objects} objects a round, not 3"):
            cards_env.make_game("ColorReference-v0", corpus=corpus, objects=3)


def test_no_colour_is_dropped(saved):
    with pytest.raises(InputError, match="11 colours a round; the limit is 10"):
        read_corpus(saved([colors_row(11)], 11))
    with pytest.raises(InputError, match="Line 3 has '' for alt3ColH"):
        read_corpus(saved([colors_row(4), f"g,2,speaker,red,far,{COLORS}"], 4))
