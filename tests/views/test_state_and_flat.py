"""The global state and flat observations, against arrays joined plainly."""

import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.utils.env_checker import check_env
from gymnasium.vector.utils import batch_space

from cards_env.sb3 import make_vec_env


def joined(arrays):
    return np.hstack([array.reshape(len(array), array[:1].size or array.shape[1]) for array in arrays]).astype(
        np.float32
    )


def plain_state(batch):
    rules, game = batch.rules, batch.game
    hidden = rules.hidden if game.secrets is None else np.eye(game.secrets)[rules.secret]
    return joined([*(array for seen in batch.observe_all().values() for array in seen.values()), hidden])


def test_the_state_of_every_game_and_the_last_state_of_a_finished_one(case):
    resetting, stopping = case.make_batch(6), case.make_batch(6, False)
    resetting.reset(0), stopping.reset(0)
    actions = {seat: batch_space(space, 6) for seat, space in resetting.game.action_spaces.items()}
    for space in actions.values():
        space.seed(0)
    while (first_deal := stopping.live).any():
        assert resetting.state().dtype == np.float32 and (resetting.state() == plain_state(resetting)).all()
        assert resetting.state()[0] in resetting.game.state_space
        chosen = {seat: space.sample() for seat, space in actions.items()}
        *_, terminated, truncated, info = resetting.step(chosen)
        stopping.step(chosen)
        finished = terminated | truncated
        assert dict(info)["final_state"].shape == (finished.sum(), *resetting.game.state_space.shape)
        assert (info["final_state"][first_deal[finished]] == plain_state(stopping)[finished & first_deal]).all()


def flattened(observation):
    return np.concatenate([array.ravel() for key, array in observation.items() if key != "action_mask"])


def agree(flat, info, observation):
    assert flat.dtype == np.float32 and (flat == flattened(observation)).all()
    assert np.array_equal(info.get("action_mask"), observation.get("action_mask"))


def test_flat_pettingzoo_views(case):
    flat, plain, aec = case.parallel_env(flat=True), case.parallel_env(), case.env(flat=True)
    (seen, infos), (due, _) = flat.reset(seed=0), plain.reset(seed=0)
    aec.reset(seed=0)
    agree(aec.last()[0], aec.last()[4], due[aec.agent_selection])
    while plain.agents:
        for seat in plain.agents:
            assert isinstance(flat.observation_space(seat), spaces.Box) and seen[seat] in flat.observation_space(seat)
            agree(seen[seat], infos[seat], due[seat])
        actions = {seat: plain.action_space(seat).sample() for seat in plain.agents}
        (seen, *_, infos), (due, *_) = flat.step(actions), plain.step(actions)


@pytest.mark.filterwarnings("ignore:.*Box observation space")
def test_flat_single_seat_views(case, seat):
    check_env(case.single(seat=seat, flat=True).unwrapped, skip_render_check=True)
    due = case.single(seat=seat).reset(seed=0)[0]
    agree(*case.single(seat=seat, flat=True).reset(seed=0), due)
    seen, infos = case.vector(1, seat=seat, flat=True).reset(seed=0)
    agree(seen[0], {key: value[0] for key, value in infos.items()}, due)
    assert (make_vec_env(case.name, 1, seat, "random", 0, flat=True, **case.options).reset()[0] == flattened(due)).all()
