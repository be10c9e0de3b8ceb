import re
import subprocess
from pathlib import Path

import pandas as pd
import pytest

from knfst import load

TUTORIAL = Path(__file__).parents[2] / "docs" / "your-data.md"


@pytest.mark.slow
def test_the_tutorial_leads_from_a_csv_to_a_report_and_verdicts(new_project, monkeypatch):
    project, names, printed = new_project(), {}, ""
    monkeypatch.chdir(project.folder)
    for language, text in re.findall(r"^```(\w+)\n(.*?)^```", TUTORIAL.read_text(), re.M | re.S):
        if language == "python":
            exec(text, names)
        elif language == "yaml":
            Path("parts.yaml").write_text(text)
        else:
            command = ["sh", "-ec", text]
            printed += subprocess.check_output(command, env=project.env, text=True, timeout=600)
    assert "No warnings." in printed
    assert "knfst" in Path("results/parts/report.html").read_text()
    summary = pd.read_csv("results/parts/tables/summary.csv").query("is_headline")
    aucs = summary.set_index("method")["auc_mean"]
    assert aucs[load("parts.knfst").recipe["method"]["name"]] == aucs.max()

    verdicts = pd.read_csv("verdicts.csv", index_col="id").join(names["table"])
    springs, others = (verdicts[(verdicts["kind"] == "spring") == each] for each in (True, False))
    assert springs["is_novel"].mean() > 0.95
    assert 0.02 < others["is_novel"].mean() < 0.09
    assert (others["nearest_class"] == others["kind"]).mean() > 0.95
    assert f"Flagged {verdicts['is_novel'].sum()} of 300 rows" in printed.splitlines()[-1]
