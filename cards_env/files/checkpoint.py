"""A trained agent's folder: `agent.json` says which class opens it, and for which games."""

import json
from pathlib import Path
from typing import Any

from cards_env.core.game import Game
from cards_env.errors import CannotPlay, InputError
from cards_env.files.storage import read_text, write_text

MANIFEST = "agent.json"
FORMAT = 1


def write_manifest(folder: Path, agent: str, games: list[Game], **details: Any) -> None:
    """Makes `folder` an agent name. `agent` is the plug-in that opens it; `details` hold its settings and command."""
    fingerprints = {game.fingerprint: game.name for game in games}
    manifest = {"format": FORMAT, "agent": agent, "games": fingerprints, **details}
    write_text(folder / MANIFEST, json.dumps(manifest, indent=1) + "\n")


def read_manifest(folder: Path, game: Game | None = None) -> dict[str, Any]:
    """The folder's manifest. With `game`, refuses a checkpoint that was trained for another."""
    path = folder / MANIFEST
    try:
        manifest = json.loads(read_text(path, "checkpoint", max_bytes=10_000_000))
        version, _, games = manifest["format"], manifest["agent"], dict(manifest["games"])
    except InputError:
        raise
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"The checkpoint {path} is corrupt: {error!r}.") from None
    if version != FORMAT:
        raise InputError(f"The checkpoint {path} has format {version!r}; this release reads format {FORMAT}.")
    if game is not None and game.fingerprint not in games:
        if game.name in games.values():
            raise CannotPlay(f"The checkpoint {folder} was trained on {game.name} with other options or another board.")
        raise CannotPlay(f"The checkpoint {folder} plays {' and '.join(games.values())}, not {game.name}.")
    return manifest
