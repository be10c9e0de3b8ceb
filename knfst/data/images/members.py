"""The files in a folder or an archive. Archives are read in memory, and nothing is unpacked."""

import lzma
import tarfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import BadZipFile, ZipFile, is_zipfile

from knfst.data.specs import files_under
from knfst.errors import InputError

# A name, a size in bytes, and a way to get the content before the next member is asked for.
Member = tuple[str, int, Callable[[], bytes]]
_DAMAGE = (BadZipFile, tarfile.TarError, EOFError, zlib.error, lzma.LZMAError, RuntimeError)


def read_members(
    path: Path,
    wanted: Callable[[PurePosixPath], bool],
    max_gigabytes: float,
    inner: str | None = None,
) -> Iterator[tuple[PurePosixPath, bytes | None]]:
    """Each file's name, with its content if it is `wanted`.

    If there is a member `inner`, that is the archive to read.
    """
    total = 0
    try:
        for text, size, read in _members(path, inner, max_gigabytes):
            name = PurePosixPath(text.replace("\\", "/"))
            if name.is_absolute() or ".." in name.parts:
                raise InputError(f"the member {text!r} points outside its archive.")
            is_wanted = wanted(name) and size >= 0
            # Even a skipped member of a compressed archive has to be unpacked to be passed.
            total += size if is_wanted or not path.is_dir() else 0
            _require_within(total, max_gigabytes)
            yield name, read() if is_wanted else None
    except _DAMAGE as error:
        raise InputError(f"it cannot be read as a zip or tar archive: {error}") from None


def _require_within(size: int, gigabytes: float) -> None:
    if size > gigabytes * 10**9:
        raise InputError(f"its content is over {gigabytes:g} GB. Raise `max_gigabytes` to read it.")


def _members(path: Path, inner: str | None, gigabytes: float) -> Iterator[Member]:
    if path.is_dir():
        for file in files_under(path):
            size = file.stat().st_size if file.is_file() else -1
            yield file.relative_to(path).as_posix(), size, file.read_bytes
    elif path.suffix.lower() == ".zip" and is_zipfile(path):
        with ZipFile(path) as archive:
            entries = [entry for entry in archive.infolist() if not entry.is_dir()]
            _require_within(sum(entry.file_size for entry in entries), gigabytes)
            if inner in archive.namelist():
                yield from _tar_members(BytesIO(archive.read(str(inner))))
            else:
                yield from ((e.filename, e.file_size, partial(archive.read, e)) for e in entries)
    else:
        with path.open("rb") as stream:
            yield from _tar_members(stream)


def _tar_members(stream: IO[bytes]) -> Iterator[Member]:
    """Links and devices have the size -1."""
    with tarfile.open(fileobj=stream) as archive:
        for entry in archive:
            content = archive.extractfile(entry) if entry.isfile() else None
            if not entry.isdir():
                yield (entry.name, entry.size, content.read) if content else (entry.name, -1, bytes)
