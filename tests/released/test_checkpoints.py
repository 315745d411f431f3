"""Checkpoints that the release bdf70cc wrote play as they did, and its unfinished ones can be finished."""

import json
import shlex
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
import torch

from cards_agents.rl import training
from cards_agents.rsa.training.folder import train
from cards_agents.rsa.training.settings import Settings
from released import samples


@pytest.mark.parametrize("player", samples.PLAYERS)
def test_an_agent_takes_the_same_actions(released, player):
    draws = torch.multinomial(torch.ones(4, 10), 1, generator=torch.Generator().manual_seed(1))
    if "recurrent" in player and draws.ravel().tolist() != [0, 4, 5, 5]:
        pytest.skip("it samples with torch.multinomial, whose numbers in this build of torch are not the saved ones")
    assert samples.actions_of(player) == released["actions"][player]


@pytest.mark.parametrize("listener", samples.LISTENERS)
def test_a_listener_has_the_same_beliefs(released, listener):
    np.testing.assert_allclose(samples.beliefs_of(listener), released["beliefs"][listener], atol=1e-4)


def test_unfinished_rl_training_goes_on_from_where_it_stopped(released, cli):
    manifest = Path("checkpoints/ppo-unfinished/agent.json")
    with mock.patch.object(training, "anneal", wraps=training.anneal) as anneal:
        assert cli(*shlex.split(json.loads(manifest.read_text())["command"])[1:], "--out", manifest.parent).status == 0
    assert [call.args[2] for call in anneal.call_args_list] == [0.25, 0.5, 0.75]  # the share of the steps taken
    assert json.loads(manifest.read_text())["finished"]


def test_unfinished_rsa_training_is_finished(released):
    folder = Path("checkpoints/s0-unfinished")
    train("s0", samples.toy_corpus(), folder, Settings(steps=4, check_every=2), "grid")
    assert json.loads((folder / "agent.json").read_text())["models"]["s0-grid"]["steps"] == 4
