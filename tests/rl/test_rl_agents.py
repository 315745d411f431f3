"""The shipped policies, and users' own SB3 models."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO, RecurrentPPO
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.vec_env import VecNormalize

import cards_env
from cards_agents.rl.actions import full_mask
from cards_agents.rl.agents import PolicyAgent
from cards_agents.rl.normalisation import normaliser_for
from cards_agents.rl.training import plan, train
from cards_bench.episodes import play
from cards_env import CannotPlay, InputError
from cards_env.sb3 import make_vec_env

SYMBOLS = {"symbols": 16, "message_length": 2}
SMALL = {"policy_kwargs": {"net_arch": [8]}, "seed": 0}
ROLLOUT = {"n_steps": 4, "batch_size": 16, "n_epochs": 1}


def test_ppo_wins_cards():
    assert play("Cards-v0", "ppo,ppo", 500).success.mean() >= 0.95


def test_ppo_dialog_wins_beside_dialogbot_and_needs_the_channel():
    rows = play("Cards-v0", "dialogbot,ppo-dialog", 300, channel=("open", "muted")).groupby("channel")
    assert rows.success.mean()["open"] >= 0.95 and rows.moves.mean()["muted"] > rows.moves.mean()["open"] + 2


def test_ppo_is_far_above_random_in_the_maze():
    ppo, random = (play("CardsMaze-v0", team, 50).success.mean() for team in ("ppo,ppo", "random,random"))
    assert ppo > random + 0.5


@pytest.mark.parametrize(("name", "least"), [("ColorReference-v0", 0.80), ("GridReference-v0", 0.75)])
def test_ppo_understands_human_speakers(name, least, corpus_path):
    assert play(name, "human,ppo", 1200, corpus=corpus_path, split="dev").success.mean() >= least


@pytest.mark.parametrize(("name", "least"), [("ColorReference-v0", 0.85), ("GridReference-v0", 0.6)])
def test_ppos_symbols_carry_the_target(name, least):
    success = play(name, "ppo,ppo", 1000, channel=("open", "scrambled"), **SYMBOLS).groupby("channel").success.mean()
    assert success["open"] >= least and success["scrambled"] < 0.43


def test_ppo_says_where_it_does_not_play():
    with pytest.raises(CannotPlay, match="speak no text"):
        cards_env.make_agent("ppo", cards_env.make_game("ColorReference-v0"), "speaker_0")
    with pytest.raises(CannotPlay, match="cards-bench train ppo Cards-v0"):
        cards_env.make_agent("ppo", cards_env.make_game("Cards-v0", vocabulary="full"), "player_0")


def test_rows_are_the_same_on_threads():
    def rows(seed):
        return play("Cards-v0", "ppo,ppo", 50, seed, channel="muted")

    alone = [rows(seed) for seed in range(4)]
    with ThreadPoolExecutor(4) as threads:
        assert all(each.equals(other) for each, other in zip(threads.map(rows, range(4)), alone, strict=True))


@pytest.mark.parametrize("kind", ["shipped", "recurrent-ppo", "dqn", PPO, MaskablePPO])
def test_no_agent_touches_torchs_global_generator_even_for_a_moment(kind, tmp_path, monkeypatch):
    env, name = make_vec_env("Cards-v0", 16, partner="random", english=kind == "dqn"), "ppo"
    if not isinstance(kind, str):
        kind("MultiInputPolicy", env, **ROLLOUT, **SMALL).save(tmp_path / "mine.zip")
        name = f"sb3:{tmp_path / 'mine.zip'}"
    elif kind != "shipped":
        settings = {"steps": 1, "games": 2, "rollout": 2, "buffer": 8}
        name = str(train(plan(kind, "Cards-v0", settings=settings, english=kind == "dqn"), tmp_path))
    seen, live, state = env.reset(), np.ones(16, bool), torch.get_rng_state()
    monkeypatch.setattr(torch, "set_rng_state", None)  # putting it back would disturb other threads too
    agent = cards_env.make_agent(name, env.game, "player_0")
    agent.reset_batch(live, np.random.default_rng(0))
    agent.act_batch(seen, live)
    assert torch.equal(state, torch.get_rng_state())


def test_each_game_has_its_own_memory():
    env = make_vec_env("Cards-v0", 3, partner="random", seed=0)
    agent = PolicyAgent(env.game, "player_0", RecurrentPPO("MultiInputLstmPolicy", env, **ROLLOUT, **SMALL).policy)
    agent.reset_batch(np.ones(3, bool), np.random.default_rng(0))
    agent.act_batch(env.reset(), np.array([True, True, False]))
    agent.reset_batch(np.array([True, False, False]), agent.rng)
    assert [state[0].any(1).tolist() for state in agent.memory] == [[False, True, False]] * 2


@pytest.mark.parametrize("name", cards_env.games())
def test_stock_ppo_trains_on_every_game_text_included(name):
    env = make_vec_env(name, 4, partner="random")
    model = PPO("MultiInputPolicy", env, **ROLLOUT, **SMALL)
    before = model.policy.action_net.weight.detach().clone()
    after = model.learn(32).policy.action_net.weight
    assert after.isfinite().all() and not torch.equal(before, after)


@pytest.mark.parametrize(
    ("algorithm", "policy", "arguments"),
    [
        (PPO, "MultiInputPolicy", ROLLOUT),
        (MaskablePPO, "MultiInputPolicy", ROLLOUT),
        (RecurrentPPO, "MultiInputLstmPolicy", ROLLOUT),
        (DQN, "MultiInputPolicy", {"buffer_size": 100}),
    ],
)
def test_a_users_model_plays_as_sb3_would_play_it(algorithm, policy, arguments, tmp_path):
    env = make_vec_env("ColorReference-v0", 32, partner="random", symbols=4)
    model = algorithm(policy, env, **arguments, **SMALL).learn(32)
    model.save(tmp_path / "mine.zip")
    agent, seen = cards_env.make_agent(f"sb3:{tmp_path / 'mine.zip'}", env.game, "listener_0"), env.reset()
    agent.reset_batch(np.ones(32, bool), np.random.default_rng(0))
    assert (agent.act_batch(seen, np.ones(32, bool)) == model.predict(seen, deterministic=True)[0]).all()
    with pytest.raises(CannotPlay, match="spaces"):
        cards_env.make_agent(f"sb3:{tmp_path / 'mine.zip'}", env.game, "speaker_0")


def actions_of(name, game, seen):
    agent, live = cards_env.make_agent(name, game, "listener_0"), np.ones(len(seen["objects"]), bool)
    agent.reset_batch(live, np.random.default_rng(0))
    return agent.act_batch(seen, live)


@pytest.mark.parametrize(
    ("algorithm", "arguments", "keys"),
    [(PPO, ROLLOUT, None), (MaskablePPO, ROLLOUT, ["objects"]), (DQN, {"buffer_size": 100}, None)],
)
def test_a_model_trained_under_vec_normalize_gets_normalised_observations_or_none(algorithm, arguments, keys, tmp_path):
    """If this fails after an upgrade, SB3 may have changed the private `_last_obs` or `_last_original_obs`."""
    bare = make_vec_env("ColorReference-v0", 32, partner="random", symbols=4)
    env, name = VecNormalize(bare, norm_obs_keys=keys), f"sb3:{tmp_path / 'mine.zip'}"
    model = algorithm("MultiInputPolicy", env, **arguments, policy_kwargs={"net_arch": []}, seed=0).learn(32)
    model.save(tmp_path / "mine.zip")
    env.training, statistics = False, tmp_path / "mine.vecnormalize.pkl"
    right, raw = model.predict(env.reset(), deterministic=True)[0], env.get_original_obs()
    assert (right != model.predict(raw, deterministic=True)[0]).any()

    with pytest.raises(InputError, match=r"trained under VecNormalize.*mine\.vecnormalize\.pkl"):
        actions_of(name, bare.game, raw)
    VecNormalize(bare, norm_obs=False).save(statistics)
    with pytest.raises(InputError, match="norm_obs=False"):
        actions_of(name, bare.game, raw)
    VecNormalize(make_vec_env("Cards-v0", partner="random")).save(statistics)
    with pytest.raises(InputError, match="Cannot load the VecNormalize statistics"):
        actions_of(name, bare.game, raw)
    env.save(statistics)
    assert (actions_of(name, bare.game, raw) == right).all()


def test_a_model_whose_rewards_alone_were_normalised_needs_no_statistics_and_ignores_stale_ones(tmp_path):
    bare = make_vec_env("ColorReference-v0", 32, partner="random", symbols=4)
    model = PPO("MultiInputPolicy", VecNormalize(bare, norm_obs=False), **ROLLOUT, **SMALL).learn(32)
    model.save(tmp_path / "mine.zip")
    (tmp_path / "mine.vecnormalize.pkl").write_bytes(b"of an earlier model")
    seen = bare.reset()
    right = model.predict(seen, deterministic=True)[0]
    assert (actions_of(f"sb3:{tmp_path / 'mine.zip'}", bare.game, seen) == right).all()


@pytest.mark.parametrize("is_normalised", [False, True])
def test_a_model_of_flat_observations_plays_as_sb3_would_play_it(is_normalised, tmp_path):
    flat, plain = (
        make_vec_env("ColorReference-v0", 32, partner="random", symbols=4, flat=flat) for flat in (True, False)
    )
    env = VecNormalize(flat, norm_obs=is_normalised)
    model = PPO("MlpPolicy", env, **ROLLOUT, **SMALL).learn(32)
    model.save(tmp_path / "mine.zip")
    env.training = False
    if is_normalised:
        env.save(tmp_path / "mine.vecnormalize.pkl")
    env.seed(1), plain.seed(1)
    right = model.predict(env.reset(), deterministic=True)[0]
    assert (
        len(set(right)) > 1 and (actions_of(f"sb3:{tmp_path / 'mine.zip'}", plain.game, plain.reset()) == right).all()
    )


def test_a_mask_of_the_moves_alone_allows_every_byte_of_a_text():
    mask = full_mask(cards_env.SayOrDo(2), np.array([[0, 1, 0]]))
    assert mask.shape == (1, 3 + 512 * 256) and (mask[0] == 0).nonzero()[0].tolist() == [0, 2]


def test_unbounded_observations_cannot_show_that_they_were_raw(tmp_path):
    seen, space = {"x": np.zeros((2, 1), np.float32)}, spaces.Dict({"x": spaces.Box(-np.inf, np.inf)})
    with pytest.raises(InputError, match="trained under VecNormalize"):
        normaliser_for(tmp_path / "a.zip", {"observation_space": space, "_last_obs": seen, "_last_original_obs": seen})


def test_a_pickle_is_opened_only_by_its_explicit_name(tmp_path):
    game, path = cards_env.make_game("Cards-v0"), tmp_path / "mine.zip"
    path.write_bytes(b"not a zip")
    with pytest.raises(InputError, match="Unknown agent"):
        cards_env.make_agent(str(path), game, "player_0")
    for name in (path, tmp_path / "absent.zip"):
        with pytest.raises(InputError, match="Cannot load the SB3 model"):
            cards_env.make_agent(f"sb3:{name}", game, "player_0")
    cards_env.files.checkpoint.write_manifest(tmp_path, "sb3", [game])
    with pytest.raises(InputError, match=r"sb3:PATH\.zip"):
        cards_env.make_agent(str(tmp_path), game, "player_0")
