import json
import shutil
import tarfile

import pytest

from released.samples import DATA


@pytest.fixture(scope="session")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(DATA / "samples.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture
def released(unpacked, cli, tmp_path):
    """Puts a copy of the samples into the working directory, and gives the values that the release read from them."""
    shutil.copytree(unpacked, tmp_path, dirs_exist_ok=True)
    return json.loads((DATA / "values.json").read_text())
