"""What the kernels assume of numba, and the same games without it."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numba import njit
from numba.core.errors import NumbaError

from cards_env.core.kernels import KERNEL_OPTIONS, bind
from cards_env.reference.contexts import KINDS, triple_pool

OPTIONS = {name: value for name, value in KERNEL_OPTIONS.items() if name != "cache"}


def test_numbas_private_option_still_turns_off_reference_counting():
    """If this fails, numba has changed `_nrt`. Take it out of KERNEL_OPTIONS, and time the views again."""
    assert njit(**OPTIONS)(lambda array: array[1])(np.arange(3)) == 1
    with pytest.raises(NumbaError, match="NRT"):
        njit(**OPTIONS)(lambda: np.zeros(3)[0])()


def test_compiling_a_signature_still_returns_the_compiled_function():
    """If this fails, numba has changed what `Dispatcher.compile` returns. `bind` can call the dispatcher instead."""
    assert bind(njit(lambda array, index: array[index]), (np.arange(5),), (0,))(3) == 3


def test_the_games_are_the_same_without_compiling():
    for kind in KINDS:
        triple_pool(kind)  # into the cache: plain Python takes minutes to draw one
    trajectories = Path(__file__).parent.parent / "released" / "test_trajectories.py"
    code = (
        f"import json, runpy; names = runpy.run_path({str(trajectories)!r}); import cards_env\n"
        "golden = json.loads(names['GOLDEN'].read_text())\n"
        "cases = {case: given for case, given in names['CASES'].items() if 'parallel' in case}\n"
        "print(*[names['hashes'](*given) == golden[case] for case, given in cases.items()])\n"
        "batch = cards_env.make_batch('ColorReference-v0', 2, channel='scrambled', symbols=3); batch.reset(0)\n"
        "print(batch.step({'speaker_0': [0, 1]})[0]['listener_0']['message'].sum() == 2)"
    )
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    printed = subprocess.check_output(
        [sys.executable, "-W", "error::RuntimeWarning", "-c", code], env=environment, text=True
    )
    assert printed.split() == ["True"] * 19
