import re
import subprocess
from pathlib import Path

import pytest

TUTORIAL = Path(__file__).parents[2] / "docs" / "your-data.md"


@pytest.mark.slow
def test_the_tutorial_leads_from_a_csv_to_a_report_and_a_detector(new_project, monkeypatch):
    project, names = new_project(), {}
    monkeypatch.chdir(project.folder)
    for language, text in re.findall(r"^```(\w+)\n(.*?)^```", TUTORIAL.read_text(), re.M | re.S):
        if language == "python":
            exec(text, names)
        elif language == "yaml":
            Path("parts.yaml").write_text(text)
        else:
            subprocess.run(text, shell=True, check=True, env=project.env, timeout=600)
    assert "knfst" in Path("results/parts/report.html").read_text()
    is_known = names["table"].tail(200)["kind"] < 6
    flagged = names["verdicts"]["is_novel"]
    assert flagged[~is_known].mean() > 0.8 > 0.1 > flagged[is_known].mean()
