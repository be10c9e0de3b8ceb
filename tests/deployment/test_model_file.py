import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from knfst import load
from knfst.errors import InputError

SIZES = ["length", "width", "weight"]
PLUGIN = """
import numpy as np

SCALE = 1

class Centre:
    def __init__(self, power=2):
        self.power = power

    def fit(self, X):
        self.centre = X.mean(axis=0)

    def novelty_score(self, X):
        return SCALE * (np.abs(X - self.centre) ** self.power).sum(axis=1)
"""


@pytest.fixture
def file(study):
    study.configure(methods=[{"name": "knfst", "grid": {"width": 0.25}}])
    study.fit("--method", "knfst")
    return Path("m.knfst")


def rewrite(file, change):
    with np.load(file, allow_pickle=False) as archive:
        arrays = dict(archive)
    header = json.loads(arrays["knfst_model"].item())
    change(header)
    with file.open("wb") as stream:
        np.savez(stream, **arrays | {"knfst_model": json.dumps(header).encode()})


def test_a_file_cut_anywhere_or_damaged_is_refused(file):
    content = file.read_bytes()
    middle = content.index(b"values.npy") + 500
    flipped = content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]
    for broken in [flipped, *(content[:end] for end in (1, *range(0, len(content), 97), -1))]:
        file.write_bytes(broken)
        with pytest.raises(InputError, match="cut short or damaged"):
            load(file)


def test_other_files_and_newer_formats_are_refused(file):
    np.savez("arrays.npz", X=np.eye(2))
    for other in ("parts.csv", "arrays.npz"):
        with pytest.raises(InputError, match="is not a model file"):
            load(other)
    rewrite(file, lambda header: header.update(format_version=2, recipe=None))
    with pytest.raises(InputError, match=r"has model format 2.*Upgrade"):
        load(file)


@pytest.mark.filterwarnings("error::UserWarning")
def test_loading_warns_only_if_stored_rows_moved(file):
    threshold = load(file).threshold
    rewrite(file, lambda header: header["recipe"]["params"].update(width=0.3))
    with pytest.warns(UserWarning, match="stored rows score up to"):
        assert load(file).threshold != pytest.approx(threshold)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"method": {"name": "x", "class": "os.mkdir"}, "params": {"path": "made"}}, "not a class"),
        ({"features": {"name": "raw", "function": "os:mkdir"}}, "function"),
        ({"method": {"name": "of_the_future"}}, "of_the_future"),
    ],
)
def test_a_recipe_can_name_only_features_methods_and_detectors(file, changes, message):
    rewrite(file, lambda header: header["recipe"].update(changes))
    with pytest.raises(InputError, match=message):
        load(file)
    assert not Path("made").exists()


@pytest.mark.slow
def test_a_plugin_is_found_beside_the_model_and_can_be_refused(study):
    def score(*options):
        command = ["-m", "knfst", "score", "sent/m.knfst", "parts.csv", "-o", "v.csv", *options]
        return subprocess.run([sys.executable, *command], text=True, capture_output=True, env=env)

    env = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    Path("centre_plugin.py").write_text(PLUGIN)
    methods = [{"name": "own", "class": "centre_plugin.Centre", "grid": {"power": [1, 2]}}]
    table = study.parts(90)
    study.configure(table, {"features": ["raw"]}, methods=methods)
    model = study.fit("--method", "own", output="sent/m.knfst")
    offsets = (table[SIZES] - table[SIZES].mean()).abs()
    expected = (offsets ** model.recipe["params"]["power"]).sum(axis=1)
    np.testing.assert_allclose(model.score(table)["novelty"], expected)
    np.testing.assert_allclose(model.score(table[:1])["novelty"], expected[0])
    with pytest.raises(SystemExit, match=r"would run the plug-in 'centre_plugin\.Centre'"):
        study.score("parts.csv", "--no-plugins", model="sent/m.knfst")

    Path("centre_plugin.py").unlink()
    Path("sent/centre_plugin.py").write_text(PLUGIN.replace("SCALE = 1", "SCALE = 100"))
    changed = score()
    assert "Warning: sent/m.knfst: stored rows score" in changed.stderr
    assert pd.read_csv("v.csv")["is_novel"].tolist() == model.score(table)["is_novel"].tolist()
    Path("sent/centre_plugin.py").unlink()
    assert "there is no module 'centre_plugin'" in score().stderr


@pytest.mark.slow
def test_the_public_names_load_no_heavy_package():
    code = "from knfst import *; import sys; print(load.__name__, *sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert loaded[0] == "load"
    assert not {"snakemake", "matplotlib", "torch"} & set(loaded)
