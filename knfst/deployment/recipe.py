"""What a model is made from, apart from its training rows.

Features and methods are kept as a config's entries, and never as the paths of functions. So a file
outlasts a move of our code, and can make loading call nothing but them and a plug-in's class.
"""

from pathlib import Path
from typing import Any, TypedDict

from knfst.data.new_rows import Layout
from knfst.features.specs import FeatureSpec, resolve_feature
from knfst.methods.spec import MethodSpec
from knfst.planning.methods import resolve_method
from knfst.schema import Entry

_METHOD_KEYS = ("name", "method", "class", "higher_is")


class Recipe(TypedDict):
    dataset: str
    layout: Layout
    holds: str | None  # as `resolve_feature` takes it
    features: Entry
    method: Entry
    params: dict[str, Any]
    plugin_folder: str | None  # where the plug-in's module lay
    one_class: bool  # the method sees no labels
    false_alarm_rate: float
    seed: int


def feature_entry(given: Entry, spec: FeatureSpec, revision: str | None) -> Entry:
    """The entry with its defaults and its model's revision written out, so that they stay."""
    model = spec["model"]
    if model and (folder := Path(model).expanduser()).is_dir():
        model = str(folder.resolve())
    options = spec["learn"]["options"] | (spec["describe"]["options"] if spec["describe"] else {})
    options |= {"model": model, "revision": revision}
    return given | {key: value for key, value in options.items() if value is not None}


def method_entry(given: Entry) -> Entry:
    return {key: given[key] for key in _METHOD_KEYS if key in given}


def features_of(recipe: Recipe) -> FeatureSpec:
    return resolve_feature(recipe["features"], recipe["holds"])


def method_of(recipe: Recipe, folder: Path) -> MethodSpec:
    """A plug-in's module is looked for in `folder`, then where it lay, then in the working one."""
    grid = {key: [value] for key, value in recipe["params"].items()}
    folders = [Path(), Path(recipe["plugin_folder"] or folder), folder]
    return resolve_method(method_entry(recipe["method"]) | {"grid": grid}, folders, float("inf"))
