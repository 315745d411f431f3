import itertools
import re

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from cards_agents.pomdp import cassandra, parse_pomdp, read_pomdp
from cards_env import InputError

HEAD = "discount: 0.9\nvalues: reward\nstates: a b c\nactions: go stay\nobservations: x y\n"
BODY = "T: * identity\nO: * uniform\n"


def dense(flat):
    return np.array([each.toarray() for each in flat.transitions]), np.array([o.toarray() for o in flat.observations])


def test_the_tiger_reads_as_written(tiger):
    flat = parse_pomdp(tiger)
    moves, sights = dense(flat)
    assert moves.tolist() == [[[1, 0], [0, 1]], [[0.5, 0.5]] * 2, [[0.5, 0.5]] * 2]
    assert sights[0].tolist() == [[0.85, 0.15], [0.15, 0.85]]
    assert flat.rewards == pytest.approx(np.array([[-1, -1], [-100, 10], [10, -100]]))
    assert (flat.discount, flat.start.tolist()) == (0.95, [0.5, 0.5])


@pytest.mark.parametrize(
    ("start", "belief"),
    [
        ("", [1 / 3] * 3),
        ("start: uniform", [1 / 3] * 3),
        ("start: b", [0, 1, 0]),
        ("start: 2", [0, 0, 1]),
        ("start:\n0.2 0.3\n0.5", [0.2, 0.3, 0.5]),
        ("start: 0 1 0", [0, 1, 0]),
        ("start: 0.333 0.333 0.333", [1 / 3] * 3),
        ("start include: a 2", [0.5, 0, 0.5]),
        ("start exclude: a", [0, 0.5, 0.5]),
    ],
)
def test_every_form_of_start(start, belief):
    assert parse_pomdp(f"{HEAD}{start}\n{BODY}").start == pytest.approx(belief)


def test_costs_and_rewards_that_depend_on_what_follows():
    text = (
        HEAD.replace("reward", "cost") + BODY + "T: go : a\n0 0.25 0.75\nR: go : a\n0 0\n4 8\n1 1\nR: stay : c : c\n2 4"
    )
    flat = parse_pomdp(text)
    assert flat.is_cost
    assert flat.rewards == pytest.approx(-np.array([[0.25 * 6 + 0.75 * 1, 0, 0], [0, 0, 3]]))


@pytest.mark.parametrize(
    ("ending", "reward"),
    [("* - 1", -1), ("* + 2.5", 2.5), ("*-1", -1), ("* -\n3e-1", -0.3), ("x 9\nR:*:*:* - 4 - 4", -4)],
)
def test_a_sign_is_a_token_of_its_own(ending, reward):
    flat = parse_pomdp(f"{HEAD}start: + 0.5 0 + .5\n{BODY}R: * : * : * : {ending}")
    assert flat.rewards == pytest.approx(np.full((2, 3), reward)) and flat.start.tolist() == [0.5, 0, 0.5]


def test_reset_goes_back_to_the_start():
    assert dense(parse_pomdp(f"{HEAD}start: 0 .4 .6\n{BODY}T: go : a reset"))[0][0, 0] == pytest.approx([0, 0.4, 0.6])


@pytest.mark.parametrize("seed", range(20))
def test_wildcards_and_overrides_agree_with_plain_assignment(seed):
    rng, lines, rewards = np.random.default_rng(seed), [], np.zeros((2, 3, 3, 2))
    moves, sights = rng.dirichlet(np.ones(3), (2, 3)), rng.dirichlet(np.ones(2), (2, 3))
    for name, table in (("T", moves), ("O", sights)):
        lines += [f"{name}: * uniform", f"{name}: 0\n{' '.join(map(str, table[0].ravel()))}"]
        lines += [f"{name}: 1 : 0\n{' '.join(map(str, table[1, 0]))}"]
        lines += [f"{name}:1:{s}:{t} {table[1, s, t]}" for s, t in itertools.product((1, 2), range(table.shape[2]))]
    for _ in range(12):
        cell, value = [rng.choice(["*", *range(size)]) for size in rewards.shape], rng.integers(-2, 3)
        rewards[tuple(slice(None) if each == "*" else int(each) for each in cell)] = value
        lines.append(f"R: {' : '.join(cell)} {value}")
    flat = parse_pomdp(HEAD + "\n".join(lines))
    assert dense(flat)[0] == pytest.approx(moves)
    assert dense(flat)[1] == pytest.approx(sights)
    assert flat.rewards == pytest.approx(np.einsum("ast,ato,asto->as", moves, sights, rewards))


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("", 1, "ends"),
        (HEAD.replace("0.9", "1"), 1, "below 1"),
        (HEAD.replace("a b c", "a b a"), 3, "two of the states"),
        (HEAD.replace("a b c", "999999999999"), 3, "200,000"),
        (HEAD + "start: 0.5 0.2 0.1\n" + BODY, 6, "sum to 0.8"),
        (HEAD + "start exclude: *\n" + BODY, 6, "no state"),
        (HEAD + BODY + "T: fly identity", 8, "go, stay"),
        (HEAD + BODY + "\nT: go : a : b 0.5\nR: *:*:*:* 1", 9, "T: go : a sum to 1.5"),
        (HEAD + BODY + "O: go : a\n0.5 -0.5", 9, "probability"),
        (HEAD + BODY + "R: go : a : * : * nan", 8, "reward"),
        (HEAD + BODY + "R: go : a : * : * - -1", 8, "reward"),
        (HEAD + BODY + "O: go : a\n1.0 - 0.5", 9, "probability"),
        (HEAD + BODY + "T: go\n1 0 0\n0 1", 10, "ends"),
        (HEAD.replace("a b c", "100000") + "T: * uniform", 6, "20,000,000"),
    ],
)
def test_an_error_names_its_line_and_cause(text, line, cause):
    with pytest.raises(InputError, match=f"line {line}: .*{cause}"):
        parse_pomdp(text)


def test_a_file_reads_the_same_however_it_was_saved(tiger, tmp_path):
    path = tmp_path / "tiger.pomdp"
    saved = "# Tiger\n\n" + tiger.replace("discount", "DISCOUNT").replace(" : ", "\t:").replace("\n", " # note\r\n")
    path.write_bytes(saved.encode("utf-8-sig"))
    assert read_pomdp(path).rewards.tolist() == parse_pomdp(tiger).rewards.tolist()


def test_a_missing_or_huge_file_is_refused(tiger, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="No such file"):
        read_pomdp(tmp_path / "tiger.pomdp")
    (tmp_path / "tiger.pomdp").write_text(tiger)
    monkeypatch.setattr(cassandra, "MAX_BYTES", 100)
    with pytest.raises(InputError, match="the limit is 100"):
        read_pomdp(tmp_path / "tiger.pomdp")


WORDS = st.sampled_from(
    [*"TOR:*012#\n²-", "", "start", "start:", "include", "uniform", "identity", "reset", "1e400", ".5"]
)
EDITS = st.lists(st.tuples(st.integers(0, 200), WORDS | st.text(max_size=3), st.booleans()), min_size=1, max_size=4)


@settings(
    max_examples=400, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(edits=EDITS)
def test_fuzzed_text_is_a_sound_model_or_an_error_with_a_line(tiger, edits):
    words = re.findall(r"\n|\S+", tiger.replace("T: listen", "start: 0.5 0.5\nT: listen"))
    for place, word, keeps in edits:
        words[place % len(words)] = f"{word} {words[place % len(words)] * keeps}"
    try:
        flat = parse_pomdp(" ".join(words))
    except InputError as error:
        assert re.search(r"line [1-9]", str(error))
    else:
        for table in (*dense(flat), flat.start):
            assert table.min() >= 0
            assert table.sum(-1) == pytest.approx(1)
        assert np.isfinite(flat.model().tables.rewards).all()
