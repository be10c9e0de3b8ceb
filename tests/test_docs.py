"""What can be checked of the manual without following it, as workflow/test_tutorial.py does."""

import re
import shlex
from pathlib import Path

import pandas as pd
import pytest
import yaml

import knfst
from docs.examples import DOCS, blocks, follow
from docs.generated import expanded
from knfst.cli import make_parser
from knfst.methods.registry import METHODS
from knfst.planning.config import read_config

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "config/README.md", *sorted(DOCS.glob("**/*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def prose(page):
    return re.sub(r"^```.*?^```", "", expanded(page.read_text()), flags=re.M | re.S)


def anchors(page):
    titles = re.findall(r"^#+ (.+)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@every_page
def test_links_lead_to_files_and_headings(page):
    broken = []
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / (path or page.name)
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{path}#{anchor}")
    assert broken == []


def test_the_pages_that_the_source_names_exist():
    files = [*ROOT.glob("knfst/**/*.py"), *ROOT.glob("workflow/**/*.*"), *ROOT.glob("config/*")]
    named = {path for file in files for path in re.findall(r"docs/[\w/-]+\.md", file.read_text())}
    assert named and [path for path in named if not (ROOT / path).exists()] == []


def test_the_flags_that_messages_name_exist():
    commands = make_parser().commands.values()
    helps = " ".join(each.format_help(whole=True) for each in commands)
    others = {"--help", "--help-all", "--version", "--configfile", "--config", "--workflow-profile"}
    source = " ".join(file.read_text() for file in ROOT.glob("knfst/**/*.py"))
    named, offered = ({*re.findall(r"--[a-z]+(?:-[a-z]+)*", text)} for text in (source, helps))
    assert named - offered - others <= {"--no"}  # the start of each flag's negation


def test_commands_that_are_not_run_at_least_parse():
    scripts = [x.text for page in PAGES for x in blocks(page) if x.language == "sh"]
    commands = re.findall(r"(?:^|\| )knfst ([^&<#\n]+)", "\n".join(scripts), re.M)
    parser = make_parser()
    assert len([parser.parse_args(shlex.split(command)) for command in commands]) > 30


def test_every_config_is_valid(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts = [x.text for page in PAGES for x in blocks(page) if x.language == "yaml" and not x.file]
    assert texts and all(read_config(yaml.safe_load(text)).datasets for text in texts)


def test_the_reference_has_every_public_name_schema_and_suite():
    documented = re.findall(r":: knfst\.(\w+)", (DOCS / "reference/python.md").read_text())
    assert set(knfst.__all__) <= set(documented)
    page = prose(DOCS / "reference/config.md")
    schemas = [yaml.safe_load(file.read_text()) for file in ROOT.glob("workflow/schemas/*")]
    names = [key for schema in schemas for key in schema["properties"]]
    names += [file.name for file in ROOT.glob("config/*.yaml")]
    assert [name for name in names if f"| `{name}` |" not in page] == []


@pytest.mark.parametrize(
    ("example", "complaint"),
    [
        ("```sh\nfalse | cat\n```\n", "This failed"),
        ("```sh\necho 1 and 2\n```\n```output\n1 … 3\n```\n", "This was not printed"),
    ],
)
def test_following_a_page_notices_a_wrong_example(example, complaint, tmp_path):
    (tmp_path / "page.md").write_text(example)
    with pytest.raises(AssertionError, match=complaint):
        follow(tmp_path / "page.md", tmp_path, {"PATH": "/usr/bin:/bin"})


@pytest.mark.slow
def test_the_python_of_the_readme_prints_that_most_of_the_third_wine_is_novel(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    exec("".join(x.text for x in blocks(ROOT / "README.md") if x.language == "python"), names)
    printed = capsys.readouterr().out.split()
    assert printed.count("True") > printed.count("False")
    assert printed.count("True") + printed.count("False") == 48


@pytest.mark.parametrize(
    ("column", "suite", "protocol"),
    [
        (0, "wide", "known_5"),
        (1, "wide", "known_2"),
        (2, "adbench", "anomaly"),
        (3, "adbench", "contaminated"),
    ],
)
def test_the_headline_table_is_the_published_one(column, suite, protocol):
    summary = pd.read_csv(ROOT / "results" / "published" / suite / "summary.csv")
    rows = summary[summary.is_headline & (summary.protocol == protocol)]
    means = rows.groupby("method").auc_mean.mean()
    expected = {method: f"{auc:.4f}" for method, auc in means.items()}
    expected[means.idxmax()] = f"**{means.max():.4f}**"

    def shown(text):
        table = re.findall(r"^\| `(\w+)` \| (.+) \|$", text, re.M)
        cells = {method: row.split(" | ")[column] for method, row in table}
        return {method: cell for method, cell in cells.items() if cell != "–"}

    assert shown((DOCS / "benchmarks.md").read_text().split("\n## ")[1]) == expected
    in_readme = shown((ROOT / "README.md").read_text())
    assert means.idxmax() in in_readme and in_readme.items() <= expected.items()
    assert set(in_readme) <= set(METHODS)
