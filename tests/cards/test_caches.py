"""The package where it cannot write, and its caches under contention and damage."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import cards_env
from cards_env.files.storage import cached_arrays

PLAY = """
import cards_env
env = cards_env.parallel_env("Cards-v0", regions=4)
env.reset(seed=0)
print(cards_env.__file__, env.game.fingerprint, env.step(dict.fromkeys(env.agents, 4))[0])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="moves numba's cache through XDG_CACHE_HOME")
def test_two_processes_fill_one_cache_from_a_read_only_install(tmp_path):
    package, cache = tmp_path / "site" / "cards_env", tmp_path / "cache"
    shutil.copytree(Path(cards_env.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    for module in package.rglob("__init__.py"):
        module.with_name("__pycache__").touch()  # a file in the folder's place stops root too, as permissions do not
    before = set(package.rglob("*"))
    settings = {"XDG_CACHE_HOME": str(cache), "CARDS_ENV_CACHE": "", "NUMBA_CACHE_DIR": ""}
    both = [
        subprocess.Popen(
            [sys.executable, "-c", PLAY], cwd=package.parent, env=os.environ | settings, stdout=subprocess.PIPE
        )
        for _ in range(2)
    ]
    one, other = (process.communicate()[0].decode() for process in both)
    assert [process.returncode for process in both] == [0, 0] and one == other and one.startswith(str(package))
    assert set(package.rglob("*")) == before
    assert len(list(cache.glob("cards-env/*.npz"))) == 1 and list(cache.glob("numba/**/*.nbc"))


def test_an_entry_is_computed_once_and_again_if_damaged(tmp_path, monkeypatch):
    monkeypatch.setenv("CARDS_ENV_CACHE", str(tmp_path))
    counter = iter(range(9))

    def entry():
        return cached_arrays("name", "key", lambda: {"count": np.array([next(counter)])})["count"].item()

    assert [entry(), entry()] == [0, 0]
    (path,) = tmp_path.glob("*.npz")
    path.write_bytes(path.read_bytes()[:-20])
    assert [entry(), entry()] == [1, 1]


def test_no_flipped_bit_gives_other_arrays(tmp_path, monkeypatch):
    monkeypatch.setenv("CARDS_ENV_CACHE", str(tmp_path))
    computed = []

    def entry():
        return cached_arrays("name", "key", lambda: computed.append(1) or {"a": np.arange(3), "b": np.ones(1)})

    entry()
    (path,) = tmp_path.glob("*.npz")
    whole = path.read_bytes()
    for place in range(len(whole)):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 1 << place % 8]) + whole[place + 1 :])
        assert {name: array.tolist() for name, array in entry().items()} == {"a": [0, 1, 2], "b": [1]}
    assert len(computed) == 1 + len(whole)


def test_a_cache_that_cannot_be_written_is_named(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("CARDS_ENV_CACHE", str(tmp_path / "file" / "cache"))
    with pytest.raises(cards_env.InputError, match="Set CARDS_ENV_CACHE to a writable folder"):
        cards_env.make_game("Cards-v0", regions=4)
