import hashlib
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from cards_bench.cli import main
from cards_env.errors import InputError
from cards_env.reference.corpora import download, ltprg


@pytest.fixture
def server(tmp_path):
    """Serves `tmp_path / "remote"` on the loopback interface. Yields its address and the paths asked for."""
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(self.path)

        def log_error(self, *_):
            pass

    (tmp_path / "remote").mkdir()
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path / "remote")) as httpd:
        thread = threading.Thread(target=httpd.serve_forever, args=[0.01])
        thread.start()
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("no_proxy", "127.0.0.1")
            yield f"http://127.0.0.1:{httpd.server_port}/", asked
        httpd.shutdown()
        thread.join()


@pytest.fixture
def two_files(tmp_path, server, monkeypatch):
    for name in "ab":
        (tmp_path / "remote" / name).write_text(name)
    (tmp_path / "sums").write_text("".join(f"{hashlib.sha256(name.encode()).hexdigest()}  {name}\n" for name in "ab"))
    monkeypatch.setattr(download, "CHECKSUMS", tmp_path / "sums")
    (tmp_path / "none").touch()
    monkeypatch.setattr(download, "DIALOGUE_CHECKSUMS", tmp_path / "none")


def test_only_missing_and_damaged_files_are_fetched(tmp_path, server, two_files):
    url, asked = server
    folder = download.fetch(tmp_path / "local", url)
    download.fetch(folder, url)
    (folder / "b").write_text("damaged")
    download.fetch(folder, url)
    assert sorted(asked) == ["/a", "/b", "/b"]
    assert (folder / "b").read_text() == "b"


def test_a_wrong_or_missing_file_is_refused(tmp_path, server, two_files):
    (tmp_path / "remote" / "b").write_text("changed")
    with pytest.raises(InputError, match="SHA256"):
        download.fetch(tmp_path / "local", server[0])
    (tmp_path / "remote" / "b").unlink()
    with pytest.raises(InputError, match="404"):
        download.fetch(tmp_path / "local", server[0])
    assert [path.name for path in (tmp_path / "local").iterdir()] == ["a"]


def test_the_command_fetches_the_real_corpus(tmp_path, server, corpus_path, dialogues_path, capsys, monkeypatch):
    """A request takes 10 ms, so only a few of the dialogues are fetched. The checksums of all are checked."""
    for source in {corpus_path, dialogues_path}:
        if source.is_dir():
            shutil.copytree(source, tmp_path / "remote", dirs_exist_ok=True)
        else:
            shutil.unpack_archive(source, tmp_path / "remote", filter="data")
    lines = download.DIALOGUE_CHECKSUMS.read_text().splitlines()
    for checksum, name in map(str.split, lines):
        assert hashlib.sha256((tmp_path / "remote" / name).read_bytes()).hexdigest() == checksum
    assert len(ltprg.tree_files(tmp_path / "remote")) == 59 + len(lines)
    (tmp_path / "few").write_text("\n".join(lines[::50]))
    monkeypatch.setattr(download, "DIALOGUE_CHECKSUMS", tmp_path / "few")
    with pytest.raises(SystemExit, match="0"):
        main(["data", "fetch", "--out", str(tmp_path / "local"), "--source", server[0]])
    assert len(server[1]) == len(ltprg.tree_files(Path(capsys.readouterr().out.strip()))) == 59 + 24
