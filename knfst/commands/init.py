"""Write a Snakefile, configs and profiles."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from knfst.errors import InputError
from knfst.files import write_text
from knfst.schema import HOME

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


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", type=Path, default=Path(), help="default: here")


def run(arguments: Namespace) -> None:
    folder = arguments.folder
    sources = sorted([*HOME.glob("config/*.yaml"), *HOME.glob("profiles/*/config.yaml")])
    files = {folder / "Snakefile": SNAKEFILE} | {
        folder / source.relative_to(HOME): source.read_text(encoding="utf-8")
        for source in [*sources, *HOME.glob("config/**/*.md")]
    }
    if taken := [str(path) for path in files if path.exists()]:
        raise InputError(f"nothing was written, because these exist: {', '.join(taken)}")
    for path, text in files.items():
        write_text(path, text)
    print(f"Wrote Snakefile, config/ and profiles/ in {folder.resolve()}.")
    print("Edit config/config.yaml, then run there: snakemake --cores 2")
