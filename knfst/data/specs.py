"""The catalogue, and the reading of a config's dataset entries. Nothing here reads rows."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cache
from hashlib import file_digest, sha256
from pathlib import Path
from typing import Any, NotRequired, TypedDict
from urllib.parse import unquote, urlsplit
from zipfile import ZipFile, is_zipfile

import yaml

from knfst.errors import InputError
from knfst.schema import choose

TABLE, ARRAYS, IMAGES = "table:read_table", "arrays:read_arrays", "images:read_images"
CLUSTERS = "clusters:read_clusters"
SUFFIXES = {
    TABLE: (".csv", ".tsv", ".txt", ".xlsx", ".parquet"),
    ARRAYS: (".npz", ".mat"),
    IMAGES: (".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz"),
}
OPTIONS = {
    TABLE: (
        *("label", "id", "group", "split", "drop", "categorical", "missing", "letter_case"),
        *("separator", "decimal", "encoding", "header_row", "sheet"),
    ),
    ARRAYS: ("label", "rows", "kernel"),
    IMAGES: ("group", "id", "split", "skip", "class_depth", "max_gigabytes"),
    CLUSTERS: ("centres", "deviations", "rows_per_cluster", "dimensions", "seed"),
}
KERNEL_NAMES = ("k", "kernel", "gram")
_GENERAL = (
    "name",
    "dataset",
    "path",
    "checksum",
    "features",
    "anomalies",
    "credit",
    "licence",
    "normal",
    "duplicates",
)
_HASHED_BYTES = 2**26


class RemoteFile(TypedDict):
    name: str  # its path in a mirror
    url: str
    checksum: str
    own: NotRequired[bool]  # the user's URL, for which no mirror stands in


class DatasetSpec(TypedDict):
    """All that reading a dataset needs, and what is known of it before it is read."""

    name: str
    reader: str
    options: dict[str, Any]  # the reader's keyword arguments
    path: str | None  # the first of `paths`
    paths: list[str]  # every local file or folder that is read
    files: list[RemoteFile]
    features: list[Any]
    images: str | None  # "files" or "rows" for images, by how they are held; "text" for texts
    image_shape: list[int] | None
    classes: int | None
    anomalies: list[str]
    normal: list[str]
    split: bool  # it comes divided into training and test rows
    time: bool
    keep_duplicates: bool
    credit: str
    licence: str
    note: str


@cache
def catalogue() -> dict[str, dict[str, Any]]:
    return dict(yaml.safe_load(Path(__file__).with_name("catalogue.yaml").read_bytes()))


def resolve_dataset(entry: str | dict[str, Any], folders: Sequence[Path] = ()) -> dict[str, Any]:
    """All that reading a dataset needs. A relative path is looked for in `folders`, in order."""
    entry = {"name": entry} if isinstance(entry, str) else entry
    where = f"datasets: {entry['name']}"
    path, files = _source(entry, folders, where)
    if "dataset" in entry or not (path or files):
        known = entry.get("dataset", entry["name"])
        base = catalogue()[
            choose(known, catalogue(), f"{where}: it has no `path`, and the dataset")
        ]
        if (path or files) and len(base.get("files", [])) != 1:
            raise InputError(
                f"{where}: {known} is not one file, so use `mirror` in place of `path`."
            )
        files = files or ([] if path else base.get("files", []))
    else:
        base = {"reader": _reader(path or files[0]["name"], where)}
    reader = base["reader"]
    for key in entry:
        choose(key, (*_GENERAL, *OPTIONS.get(reader, ())), f"{where}: for this dataset, the key")
    options = base.get("options", {}) | {k: v for k, v in entry.items() if k not in _GENERAL}
    if reader == TABLE and "label" not in options:
        raise InputError(f"{where}: name the column that holds the classes with `label`.")
    usual = "hog" if reader == IMAGES else "standard"
    if reader == ARRAYS and _holds_kernel(path, options):
        usual = "raw"
    chosen = base | entry
    return {
        "name": entry["name"],
        "reader": f"knfst.data.{reader}",
        "options": options,
        "path": path,
        "paths": [path] if path else [],
        "files": files,
        "normal": [str(label) for label in entry.get("normal", [])],
        "time": False,
        "keep_duplicates": entry.get("duplicates") == "keep",
        "features": chosen.get("features", [usual]),
        "images": "files" if reader == IMAGES else "rows" if base.get("image_shape") else None,
        "image_shape": base.get("image_shape"),
        "classes": None if path or "centres" in entry else base.get("classes"),
        "anomalies": [str(label) for label in chosen.get("anomalies", [])],
        "split": bool(options.get("split") or base.get("published_splits")),
        **{key: chosen.get(key, "") for key in ("credit", "licence", "note")},
    }


def files_under(folder: Path) -> Iterator[Path]:
    for parent, _, names in sorted(os.walk(folder, followlinks=True)):
        yield from (Path(parent, name) for name in sorted(names))


def checksum(file: Path) -> str:
    with file.open("rb") as stream:
        return f"sha256:{file_digest(stream, 'sha256').hexdigest()}"


def fingerprint(path: Path) -> str:
    """A value that changes with the data: its hash or, for folders and large files, its times."""
    if path.is_file() and path.stat().st_size <= _HASHED_BYTES:
        return checksum(path)
    files = [file for file in (files_under(path) if path.is_dir() else [path]) if file.exists()]
    facts = [(str(f.relative_to(path)), f.stat().st_size, int(f.stat().st_mtime)) for f in files]
    return sha256(repr(facts).encode()).hexdigest()


def _source(
    entry: dict[str, Any], folders: Sequence[Path], where: str
) -> tuple[str | None, list[dict[str, Any]]]:
    """A local path, or the files to download."""
    given = entry.get("path")
    if given and re.match(r"https?://", given):
        if "checksum" not in entry:
            raise InputError(
                f"{where}: a URL needs the file's `checksum`, as sha256:... or md5:..."
            )
        name = Path(unquote(urlsplit(given).path)).name
        return None, [{"name": name, "url": given, "checksum": entry["checksum"], "own": True}]
    if "checksum" in entry:
        raise InputError(f"{where}: `checksum` goes with a `path` that is an http or https URL.")
    if not given:
        return None, []
    candidates = [folder / Path(given).expanduser() for folder in (Path(), *folders)]
    return str(next((each for each in candidates if each.exists()), candidates[0])), []


def _reader(name: str, where: str) -> str:
    for reader, suffixes in SUFFIXES.items():
        if name.lower().endswith(suffixes) and not Path(name).is_dir():
            return reader
    if Path(name).is_file():
        known = ", ".join(suffix for suffixes in SUFFIXES.values() for suffix in suffixes)
        raise InputError(f"{where}: {name!r} is neither a folder of images nor one of {known}.")
    return IMAGES


def _holds_kernel(path: str | None, options: dict[str, Any]) -> bool:
    if "kernel" in options or "rows" in options or not (path and Path(path).is_file()):
        return "kernel" in options
    if is_zipfile(path):
        with ZipFile(path) as archive:
            names = [Path(name).stem for name in archive.namelist()]
    else:
        from scipy.io import whosmat  # costs SciPy's import, so only when needed

        try:
            names = [name for name, _, _ in whosmat(path)]
        except Exception:  # the job that reads the file says what is wrong with it
            return False
    lower = {name.lower() for name in names}
    return "x" not in lower and not lower.isdisjoint(KERNEL_NAMES)
