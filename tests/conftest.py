import os
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"

# Tests keep a cache of their own, so they do not disturb the user's.
os.environ.setdefault("CARDS_ENV_CACHE", str(ROOT / ".pytest_cache" / "cards-env"))
os.environ.setdefault("MPLBACKEND", "Agg")
for threads in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ.setdefault(threads, "1")


@pytest.fixture(scope="session")
def shared():
    """Files that no command fetches: the classic POMDP models, and a sample in the layout of Monroe's CSV."""
    if not (SHARED / "corpora").is_dir():
        pytest.skip("the POMDP models and the CSV sample are not in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def corpus_path():
    """The human corpus: an archive in ../shared, or the folder that `cards-bench data fetch` has filled."""
    from cards_env.reference.corpora.download import CHECKSUMS, default_folder

    if (archive := SHARED / "corpora" / "ltprg.tar.xz").is_file():
        return archive
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("CARDS_ENV_CACHE")
        in_users_cache = default_folder()
    for folder in (default_folder(), in_users_cache):
        if all((folder / name).is_file() for name in CHECKSUMS.read_text().split()[1::2]):
            return folder
    pytest.skip("the human corpus is missing: run `cards-bench data fetch`")


@pytest.fixture(scope="session")
def dialogues_path(corpus_path):
    """Both players' messages, as `dialogues` for `read_corpus`."""
    from cards_env.reference.corpora.dialogues import COLOR_FILES

    if (archive := SHARED / "corpora" / "dialogues.tar.xz").is_file():
        return archive
    if not corpus_path.is_dir() or not any(corpus_path.glob(COLOR_FILES)):
        pytest.skip("the human dialogues are missing: run `cards-bench data fetch`")
    return corpus_path


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(tmp_path, monkeypatch, capfd):
    """Runs `cards-bench` in this process, in an empty folder. An exception that would show a traceback escapes."""
    from cards_bench.cli import main

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def run(*arguments):
        with pytest.raises(SystemExit) as ending:
            main(list(map(str, arguments)))
        return Outcome(ending.value.code, *capfd.readouterr())

    return run


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def page(browser):
    """A tab in headless Chromium. An error in a page's script fails the test."""
    errors = []
    with browser.new_context() as context:
        context.on("weberror", lambda error: errors.append(error.error))
        yield context.new_page()
    assert not errors
