import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pandas as pd
import pytest

from knfst.cli import main

CHECKOUT = Path(__file__).parents[2]


def test_list_shows_datasets_features_and_methods(capsys):
    main(["list"])
    names = {line.split()[0] for line in capsys.readouterr().out.splitlines() if line}
    assert {"mnist", "adbench_wine", "hog", "knfst_local", "contours"} <= names


def test_init_overwrites_nothing(tmp_path):
    (tmp_path / "Snakefile").write_text("mine")
    with pytest.raises(SystemExit, match="Snakefile"):
        main(["init", str(tmp_path)])
    assert [file.name for file in tmp_path.iterdir()] == ["Snakefile"]
    assert (tmp_path / "Snakefile").read_text() == "mine"


@pytest.mark.slow
def test_the_wheel_benchmarks_fits_and_scores_outside_the_checkout(finished, tmp_path):
    empty, venv = tmp_path / "empty", tmp_path / "venv"
    empty.mkdir()
    env = os.environ | {"PATH": f"{venv / 'bin'}:{os.environ['PATH']}", "PYTHONPATH": ""}

    def run(*command):
        done = subprocess.run(command, cwd=empty, env=env, text=True, capture_output=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", tmp_path, CHECKOUT)
    run(sys.executable, "-m", "venv", venv)
    run("pip", "install", "--no-deps", *tmp_path.glob("knfst-*.whl"))
    # The dependencies are borrowed from this environment; its link to the checkout is not.
    packages = next(venv.glob("lib/*/site-packages"))
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    assert run("python", "-c", "import knfst; print(knfst.__file__)").startswith(str(venv))

    run("knfst", "init")
    assert (empty / "profiles/slurm/config.yaml").exists()
    small = ["datasets=[wine]", "methods=[knfst,knn]", "experiments=[contours]"]
    console = run("python", "-m", "snakemake", "--cores", "2", "--config", *small)
    assert "Report:  results/quick/report.html" in console
    metrics = pd.read_csv(empty / "results/quick/tables/metrics.csv")
    assert set(metrics.method) == {"knfst", "knn"} and set(metrics.status) == {"ok"}
    shared = "method == 'knfst' and protocol == 'one_class' and split < 3"
    expected = list(finished.table("metrics").query(shared).auc)
    assert len(expected) == 36
    assert list(metrics.query(shared).auc) == pytest.approx(expected, abs=1e-9)
    assert "data:image" in (empty / "results/quick/report.html").read_text()

    shutil.copy(finished.folder / "my parts.csv", empty / "parts.csv")
    (empty / "parts.yaml").write_text("datasets: [{name: parts, path: parts.csv, label: defect}]")
    (empty / "new.csv").write_text("d,c,b,a\n2,2,4,1\n200,200,400,100\n")
    run("knfst", "fit", "parts.yaml", "--method", "knfst", "-o", "parts.knfst")
    run("knfst", "score", "parts.knfst", "new.csv", "-o", "verdicts.csv")
    assert list(pd.read_csv(empty / "verdicts.csv").is_novel) == [False, True]
