"""The `knfst` command: it starts a project and lists what a config can name. Snakemake runs it."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from knfst import __version__
from knfst.data.specs import catalogue
from knfst.experiments.specs import EXPERIMENTS
from knfst.features.specs import FEATURES
from knfst.files import write_text
from knfst.planning.methods import METHODS
from knfst.schema import HOME

# The Snakefiles that `knfst init` has written include this.
WORKFLOW = str(HOME / "workflow" / "rules" / "benchmark.smk")

SNAKEFILE = """\
from knfst.cli import WORKFLOW

# A config given with --configfile stands alone: nothing of the default run is merged into it.
if not workflow.overwrite_configfiles:

    configfile: f"{workflow.basedir}/config/config.yaml"


include: WORKFLOW


rule all:
    default_target: True
    input:
        *BENCHMARK,
"""


def init(folder: Path) -> None:
    sources = sorted([*HOME.glob("config/*.yaml"), *HOME.glob("profiles/*/config.yaml")])
    files = {folder / "Snakefile": SNAKEFILE} | {
        folder / source.relative_to(HOME): source.read_text(encoding="utf-8")
        for source in [*sources, HOME / "config" / "README.md"]
    }
    if taken := [str(path) for path in files if path.exists()]:
        sys.exit(f"Error: nothing was written, because these exist: {', '.join(taken)}")
    try:
        for path, text in files.items():
            write_text(path, text)
    except OSError as error:
        sys.exit(f"Error: {error}")
    print(f"Wrote Snakefile, config/ and profiles/ in {folder.resolve()}.")
    print("Edit config/config.yaml, then run there: snakemake --cores 2")


def list_names() -> None:
    sections = {
        "Datasets": {name: entry["summary"] for name, entry in catalogue().items()},
        "Features": {name: feature.summary for name, feature in FEATURES.items()},
        "Methods": {name: method.summary for name, method in METHODS.items()},
        "Experiments": {name: kind.summary for name, kind in EXPERIMENTS.items()},
    }
    for title, summaries in sections.items():
        print(title)
        width = max(map(len, summaries))
        print(*(f"  {name:{width}}  {text}" for name, text in summaries.items()), "", sep="\n")


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="knfst", description=__doc__)
    parser.add_argument("--version", action="version", version=f"knfst {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    starter = commands.add_parser("init", help="write a Snakefile, configs and profiles")
    starter.add_argument("folder", nargs="?", type=Path, default=Path(), help="default: here")
    commands.add_parser("list", help="show the datasets, features, methods and experiments")
    chosen = parser.parse_args(arguments)
    if chosen.command == "init":
        init(chosen.folder)
    else:
        list_names()
