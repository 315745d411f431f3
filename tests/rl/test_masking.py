"""Our quick distribution, against sb3-contrib's own."""

import pytest
import torch
from sb3_contrib.common.maskable.distributions import MaskableMultiCategoricalDistribution

from cards_agents.rl.masking import Choices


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
