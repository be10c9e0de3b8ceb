"""Functions named as "package.module:function", so that a job imports only what it runs."""

from collections.abc import Callable
from importlib import import_module
from typing import Any


def resolve(reference: str) -> Callable[..., Any]:
    module, _, name = reference.partition(":")
    function: Callable[..., Any] = getattr(import_module(module), name)
    return function
