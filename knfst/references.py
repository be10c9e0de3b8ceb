"""Functions named as "package.module:function", so that a job imports only what it runs."""

import sys
import sysconfig
from collections.abc import Callable
from importlib import import_module
from typing import Any

Options = dict[str, Any]  # the keyword arguments of such a function


def resolve(reference: str) -> Callable[..., Any]:
    module, _, name = reference.partition(":")
    function: Callable[..., Any] = getattr(import_module(module), name)
    return function


def standard_library_first() -> list[str]:
    """The search path, so ordered that a study's `random.py` does not hide Python's own."""
    standard = sysconfig.get_path("stdlib")
    return sorted(sys.path, key=lambda at: not at.startswith(standard) or "-packages" in at)
