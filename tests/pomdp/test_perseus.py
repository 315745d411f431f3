import itertools
import json
import signal

import numpy as np
import pytest
from scipy import sparse

from cards_agents.cards.models import dialog_model, listener_model
from cards_agents.pomdp import Flat, Settings, export, improve, parse_pomdp, perseus, read_pomdp, simulate, solve
from cards_agents.pomdp.graph import Graph, evaluate
from cards_env import InputError, make_batch

# SARSOP's lower and upper bounds after 20 seconds.
SMALL = {
    "tiger.95": (19.3711, 19.3721),
    "4x3.95": (1.8899, 1.8909),
    "shuttle.95": (32.8890, 32.8897),
    "1d": (1.2603, 1.2613),
    "cheese.95": (3.4853, 3.4862),
}
LARGE = {"hallway": (0.9847, 1.2103), "hallway2": (0.3248, 0.9138), "TagAvoid": (-6.2789, -1.6336)}


def random_flat(seed, states=4, discount=0.3):
    rng = np.random.default_rng(seed)

    def rows(count, width):
        table = rng.random((count, width)) * (rng.random((count, width)) < 0.6)
        table[np.arange(count), rng.integers(width, size=count)] += 0.3
        return table / table.sum(1, keepdims=True)

    moves, sights = ([sparse.csr_array(rows(states, width)) for _ in range(2)] for width in (states, 2))
    return Flat(discount, rows(1, states)[0], moves, sights, rng.uniform(-1, 1, (2, states)))


def expectimax(flat, depth):
    """Every sequence of actions and observations, on beliefs that are left unnormalised."""
    steps = np.array(
        [
            [t.toarray() * o for o in seen.toarray().T]
            for t, seen in zip(flat.transitions, flat.observations, strict=True)
        ]
    )
    levels = [flat.start]
    for _ in range(depth - 1):
        levels.append(np.einsum("...s,aost->...aot", levels[-1], steps))
    values = (levels.pop() @ flat.rewards.T).max(-1)
    for beliefs in levels[::-1]:
        values = (beliefs @ flat.rewards.T + flat.discount * values.sum(-1)).max(-1)
    return values


@pytest.mark.parametrize("seed", range(25))
def test_the_value_is_the_optimum_by_brute_force_and_never_more(seed):
    flat = random_flat(seed)
    optimum, tail = expectimax(flat, 8), 0.3**8 / 0.7
    values = [stage.value() for stage in itertools.islice(improve(flat.model()), 300)]
    assert max(values) <= optimum + tail + 1e-5
    assert values[-1] == pytest.approx(optimum, abs=5e-3)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("walks", [1, 5, 60])
def test_a_policy_stopped_at_any_time_backs_up_to_at_least_what_it_claims(seed, walks):
    flat = random_flat(seed, 7, 0.9)
    alphas = flat.over_states(solve(flat.model(), walks=walks).policy).alphas[0]
    beliefs = np.random.default_rng(0).dirichlet(np.full(7, 0.3), 200)
    backed_up = [
        beliefs @ rewards + 0.9 * sum((beliefs @ moves * sight @ alphas.T).max(1) for sight in sights.toarray().T)
        for rewards, moves, sights in zip(flat.rewards, flat.transitions, flat.observations, strict=True)
    ]
    assert (np.max(backed_up, 0) >= (beliefs @ alphas.T).max(1) - 1e-4).all()


def test_the_tiger_is_solved_and_its_policy_earns_the_value(tiger):
    flat = parse_pomdp(tiger)
    solved = solve(flat.model(), walks=300)
    assert 19.36 < solved.value < 19.3721
    policy = flat.over_states(solved.policy)
    assert policy.act(0, np.array([[0.5, 0.5], [0.85, 0.15], [0.97, 0.03], [0.03, 0.97]])).tolist() == [0, 0, 2, 1]
    assert simulate(flat, policy, 2000).mean() == pytest.approx(19.371, abs=0.4)


def test_a_seed_gives_the_same_policy():
    model = random_flat(3, 7, 0.9).model()
    one, same, other = (solve(model, walks=20, settings=Settings(seed=seed)).policy.alphas for seed in (0, 0, 1))
    assert all(map(np.array_equal, one, same))
    assert not all(map(np.array_equal, one, other))


@pytest.mark.parametrize("name", SMALL | LARGE)
def test_the_classic_models_reach_sarsops_bounds(shared, name):
    lower, upper = (SMALL | LARGE)[name]
    stages = itertools.islice(improve(read_pomdp(shared / "pomdp" / f"{name}.pomdp").model()), 5000)
    assert next(value for stage in stages if (value := stage.value()) >= lower - 0.005 * (name in SMALL)) <= upper


@pytest.mark.parametrize(("build", "regions"), [(listener_model, 6), (dialog_model, 4)])
def test_an_exported_model_has_the_same_value(build, regions):
    model = build(make_batch("Cards-v0", regions=regions).game)
    flat = parse_pomdp(export.pomdp_text(model))
    exported = solve(flat.model(), walks=3000)
    assert exported.value == pytest.approx(model.discount * solve(model, walks=1000).value, abs=2e-3)


def test_the_command_solves_simulates_and_saves(cli, tiger, tmp_path):
    (tmp_path / "tiger.pomdp").write_text(tiger)
    result = json.loads(
        cli("solve", "tiger.pomdp", "--walks", 300, "--simulate", 200, "--policy", "t.alpha", "--json").out
    )
    assert result["value"] == pytest.approx(19.371, abs=0.01)
    assert result["simulated"]["low"] < 19.371 < result["simulated"]["high"]
    vectors = [block.split()[1:] for block in (tmp_path / "t.alpha").read_text().strip().split("\n\n")]
    assert np.array(vectors, float).mean(1).max() == pytest.approx(result["value"])


def test_ctrl_c_saves_the_policy_so_far(cli, tiger, tmp_path, monkeypatch):
    def pressed_in_walk_300(*arguments):
        for walk, stage in enumerate(improve(*arguments), 1):
            if walk == 300:
                signal.raise_signal(signal.SIGINT)
            yield stage

    (tmp_path / "tiger.pomdp").write_text(tiger)
    cli("solve", "tiger.pomdp", "--walks", 300, "--policy", "whole.alpha")
    monkeypatch.setattr(perseus, "improve", pressed_in_walk_300)
    before = signal.getsignal(signal.SIGINT)
    result = cli("solve", "tiger.pomdp", "--seconds", 60, "--policy", "cut.alpha", "--json")
    assert (result.status, json.loads(result.out)["interrupted"]) == (130, True)
    assert (tmp_path / "cut.alpha").read_text() == (tmp_path / "whole.alpha").read_text()
    assert signal.getsignal(signal.SIGINT) is before


@pytest.mark.parametrize("path", ["tiger.pomdp/t.alpha", ".", "tiger.pomdp"])
def test_a_bad_path_for_the_policy_is_refused_before_solving(cli, tiger, tmp_path, monkeypatch, path):
    (tmp_path / "tiger.pomdp").write_text(tiger)
    monkeypatch.delattr(perseus, "improve")
    result = cli("solve", "tiger.pomdp", "--policy", path)
    assert result.status == 2
    assert "policy" in result.err
    assert [each.read_text() for each in tmp_path.iterdir()] == [tiger]


def test_a_policy_graph_is_worth_what_its_equations_say():
    """Plan 0 takes action 0 and plan 1 action 1. After either, observation o leads to plan 1 − o."""
    rng = np.random.default_rng(0)
    moves, sights, rewards = rng.dirichlet([1] * 3, (2, 3)), rng.dirichlet([1] * 2, (2, 3)), rng.normal(size=(2, 3))
    flat = Flat(0.9, np.full(3, 1 / 3), [*map(sparse.csr_array, moves)], [*map(sparse.csr_array, sights)], rewards)
    chain = np.block([[moves[plan] * sights[plan, :, 1 - after] for after in (0, 1)] for plan in (0, 1)])
    alphas = evaluate(flat.model(), Graph(np.array([0, 1]), np.array([[1, 0], [1, 0]]))).alphas[0]
    assert alphas.ravel() == pytest.approx(np.linalg.solve(np.eye(6) - 0.9 * chain, rewards.ravel()), abs=1e-4)


@pytest.mark.parametrize("walks", [1, 60])
def test_the_solvers_graph_earns_at_least_what_its_policy_claims(walks):
    model = dialog_model(make_batch("Cards-v0", regions=4).game)
    solved = solve(model, walks=walks)
    for earned, claimed in zip(evaluate(model, solved.graph).alphas, solved.policy.alphas, strict=True):
        assert (earned >= claimed - 1e-5).all()


def test_the_command_gives_a_cost_as_a_cost(cli, tmp_path):
    head = "discount: .5 values: cost states: 1 actions: 2 observations: 1 "
    (tmp_path / "toll.pomdp").write_text(head + "T: * identity O: * uniform R: 0:*:*:* 3 R: 1:*:*:* 2")
    assert cli("solve", "toll.pomdp", "--seconds", 0.01).out.startswith("cost at most 4.0000")
    assert "positive" in cli("solve", "toll.pomdp", "--seconds", 0).err


def test_export_refuses_what_is_too_large_or_unknown(cli, monkeypatch, tmp_path):
    assert cli("export", "listenerbot", "lb.pomdp", "-o", "regions=4").status == 0
    assert len(read_pomdp(tmp_path / "lb.pomdp").start) == 4 * 4 + 2
    assert "listenerbot, dialogbot" in cli("export", "ppo", "ppo.pomdp").err
    monkeypatch.setattr(export, "MOST_LINES", 100)
    with pytest.raises(InputError, match="fewer regions"):
        export.pomdp_text(listener_model(make_batch("Cards-v0").game))
