"""The dialog games on the play page, in both seats."""

import pytest

from cards_bench import read_run
from cards_env import BatchAgent, make_batch
from cards_env.reference import read_corpus

QUESTION = "<b>dark</b> 1 or 2?"


class Asker(BatchAgent):
    """Asks once, and then picks the first object."""

    def act_batch(self, observations, live):
        return [0 if asked else QUESTION for asked in self.game.questions_asked(observations)]


def target_of(game, seed=1):
    batch = make_batch(game)
    batch.reset(seed)
    return int(batch.rules.secret[0])


def test_the_listener_asks_and_then_picks_in_a_browser(visit, page, tmp_path):
    expect = pytest.importorskip("playwright.sync_api").expect
    visit("GridDialog-v0", "truthful", "listener_0")
    expect(page.locator(".object")).to_have_count(6)
    for asked in (1, 2):
        page.get_by_label("Message").press_sequentially(QUESTION)  # its digits must not pick
        page.keyboard.press("Enter")
        expect(page.locator(".talk li")).to_have_count(2 * asked, timeout=60_000)
    expect(page.locator(".talk .mine span")).to_have_text([QUESTION] * 2)
    expect(page.get_by_label("Message")).to_be_hidden()
    page.keyboard.press(str(target_of("GridDialog-v0") + 1))
    expect(page.locator("#tally")).to_contain_text("won 1 of 1 · mean reward 0.8", timeout=60_000)
    rounds = read_corpus(tmp_path / "run" / "corpus")
    assert [turn.role[0] for turn in rounds.turns[0]] == list("slsls") and rounds.turns[0][1].text == QUESTION
    assert rounds.contexts.shape == (1, 6, 9, 3) and rounds.correct.all()


def test_the_speaker_answers(playing, tmp_path):
    with playing("ColorDialog-v0", f"{__name__}:Asker", "speaker_0") as client:
        assert client.move("teal").json["view"]["talk"] == ["teal", QUESTION]
        assert client.move("yes").json["end"]["won"] == (won := target_of("ColorDialog-v0") == 0)
    assert read_run(tmp_path / "run").episodes["reward"].tolist() == pytest.approx([won - 0.1])


def test_a_person_is_kept_from_asking_once_too_often(playing):
    with playing("ColorDialog-v0", "truthful", "listener_0", questions=1) as client:
        assert "target" not in client.move("which?").json["view"]
        for question in ("and?", 6):
            assert "No questions are left" in client.move(question).json["error"]
        assert client.state["myTurn"]
