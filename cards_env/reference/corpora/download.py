"""Downloads the files that McDowell and Goodman used, from github.com/forkunited/ltprg (MIT licence; 162 MB)."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cards_env.errors import InputError
from cards_env.files.storage import StrPath, cache_dir
from cards_env.progress import progress

SOURCE = "https://raw.githubusercontent.com/forkunited/ltprg/4e40d3571d229023df0f845c68643024e04bc202/"
CHECKSUMS = Path(__file__).with_name("ltprg.sha256")
DIALOGUE_CHECKSUMS = Path(__file__).with_name("dialogues.sha256")
AT_ONCE = 6  # requests, since the dialogues are over a thousand small files
TIMEOUT = 30  # seconds of silence from the server


def default_folder() -> Path:
    return cache_dir() / "ltprg"


def fetch(folder: StrPath | None = None, source: str = SOURCE) -> Path:
    """The folder for `read_corpus`. Only files that are missing or fail their checksums are downloaded."""
    import pooch

    root = Path(folder or default_folder()).expanduser()
    lines = (CHECKSUMS.read_text() + DIALOGUE_CHECKSUMS.read_text()).splitlines()
    checksums = {name: checksum for checksum, name in map(str.split, lines)}
    files = pooch.create(root, base_url=source, registry=checksums)
    pooch.get_logger().setLevel("WARNING")  # the bar says as much

    def fetch_one(name: str) -> str:
        try:
            (root / name).parent.mkdir(parents=True, exist_ok=True)  # pooch's own way fails if two threads meet
            return files.fetch(name, downloader=pooch.HTTPDownloader(timeout=TIMEOUT))
        except (OSError, ValueError) as error:
            raise InputError(
                f"Cannot fetch {files.get_url(name)} into {root}: {error}\n"
                "The files that did arrive are kept, so trying again goes on from here."
            ) from None

    with progress("Fetching the corpora", len(checksums)) as report, ThreadPoolExecutor(AT_ONCE) as threads:
        for done, path in enumerate(threads.map(fetch_one, checksums), 1):  # an error cancels those that wait
            report(done, Path(path).name)
    return root
