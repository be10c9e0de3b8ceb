"""What a model is made from, apart from its training rows.

Features and methods are kept as a config's entries, and never as the paths of functions. So a file
outlasts a move of our code, and can make loading call nothing but them and a plug-in's class.
"""

import json
from inspect import signature
from pathlib import Path
from typing import Any, NotRequired, TypedDict

import numpy as np

from knfst.data.new_rows import Layout
from knfst.errors import InputError
from knfst.features.specs import FeatureSpec, resolve_feature
from knfst.methods.core.work import Point
from knfst.methods.spec import MethodSpec
from knfst.planning.methods import resolve_method
from knfst.schema import Entry

_METHOD_KEYS = ("name", "method", "class", "higher_is")
_IN_FORMAT_1 = {"word_rule": "letters", "crop": True}  # it had no such options, and did this


class Recipe(TypedDict):
    dataset: str
    layout: Layout
    holds: str | None  # as `resolve_feature` takes it
    features: Entry
    method: Entry
    params: Point
    plugin_folder: str | None  # where the plug-in's module lay
    one_class: bool  # the method sees no labels
    false_alarm_rate: float
    seed: int
    breaks_ties: NotRequired[bool]  # format 1 did not
    opens_categories: NotRequired[bool]  # nor this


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


def storable_recipe(recipe: Recipe, method: MethodSpec) -> Recipe:
    """An estimator that was given in Python is stored as its class and its arguments."""
    instance: Any = method["plugin"].get("instance") if method["plugin"] else None
    if instance is None:
        return recipe
    own, refusal = type(instance), f"A model of {recipe['method']['name']} cannot be saved"
    if own.__module__ == "__main__" or "." in own.__qualname__:
        raise InputError(
            f"{refusal}: define its class at the top of a module, for loading to import."
        )
    taken = signature(own).parameters
    if taken and not hasattr(instance, "get_params"):
        raise InputError(f"{refusal}: it has no `get_params` to tell its arguments.")
    params = {}
    for key, value in (instance.get_params(deep=False) if taken else {}).items():
        if key not in taken or value is not taken[key].default:
            params[key] = value.item() if isinstance(value, np.generic) else value
            try:
                json.dumps(params[key])
            except TypeError:
                raise InputError(
                    f"{refusal}: its `{key}` cannot be written as JSON. Wrap it in a class of "
                    "your own module whose arguments are plain values."
                ) from None
    return recipe | {"params": params | recipe["params"]}


def features_of(recipe: Recipe) -> FeatureSpec:
    spec = resolve_feature(recipe["features"], recipe["holds"])
    for step in filter(None, (spec["learn"], spec["describe"])):
        for key in (step["options"].keys() & _IN_FORMAT_1) - recipe["features"].keys():
            step["options"][key] = _IN_FORMAT_1[key]
    spec["learn"]["opens_categories"] = recipe.get("opens_categories", False)
    return spec


def method_of(recipe: Recipe, folder: Path) -> MethodSpec:
    """A plug-in's module is looked for in `folder`, then where it lay, then in the working one."""
    grid = {key: [value] for key, value in recipe["params"].items()}
    folders = [Path(), Path(recipe["plugin_folder"] or folder), folder]
    return resolve_method(method_entry(recipe["method"]) | {"grid": grid}, folders, float("inf"))
