import json

import numpy as np
import pandas as pd
import pytest
import torch

import cards_env
from cards_agents import load_listener
from cards_agents.rsa import fitting
from cards_agents.rsa.checkpoints import SHIPPED
from cards_agents.rsa.model import read_tensors
from cards_agents.rsa.runs import train
from cards_agents.rsa.training import Settings, dev_rounds
from cards_bench.cli import main
from cards_bench.reproduce import attentive, attentive_omission, mcdowell2019
from cards_bench.reproduce.studies import over_seeds_and_games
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

    def save_and_die(*arguments, save=fitting._suspend):
        save(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(fitting, "_suspend", save_and_die)
        run("killed")
    assert read_tensors(next((tmp_path / "killed").glob("*.state")))[1]["log"]["steps"] == 2
    (resumed, one), (unbroken, other) = run("killed"), run("unbroken")
    assert one["record"]["checks"] == other["record"]["checks"]
    torch.testing.assert_close(resumed, unbroken, atol=0, rtol=0)


def test_a_folder_plays_its_own_game_only(l1):
    assert cards_env.make_agent(f"s1:{l1}", cards_env.make_game("ColorReference-v0"), "speaker_0").name == "s1"
    with pytest.raises(CannotPlay, match="plays ColorReference-v0, not GridReference-v0"):
        cards_env.make_agent(l1, cards_env.make_game("GridReference-v0"), "listener_0")


def test_training_overwrites_nothing(toy, l1, tmp_path):
    with pytest.raises(InputError, match=r"a different run \(steps 30, not 2"):
        train("l1", toy, l1, BRIEF, "color")
    (tmp_path / "thesis.txt").write_text("mine")
    with pytest.raises(InputError, match="holds other files"):
        train("l0", toy, tmp_path, BRIEF)


def test_training_needs_dev_rounds(toy, tmp_path):
    with pytest.raises(InputError, match="color dev rounds"):
        train("s0", toy.select("train"), tmp_path, BRIEF)


@pytest.mark.parametrize("wrong", [{"steps": 0}, {"alpha": float("nan")}, {"samples": 31}, {"device": "tpu"}])
def test_a_wrong_setting_is_named(wrong):
    with pytest.raises(InputError, match=next(iter(wrong))):
        Settings(**wrong)


def test_the_command_trains_on_a_users_csv(shared, tmp_path, capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["train", "l0", "--corpus", f"{shared}/corpora/colors-sample.csv", "--out", str(tmp_path), "--steps", "2"])
    assert "l0-color: dev accuracy" in capsys.readouterr().out
    assert json.loads((tmp_path / "agent.json").read_text())["models"]["l0-color"]["steps"] == 2


def test_the_reproduction_reports_what_its_runs_scored(toy, tmp_path, monkeypatch):
    monkeypatch.setattr("cards_bench.reproduce.mcdowell2019_runs.QUICK_STEPS", 1)
    monkeypatch.setattr(mcdowell2019, "QUICK_ROUNDS", 30)
    monkeypatch.setattr("cards_bench.reproduce.mcdowell2019_runs.Settings.adjust", small_batches)
    table, *_ = mcdowell2019.reproduce(toy, tmp_path, "quick", mcdowell2019.Seeds(1, 1, 1), workers=1, device="cpu")
    test = mcdowell2019._miniature(toy).select("test", "color")
    assert table.rows[0][2].text == f"{accuracy(tmp_path / 'runs' / 'color-l0-all-0', test):.4f}"
    assert len(pd.read_csv(tmp_path / "runs.csv")) == 8
    assert {path.name for path in tmp_path.glob("*.png")} == {"figure3.png", "figure4.png", "table3.png"}
    assert "(0.8656)" in (tmp_path / "report.md").read_text()


def small_batches(settings, schedule):
    return fitting.Schedule(settings.steps, 1, 1, schedule.learning_rate, batch_size=4)


def test_an_interval_allows_for_seeds_and_for_games():
    games = np.arange(400)
    _, low, high = over_seeds_and_games(np.array([[0.1], [0.3]]).repeat(400, axis=1), games)
    assert (low, high) == pytest.approx((0.2 - 1.2706, 0.2 + 1.2706), abs=1e-3)  # Student's t is 12.706
    _, low, high = over_seeds_and_games(np.array([games % 2] * 2, float), games)
    assert (low, high) == pytest.approx((0.5 - 0.049, 0.5 + 0.049), abs=5e-3)


def test_the_attentive_report_scores_the_shipped_listener(toy, tmp_path, monkeypatch):
    monkeypatch.setattr(attentive, "FRESH_ROUNDS", 20)
    monkeypatch.setattr(attentive, "STRANGER_STEPS", 2)
    listening, _, speaking = attentive.measure(toy, "attentive", tmp_path)
    assert listening.rows[0][2].text == f"{100 * accuracy('attentive', toy.select('test', 'color')):.2f}"
    assert listening.rows[1][2].text == "100.00"
    assert [row[1].text for row in speaking.rows] == ["people", "attentive", "s1", "s0"] * 2
    assert "attention.png" in (tmp_path / "report.md").read_text()


def test_the_omission_study_trains_both_ways(toy, tmp_path, monkeypatch):
    monkeypatch.setattr(attentive_omission, "STEPS", {20: 1})
    monkeypatch.setattr(attentive_omission, "SCORED", Settings(dev_rounds=20))
    table = attentive_omission.study(toy, tmp_path, SHIPPED, seeds=1, workers=1, device="cpu")
    literal, pragmatic = (tmp_path / "runs" / f"{objective}-20-0" for objective in ("l0", "l1"))
    assert not load_listener(literal).s0
    dev = dev_rounds(toy, "color", Settings(dev_rounds=20))
    assert table.rows[0][5].text == f"{100 * accuracy(pragmatic, dev):.2f}"
