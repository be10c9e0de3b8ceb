"""Checking config values, with errors that name the key and the valid choices."""

import re
from collections.abc import Callable, Iterable
from copy import deepcopy
from difflib import get_close_matches
from functools import cache
from inspect import signature
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from knfst.errors import InputError

_PACKAGE = Path(__file__).parent
# A wheel carries the workflow inside the package; a checkout has it beside the package.
HOME = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent
Entry = dict[str, Any]  # a mapping as a config writes it, whose keys a schema defines
NAME_RULE = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,79}")
_SCIENTIFIC = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+")


def load_schema(name: str) -> Entry:
    return deepcopy(_parsed(HOME / "workflow" / "schemas" / f"{name}.schema.yaml"))


@cache
def _parsed(file: Path) -> Entry:
    return dict(yaml.safe_load(file.read_bytes()))


def defaults_of(schema: Entry) -> Entry:
    return {key: rule["default"] for key, rule in schema["properties"].items() if "default" in rule}


def check(value: Any, schema: Entry, where: str) -> None:
    error = best_match(Draft202012Validator(schema).iter_errors(value))
    if error is None:
        return
    place = ": ".join([where, *(key for key in error.absolute_path if isinstance(key, str))])
    rule: Any = error.schema
    if error.validator == "additionalProperties":
        for key in error.instance:
            choose(key, rule["properties"], f"{place}: key")
    raise InputError(f"{place}: {error.message}. {rule.get('description', '')}".strip())


def choose(name: Any, choices: Iterable[str], what: str, listing: bool = True) -> str:
    valid = list(choices)
    if name in valid:
        return str(name)
    guess = nearest(name, valid)
    listed = f" Valid choices: {', '.join(valid)}." if listing or not guess else ""
    raise InputError(f"{what} {name!r} is unknown.{guess}{listed}")


def require_keywords(given: Iterable[str], call: Callable[..., Any], others: Iterable[str]) -> None:
    """`given` went to the `**keys` of `call`, which stand for the `others`."""
    valid = [*list(signature(call).parameters)[:-1], *others]
    for key in given:
        choose(key, valid, "The keyword", listing=False)


def nearest(name: Any, choices: Iterable[str]) -> str:
    """A sentence that suggests the choice most like `name`, or nothing if none is near."""
    by_key = {choice.lower(): choice for choice in choices}
    close = get_close_matches(str(name).lower(), by_key, n=1)
    return f" Did you mean {by_key[close[0]]!r}?" if close else ""


def check_names(names: Iterable[str], where: str) -> None:
    """Names become folder names, on file systems that may ignore letter case."""
    seen = set()
    for name in names:
        if not NAME_RULE.fullmatch(name):
            raise InputError(
                f"{where}: the name {name!r} must start with a letter or digit, and have at most "
                "80 of A-Z, a-z, 0-9, '_', '.' and '-'."
            )
        if name.lower() in seen:
            raise InputError(f"{where}: the name {name!r} is used twice. Give each its own `name`.")
        seen.add(name.lower())


def number(value: Any) -> Any:
    """YAML 1.1 reads 1e-3 as text."""
    return float(value) if isinstance(value, str) and _SCIENTIFIC.fullmatch(value) else value
