"""The `knfst` command: all that comes before and after a run. Snakemake runs the benchmark."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
from pkgutil import iter_modules

from knfst import __version__, commands
from knfst.errors import InputError
from knfst.schema import HOME

# The Snakefiles that `knfst init` has written include this.
WORKFLOW = str(HOME / "workflow" / "rules" / "benchmark.smk")


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="knfst", description=__doc__)
    parser.add_argument("--version", action="version", version=f"knfst {__version__}")
    subparsers = parser.add_subparsers(dest="command", required=True)
    for _, name, _ in iter_modules(commands.__path__):
        command = import_module(f"{commands.__name__}.{name}")
        own = subparsers.add_parser(name, help=command.__doc__, description=command.__doc__)
        command.add_arguments(own)
        own.set_defaults(run=command.run)
    chosen = parser.parse_args(arguments)
    try:
        chosen.run(chosen)
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")
