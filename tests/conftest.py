import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent

# Tests keep a cache of their own, so they neither read nor disturb the user's.
os.environ.setdefault("CARDS_ENV_CACHE", str(ROOT / ".pytest_cache" / "cards-env"))
os.environ.setdefault("MPLBACKEND", "Agg")
for threads in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ.setdefault(threads, "1")


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared"
    if not (folder / "corpora").is_dir():
        pytest.skip("the corpora and POMDP models are not in ../shared")
    return folder


@pytest.fixture(scope="session")
def corpus_path(shared):
    return shared / "corpora" / "ltprg.tar.xz"
