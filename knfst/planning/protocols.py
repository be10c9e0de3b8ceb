"""Reading a config's protocol entries."""

from typing import Any

from knfst.errors import InputError
from knfst.schema import choose, defaults_of

_SIZES = ("repeats", "train_fraction", "max_train", "max_test")
SETTINGS = {
    "one_class": (*_SIZES, "train_per_class", "normal_classes"),
    "multi_class": (*_SIZES, "train_per_class", "known_classes", "min_novel_classes", "class_sets"),
    "anomaly": (*_SIZES, "contamination"),
    "predefined": (),
}
REPEATS = {"one_class": 3, "multi_class": 10, "anomaly": 5}
ONE_KNOWN_CLASS = ("one_class", "anomaly")
_GENERAL = ("name", "protocol", "datasets", "methods")
_EITHER_OR = (
    ("known_classes", "class_sets"),
    ("min_novel_classes", "class_sets"),
    ("train_per_class", "train_fraction"),
    ("train_per_class", "max_train"),
)
_ASSUMED_CLASSES = 10


def resolve_protocol(entry: dict[str, Any], schema: dict[str, Any]) -> dict[str, Any]:
    where = f"protocols: {entry['name']}"
    kind = choose(entry.get("protocol", entry["name"]), SETTINGS, f"{where}: protocol")
    for key in entry:
        choose(key, (*_GENERAL, *SETTINGS[kind]), f"{where}: for {kind}, the key")
    for first, second in _EITHER_OR:
        if entry.get(first) and entry.get(second):
            raise InputError(f"{where}: give `{first}` or `{second}`, not both.")
    repeats = 1 if entry.get("class_sets") else REPEATS.get(kind)
    settings = defaults_of(schema) | {"repeats": repeats} | entry
    return {
        "name": entry["name"],
        "kind": kind,
        "settings": {key: _whole(settings[key]) for key in SETTINGS[kind]},
    }


def default_protocols(datasets: dict[str, dict[str, Any]]) -> list[dict[str, Any]]:
    """Datasets with anomalies are tested on those; all others by class."""
    anomalous = [name for name, spec in datasets.items() if spec.get("anomalies")]
    by_class = [name for name in datasets if name not in anomalous]
    divided = [name for name, spec in datasets.items() if spec.get("split")]
    users = {
        "one_class": by_class,
        "multi_class": by_class,
        "anomaly": anomalous,
        "predefined": divided,
    }
    return [{"name": kind, "datasets": names} for kind, names in users.items() if names]


def expected_splits(protocol: dict[str, Any], classes: int | None) -> int:
    """How many splits to plan jobs for, before any data is read. Only zero must be exact."""
    settings = protocol["settings"]
    if protocol["kind"] == "multi_class" and classes is not None and classes < 3:
        return 0
    listed = settings.get("normal_classes") or settings.get("class_sets")
    unlisted = (classes or _ASSUMED_CLASSES) if protocol["kind"] == "one_class" else 1
    return int(settings.get("repeats", 1)) * (len(listed) if listed else unlisted)


def _whole(value: Any) -> Any:
    """A count written as 1e3 or 10.0 passes the schema as an integer."""
    return int(value) if isinstance(value, float) and value.is_integer() else value
