"""Our quick distribution and LSTM pass, against sb3-contrib's own."""

import pytest
import torch
from sb3_contrib import RecurrentPPO
from sb3_contrib.common.maskable.distributions import MaskableMultiCategoricalDistribution
from sb3_contrib.common.recurrent.policies import RecurrentActorCriticPolicy

from cards_agents.rl.masking import Choices, MaskedLstmPolicy
from cards_env.sb3 import make_vec_env


@pytest.mark.parametrize("slots", [1, 3])
def test_choices_agree_with_sb3_contrib_gradients_included(slots):
    torch.manual_seed(0)
    logits, masks = (4 * torch.randn(50, slots * 7)).requires_grad_(), torch.rand(50, slots * 7) < 0.5
    masks[:, 3::7] = True
    ours, theirs = Choices(logits, slots), MaskableMultiCategoricalDistribution([7] * slots).proba_distribution(logits)
    ours.apply_masking(masks.numpy())
    theirs.apply_masking(masks.numpy())
    actions = ours.get_actions()

    def outputs(distribution):
        log_prob, entropy = distribution.log_prob(actions), distribution.entropy()
        gradient = torch.autograd.grad((log_prob + entropy).sum(), logits)
        return log_prob, entropy, gradient, distribution.get_actions(deterministic=True)

    torch.testing.assert_close(outputs(ours), outputs(theirs))


def test_choices_are_drawn_in_proportion_and_never_where_masked():
    torch.manual_seed(0)
    choices = Choices(torch.tensor([9.0, 1, 9, 3, 9]).log().repeat(40_000, 1), 1)
    choices.apply_masking(torch.tensor([0, 1, 0, 1, 0]).repeat(40_000, 1))
    counts = choices.get_actions().flatten().bincount(minlength=5)
    assert counts[::2].sum() == 0 and counts[1] / 40_000 == pytest.approx(0.25, abs=0.01)


def test_one_pass_of_the_lstm_equals_sb3_contribs_loop_in_rollouts_and_in_updates(monkeypatch):
    quick, lengths = MaskedLstmPolicy._process_sequence, set()

    def compared(features, states, starts, lstm):
        ours = quick(features, states, starts, lstm)
        torch.testing.assert_close(ours, RecurrentActorCriticPolicy._process_sequence(features, states, starts, lstm))
        if starts.any():
            lengths.add(len(features) // states[0].shape[1])
        return ours

    monkeypatch.setattr(MaskedLstmPolicy, "_process_sequence", staticmethod(compared))
    env, network = make_vec_env("Cards-v0", 2, partner="self", max_cycles=5), {"lstm_hidden_size": 8}
    RecurrentPPO(MaskedLstmPolicy, env, n_steps=12, batch_size=24, n_epochs=1, policy_kwargs=network, seed=0).learn(96)
    assert lengths >= {1, 5}, "sb3-contrib no longer calls _process_sequence, which MaskedLstmPolicy overrides"
