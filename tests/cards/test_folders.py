"""Locking, checking and resuming a folder, and hashing what it holds."""

import pytest

from cards_env import InputError
from cards_env.files.folders import MISSING, claim, content_hash
from cards_env.files.storage import write_json


def test_a_folder_is_resumed_only_by_the_same_work(tmp_path):
    folder = tmp_path / "out"
    with claim(folder, "plan.json", {"seed": 1}) as earlier:
        assert earlier is None
        write_json(folder / "plan.json", {"seed": 1, "sizes": [1, 2], "note": "old"})
        with pytest.raises(InputError, match="Another process is writing"), claim(folder, "plan.json", {}):
            pass
    (scratch := folder / f".{'a' * 32}.weights").touch()
    with claim(folder, "plan.json", {"seed": 1, "sizes": (1, 2)}) as earlier:
        assert earlier["note"] == "old" and not scratch.exists()
    with pytest.raises(InputError) as refusal, claim(folder, "plan.json", {"seed": 2}, "training"):
        pass
    assert "a different training, with other seed (1, not 2)" in str(refusal.value)
    assert "delete" not in str(refusal.value).lower()


def test_a_folder_of_other_files_is_left_untouched(tmp_path):
    (tmp_path / "notes.txt").touch()
    with pytest.raises(InputError, match="is not a run's folder"), claim(tmp_path, "plan.json", {}):
        pass
    with pytest.raises(InputError, match="Cannot write to"), claim(tmp_path / "notes.txt" / "out", "plan.json", {}):
        pass
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_a_hash_follows_bytes_and_names_but_not_hidden_files_or_runs(tmp_path):
    (tmp_path / "a").write_text("1")
    first = content_hash(tmp_path)
    (tmp_path / ".notes").touch()
    with claim(tmp_path / "runs" / "one", "plan.json", {}):
        write_json(tmp_path / "runs" / "one" / "plan.json", {})
    assert content_hash(tmp_path) == first
    (tmp_path / "a").rename(tmp_path / "b")
    renamed = content_hash(tmp_path)
    (tmp_path / "b").write_text("2")
    assert len({first, renamed, content_hash(tmp_path)}) == 3 and content_hash(tmp_path / "a") == MISSING
