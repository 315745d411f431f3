import json
import os
from dataclasses import replace
from unittest import mock

import numpy as np
import pandas as pd
import pytest
import torch

import cards_env
from cards_agents import load_listener, load_speaker
from cards_agents.rsa.checkpoints import GAMES, SHIPPED
from cards_agents.rsa.mcdowell.lstm import LstmMeaning
from cards_agents.rsa.model import load_cached, read_tensors, write_tensors
from cards_agents.rsa.training import loop
from cards_agents.rsa.training.folder import train
from cards_agents.rsa.training.rounds import dev_rounds
from cards_agents.rsa.training.settings import Settings
from cards_bench.cli import main
from cards_bench.reproduce import attentive, attentive_omission, mcdowell2019
from cards_bench.reproduce.studies import over_seeds_and_games, read_answers, update_answers
from cards_env import CannotPlay, InputError

BRIEF = Settings(steps=2, samples=1)


def accuracy(folder, rounds):
    return (load_listener(folder).listen(rounds.texts, rounds.contexts).argmax(axis=1) == rounds.target).mean()


@pytest.fixture(scope="module")
def l1(toy, tmp_path_factory):
    folder = tmp_path_factory.mktemp("l1")
    train("l1", toy, folder, Settings(steps=30, samples=1), "color")
    return folder


def test_l1_learns_another_language(toy, l1):
    assert accuracy(l1, toy.select("test", "color")) > 0.7


def test_attentive_learns_to_hear_and_speak_another_language(toy, tmp_path):
    train("attentive", toy, tmp_path, Settings(steps=150), "color")
    test = toy.select("test", "color")
    assert accuracy(tmp_path, test) > 0.75
    speaker = cards_env.make_agent(tmp_path, cards_env.make_game("ColorReference-v0"), "speaker_0")
    speaker.reset(np.random.default_rng(0))
    assert np.mean(np.array(speaker.describe(test.contexts, test.target)) == test.texts) > 0.7


@pytest.mark.parametrize("name", ["l1", "attentive"])
def test_a_killed_run_ends_as_an_unbroken_one(name, toy, l1, tmp_path, monkeypatch):
    def run(folder):
        train(name, toy, tmp_path / folder, Settings(steps=4, check_every=2, samples=1), "color", l1)
        return read_tensors(next((tmp_path / folder).glob(f"{name}*.safetensors")))

    def save_and_die(*arguments, save=loop._suspend):
        save(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(loop, "_suspend", save_and_die)
        run("killed")
    assert read_tensors(next((tmp_path / "killed").glob("*.state")))[1]["log"]["steps"] == 2
    (resumed, one), (unbroken, other) = run("killed"), run("unbroken")
    assert one["record"]["checks"] == other["record"]["checks"]
    torch.testing.assert_close(resumed, unbroken, atol=0, rtol=0)


def test_a_state_of_another_network_is_explained(toy, tmp_path):
    train("s0", toy, tmp_path, BRIEF, "color")
    (tmp_path / "s0-color.safetensors").unlink()
    write_tensors(tmp_path / "s0-color.state", {"now/gone": torch.zeros(1)}, log={})
    with pytest.raises(InputError, match=r"another network\. Delete that file"):
        train("s0", toy, tmp_path, BRIEF, "color")


def test_a_folder_plays_its_own_game_only(l1):
    assert cards_env.make_agent(f"s1:{l1}", cards_env.make_game("ColorReference-v0"), "speaker_0").name == "s1"
    with pytest.raises(CannotPlay, match="plays ColorReference-v0, not GridReference-v0"):
        cards_env.make_agent(l1, cards_env.make_game("GridReference-v0"), "listener_0")


def test_training_overwrites_nothing(toy, l1, tmp_path):
    with pytest.raises(InputError, match=r"a different training run, with other steps \(30, not 2"):
        train("l1", toy, l1, BRIEF, "color")
    (tmp_path / "thesis.txt").write_text("mine")
    with pytest.raises(InputError, match="holds other files"):
        train("l0", toy, tmp_path, BRIEF)


@pytest.mark.parametrize("field", ["texts", "game_ids"])
def test_a_folder_is_refused_once_its_corpus_has_changed(toy, tmp_path, field):
    train("s0", toy, tmp_path, BRIEF, "color")
    values = getattr(toy, field).copy()
    values[0] = values[-1] if field == "game_ids" else "changed"
    with pytest.raises(InputError, match=r"different training run, with other (corpus|games)"):
        train("s0", replace(toy, **{field: values}), tmp_path, BRIEF, "color")


def test_lost_weights_are_trained_again_and_until_then_the_agent_is_unfinished(toy, tmp_path, monkeypatch):
    def speaker(kind):
        return cards_env.make_agent(tmp_path, cards_env.make_game(GAMES[kind]), "speaker_0")

    def run():
        return train("s0", toy, tmp_path, BRIEF, command="cards-bench train s0").new

    assert run() == ["s0-color", "s0-grid"]
    assert run() == []
    assert speaker("color").unfinished is False
    (tmp_path / "s0-grid.safetensors").unlink()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(loop, "_suspend", mock.Mock(side_effect=KeyboardInterrupt))
        run()
    assert speaker("color").unfinished is True
    with pytest.raises(InputError, match=r"is unfinished, .* run cards-bench train s0"):
        speaker("grid")
    assert run() == ["s0-grid"]
    assert speaker("grid").unfinished is False


def test_an_agent_has_the_weights_that_its_file_now_holds(tmp_path):
    path, meaning = tmp_path / "weights", LstmMeaning("color", ["red"], seed=1)
    meaning.save(path)
    before, times = load_cached(LstmMeaning, path), path.stat()
    assert load_cached(LstmMeaning, path) is before
    LstmMeaning("color", ["red"], seed=2).save(path)
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert not torch.equal(load_cached(LstmMeaning, path).output.weight, before.output.weight)
    assert torch.equal(before.output.weight, meaning.output.weight)


def test_training_and_loading_leave_torchs_own_generator_alone(toy, tmp_path, monkeypatch):
    before = torch.get_rng_state()
    monkeypatch.setattr(torch, "set_rng_state", None)  # restoring it would undo another thread's draws
    train("attentive", toy, tmp_path / "attentive", BRIEF, "color", pragmatic=True)
    train("l0", toy, tmp_path / "l0", BRIEF, "grid")
    load_listener(tmp_path / "attentive"), load_listener(tmp_path / "l0")
    assert torch.equal(torch.get_rng_state(), before)


def test_stored_answers_are_kept_only_for_the_same_weights_and_rounds(toy, tmp_path):
    score = mock.Mock(side_effect=[{"call": np.array(call)} for call in range(4)])

    def call(rounds):
        update_answers(tmp_path, rounds, score)
        return read_answers(tmp_path)["call"]

    assert [call(toy), call(toy)] == [0, 0]
    (tmp_path / "l0.safetensors").write_text("other weights")
    changed = replace(toy, texts=[*toy.texts[:-1], "changed"])
    assert [call(toy), call(changed), call(changed)] == [1, 2, 2]
    (tmp_path / "right.npz").write_text("damaged")
    assert call(changed) == 3


def test_training_needs_dev_rounds(toy, tmp_path):
    with pytest.raises(InputError, match="color dev rounds"):
        train("s0", toy.select("train"), tmp_path, BRIEF)


@pytest.mark.parametrize("wrong", [{"steps": 0}, {"alpha": float("nan")}, {"samples": 31}, {"device": "tpu"}])
def test_a_wrong_setting_is_named(wrong):
    with pytest.raises(InputError, match=next(iter(wrong))):
        Settings(**wrong)


def test_the_command_trains_on_a_users_csv(shared, tmp_path, capsys):
    for last_line in ("Saved.", "Nothing was trained"):
        with pytest.raises(SystemExit, match="0"):
            main(["train", "l0", f"--corpus={shared}/corpora/colors-sample.csv", f"--out={tmp_path}", "--steps=2"])
        lines = capsys.readouterr().out.splitlines()
        assert lines[0].startswith("l0-color: dev accuracy")
        assert lines[-1].startswith(last_line)
    assert json.loads((tmp_path / "agent.json").read_text())["models"]["l0-color"]["steps"] == 2


def test_the_reproduction_reports_what_its_runs_scored(toy, tmp_path, monkeypatch):
    monkeypatch.setattr("cards_bench.reproduce.mcdowell2019.runs.QUICK_STEPS", 1)
    monkeypatch.setattr(mcdowell2019, "QUICK_ROUNDS", 30)
    monkeypatch.setattr("cards_bench.reproduce.mcdowell2019.runs.Settings.adjust", small_batches)
    table, *_ = mcdowell2019.reproduce(toy, tmp_path, "quick", mcdowell2019.Seeds(1, 1, 1), workers=1, device="cpu")
    test = mcdowell2019._small_corpus(toy).select("test", "color")
    assert table.rows[0][2].text == f"{accuracy(tmp_path / 'runs' / 'color-l0-all-0', test):.4f}"
    assert len(pd.read_csv(tmp_path / "runs.csv")) == 8
    assert {path.name for path in tmp_path.glob("*.png")} == {"figure3.png", "figure4.png", "table3.png"}
    assert "(0.8656)" in (tmp_path / "report.md").read_text()


def test_the_claim_on_grids_reports_the_seeds_that_were_asked_for(toy, tmp_path, monkeypatch):
    monkeypatch.setattr("cards_bench.reproduce.mcdowell2019.runs.QUICK_STEPS", 1)
    monkeypatch.setattr(mcdowell2019, "QUICK_ROUNDS", 30)
    monkeypatch.setattr("cards_bench.reproduce.mcdowell2019.runs.Settings.adjust", small_batches)
    seeds, _ = mcdowell2019.reproduce_grid_claim(toy, tmp_path, "quick", range(5, 6), workers=1, device="cpu")
    scores = pd.read_csv(tmp_path / "grid-runs.csv").set_index("training")["l1_test"]
    assert [cell.text for cell in seeds.rows[0][:3]] == ["5", f"{scores['l0']:.4f}", f"{scores['l1']:.4f}"]


def small_batches(settings, schedule):
    return loop.Schedule(settings.steps, 1, 1, schedule.learning_rate, batch_size=4)


def test_an_interval_allows_for_seeds_and_for_games():
    games = np.arange(400)
    _, low, high = over_seeds_and_games(np.array([[0.1], [0.3]]).repeat(400, axis=1), games)
    assert (low, high) == pytest.approx((0.2 - 1.2706, 0.2 + 1.2706), abs=1e-3)  # Student's t is 12.706
    _, low, high = over_seeds_and_games(np.array([games % 2] * 2, float), games)
    assert (low, high) == pytest.approx((0.5 - 0.049, 0.5 + 0.049), abs=5e-3)


def test_the_attentive_report_scores_the_shipped_listener(toy, tmp_path, monkeypatch):
    monkeypatch.setattr(attentive, "FRESH_ROUNDS", 20)
    monkeypatch.setattr(attentive, "HELD_OUT_STEPS", 2)
    listening, _, speaking = attentive.measure(toy, "attentive", tmp_path)
    assert listening.rows[0][2].text == f"{100 * accuracy('attentive', toy.select('test', 'color')):.2f}"
    assert listening.rows[1][2].text == "100.00"
    assert [row[1].text for row in speaking.rows] == [
        "people",
        "attentive",
        "s1",
        "s0",
        "attentive, among six close objects",
    ] * 2
    assert "attention.png" in (tmp_path / "report.md").read_text()


def test_the_omission_study_trains_both_ways_and_only_once(toy, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(attentive_omission, "STEPS", {20: 1})
    monkeypatch.setattr(attentive_omission, "SCORED", Settings(dev_rounds=20))
    table = attentive_omission.study(toy, tmp_path, SHIPPED, seeds=1, workers=1, device="cpu")
    literal, pragmatic = (tmp_path / "runs" / f"{objective}-20-0" for objective in ("l0", "l1"))
    assert not load_listener(literal).s0
    dev = dev_rounds(toy, "color", Settings(dev_rounds=20))
    assert table.rows[0][5].text == f"{100 * accuracy(pragmatic, dev):.2f}"
    assert "Nothing was trained" not in caplog.text
    assert attentive_omission.study(toy, tmp_path, SHIPPED, seeds=1, workers=1, device="cpu").rows == table.rows
    assert "Nothing was trained" in caplog.text
    with pytest.raises(InputError, match="other corpus"):
        attentive_omission.study(replace(toy, texts=toy.texts[::-1]), tmp_path, SHIPPED, 1, 1, "cpu")


@pytest.mark.parametrize(("name", "k"), [("l1", 2), ("attentive", 10)])
def test_a_corpus_of_another_number_of_colours_trains(toy, tmp_path, name, k):
    order = (toy.target[:, None] + [0, *([1, 2] * 5)][:k]) % 3
    objects, first = np.take_along_axis(toy.objects, order[..., None, None], axis=1), 0 * toy.target
    corpus = replace(toy, objects=objects, target=first, clicked=first)
    train(name, corpus, tmp_path, BRIEF, "color")
    test = corpus.select("test", "color")
    texts = load_speaker(tmp_path).describe(test.contexts, test.target)
    assert load_listener(tmp_path).listen(texts, test.contexts).shape == (len(test), k)
