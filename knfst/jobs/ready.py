"""The last check before fitting, of what only shows once the datasets have been read."""

from collections.abc import Sequence

from knfst.errors import InputError
from knfst.files import read_json, write_text


def confirm(features: dict[str, list[str]], flag: str, cards: Sequence[str] = ()) -> None:
    for card, (dataset, names) in zip(cards, features.items(), strict=True):
        require_suitable_features(dataset, read_json(card)["kind"], names)
    write_text(flag, "")


def require_suitable_features(dataset: str, kind: str, features: list[str]) -> None:
    if kind == "kernel" and features != ["raw"]:
        raise InputError(
            f"Dataset {dataset!r} is a kernel matrix, so its only feature is raw. "
            "Set `features: [raw]`."
        )
