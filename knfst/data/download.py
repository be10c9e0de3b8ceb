"""Fetching a dataset's files into a cache that all runs share."""

import os
import re
import shutil
import sys
from pathlib import Path

import pooch

from knfst.data.sources import RemoteFile
from knfst.errors import InputError

RETRIES = 2
SECONDS_OF_SILENCE = 60


def fetch(
    files: list[RemoteFile], mirror: str | None = None, cache: str | None = None
) -> list[Path]:
    """The local paths of `files`. A file enters the cache only once its checksum is right."""
    mirror = mirror or os.environ.get("KNFST_MIRROR")
    folder = Path(cache or os.environ.get("KNFST_CACHE") or pooch.os_cache("knfst"))
    pooch.get_logger().setLevel("WARNING")  # its notices show a URL's password
    return [_fetch(file, mirror, folder.expanduser()) for file in files]


def _fetch(file: RemoteFile, mirror: str | None, cache: Path) -> Path:
    mirrored = mirror and not file.get("own")
    source = f"{str(mirror).rstrip('/')}/{file['name']}" if mirrored else file["url"]
    is_remote = re.match(r"https?://", source)
    name = f"{file['checksum'].rpartition(':')[2][:16]}/{Path(file['name']).name}"
    store = pooch.create(
        cache,
        base_url="",
        registry={name: file["checksum"]},
        urls={name: source},
        retry_if_failed=RETRIES if is_remote else 0,
    )
    downloader = pooch.HTTPDownloader(progressbar=sys.stderr.isatty(), timeout=SECONDS_OF_SILENCE)
    try:
        return Path(store.fetch(name, _shared, downloader if is_remote else _copy))
    except (OSError, ValueError) as error:
        advice = (
            "Check `path` and `checksum`, or download the file and give its local path."
            if file.get("own")
            else f"Set `mirror` (or KNFST_MIRROR) to a folder or URL that holds {file['name']}, "
            f"a copy of {file['url']}."
        )
        cause = str(error).partition(" Deleted download")[0].rstrip(".")
        message = f"Could not fetch {source}: {cause}. {advice}"
        raise InputError(re.sub(r"(?<=://)[^/@\s]+@", "", message)) from None


def _copy(source: str, target: str, _: object) -> None:
    shutil.copyfile(Path(source.removeprefix("file://")).expanduser(), target)


def _shared(name: str, action: str, _: object) -> str:
    """Let those read a new file who may read its folder; pooch leaves it to its owner alone."""
    if action != "fetch":
        Path(name).chmod(Path(name).parent.stat().st_mode & 0o666)
    return name
