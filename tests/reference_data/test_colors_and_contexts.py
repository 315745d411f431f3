import colorsys

import numpy as np
import pytest
from scipy.stats import ks_2samp
from skimage.color import deltaE_ciede2000

from cards_env.errors import InputError
from cards_env.reference import read_corpus
from cards_env.reference.colors import hsl_to_lab, hsl_to_rgb
from cards_env.reference.contexts import CONDITIONS, distance, triple_pool

FAR = {"color": 21, "grid": 20}


def random_colors(rng, *shape):
    return np.stack([rng.integers(360, size=shape), rng.integers(100, size=shape), np.full(shape, 50)], axis=-1)


def distances(triples):
    """Target to each distractor, then between the distractors."""
    lab = hsl_to_lab(triples)
    return np.rint(deltaE_ciede2000(lab[:, [0, 0, 1]], lab[:, [1, 2, 2]]))


def passes(triples, kind, condition):
    d = distances(triples)
    near, far = (d >= 5) & (d <= 19), d >= FAR[kind]
    return {"close": near.all(1), "split": near[:, 0] & far[:, 1:].all(1), "far": far.all(1)}[condition]


def plain_sample(kind, condition, n, rng):
    triples, failed = random_colors(rng, n, 3), np.arange(n)
    while len(failed := failed[~passes(triples[failed], kind, condition)]):
        first = 0 if kind == "color" else 1
        triples[failed, first:] = random_colors(rng, len(failed), 3 - first)
    return triples


def test_rgb_agrees_with_colorsys():
    hsl = np.random.default_rng(0).integers((361, 101, 101), size=(500, 3))
    expected = [colorsys.hls_to_rgb(hue / 360, light / 100, saturation / 100) for hue, saturation, light in hsl]
    np.testing.assert_allclose(hsl_to_rgb(hsl), expected, atol=1e-12)


def test_lab_of_red_and_white():
    np.testing.assert_allclose(hsl_to_lab([[0, 100, 50], [0, 0, 100]]), [[53.24, 80.09, 67.20], [100, 0, 0]], atol=0.01)


def test_distance_agrees_with_scikit_image():
    one, other = hsl_to_lab(np.random.default_rng(0).integers((360, 101, 101), size=(2, 5000, 3)))
    np.testing.assert_allclose(list(map(distance, one, other)), deltaE_ciede2000(one, other), atol=1e-5)
    assert distance(np.zeros(3), np.zeros(3)) == 0


@pytest.mark.parametrize("kind", FAR)
@pytest.mark.parametrize("condition", CONDITIONS)
def test_the_pool_is_distributed_as_the_plain_sampler(kind, condition):
    pool = triple_pool(kind)[CONDITIONS.index(condition)]
    assert pool.shape == (250_000, 3, 3)
    pool, plain = pool[::12], plain_sample(kind, condition, 2000, np.random.default_rng(1))
    assert passes(pool, kind, condition).all()
    ours, theirs = (np.column_stack([t[..., 0], t[..., 1], distances(t)]) for t in (pool, plain))
    assert ks_2samp(ours, theirs, method="asymp").pvalue.min() > 1e-3


def test_only_a_grids_target_stays_uniform():
    saturation = {kind: triple_pool(kind)[0, :, 0, 1].mean() for kind in FAR}
    assert saturation["grid"] == pytest.approx(49.5, abs=0.2)
    assert abs(saturation["color"] - 49.5) > 1


def test_the_pool_resembles_what_people_saw(corpus_path):
    rounds = read_corpus(corpus_path, "train", "color")
    for index, pool in enumerate(triple_pool("color")):
        seen = distances(rounds.contexts[rounds.condition == index])
        assert distances(pool[:5000]).mean() == pytest.approx(seen.mean(), rel=0.02)


def test_an_unknown_kind_is_named():
    with pytest.raises(InputError, match="color, grid"):
        triple_pool("colour")
