"""Where a dataset's files are, and what a quick look at them tells before they are read."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import islice
from mimetypes import guess_type
from pathlib import Path
from typing import NotRequired, TypedDict
from urllib.parse import unquote, urlsplit
from zipfile import ZipFile, is_zipfile

from knfst.data.formats import format_named, is_archive, names_in
from knfst.errors import InputError
from knfst.schema import Entry

LABEL_NAMES = ("y", "labels", "label")
SIDES = ("train", "test")
_NAMES_LOOKED_AT = 200


class RemoteFile(TypedDict):
    name: str  # its path in a mirror
    url: str
    checksum: str
    own: NotRequired[bool]  # the user's URL, for which no mirror stands in


def locate(entry: Entry, folders: Sequence[Path], where: str) -> tuple[list[str], list[RemoteFile]]:
    """The local paths or the files to download: those of `path`, then those of `labels`."""
    given, labels, sums = (_listed(entry.get(key)) for key in ("path", "labels", "checksum"))
    if labels and len(labels) != len(given):
        raise InputError(f"{where}: `labels` needs one file for each file of `path`.")
    if any(are_urls := [re.match(r"https?://", each) for each in given + labels]):
        if labels or not all(are_urls):
            raise InputError(f"{where}: a URL does not go with `labels` or a local file.")
        if len(sums) != len(given):
            raise InputError(f"{where}: each URL needs its `checksum`, as sha256:... or md5:...")
        return [], [
            RemoteFile(name=Path(unquote(urlsplit(url).path)).name, url=url, checksum=c, own=True)
            for url, c in zip(given, sums, strict=True)
        ]
    if sums:
        raise InputError(f"{where}: `checksum` goes with a `path` that is an http or https URL.")
    return [_found(each, folders) for each in given + labels], []


def _listed(value: str | dict[str, str] | None) -> list[str]:
    return [value[side] for side in SIDES] if isinstance(value, dict) else [value] * bool(value)  # type: ignore[list-item]


def _found(given: str, folders: Sequence[Path]) -> str:
    candidates = [folder / Path(given).expanduser() for folder in (Path(), *folders)]
    return str(next((each for each in candidates if each.exists()), candidates[0]))


def format_at(name: str, has_label: bool) -> str | None:
    """The format of a file, or of what a folder or archive holds; None for images."""
    path = Path(name)
    if not (path.is_dir() or is_archive(name)):
        return format_named(name) or ("text" if has_label or path.is_file() else None)
    names: list[str] = []
    with suppress(Exception):  # the job that reads it says what is wrong with it
        names = list(islice(names_in(path), _NAMES_LOOKED_AT))
    if any((guess_type(each)[0] or "").startswith("image/") for each in names):
        return None
    formats = [found for found in map(format_named, names) if found]
    if has_label or (formats and len(formats) == len(names) < _NAMES_LOOKED_AT):
        return formats[0] if formats else "text"
    return None


def variable_names(path: Path) -> list[str]:
    """Those of an .npz or MATLAB file; none if it cannot be read, which its job then reports."""
    with suppress(Exception):
        if is_zipfile(path):
            with ZipFile(path) as archive:
                return [Path(name).stem for name in archive.namelist()]
        from scipy.io import whosmat  # costs SciPy's import, so only when needed

        try:
            return [name for name, _, _ in whosmat(path)]
        except NotImplementedError:  # -v7.3
            import h5py

            with h5py.File(path) as file:
                return list(file)
    return []


def sided_name(name: str, stems: Iterable[object] = ()) -> tuple[str, str | None]:
    """A variable's stem and side: X_train, Xtrain and train_X are all X of the training rows.

    Only the usual and the given `stems` count, so that `strain` is no s of the training rows.
    """
    stem = "|".join(re.escape(str(each)) for each in ("x", *LABEL_NAMES, *stems) if each)
    for pattern in ("(?P<stem>{})_?(?P<side>train|test)", "(?P<side>train|test)_?(?P<stem>{})"):
        if found := re.fullmatch(pattern.format(stem), name, re.IGNORECASE):
            return found["stem"], found["side"].lower()
    return name, None
