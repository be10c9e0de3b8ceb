from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=25, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared_data():
    """The folder with `mirror/`, `manifest.tsv` and `caltech101-sample/`."""
    if not SHARED_DATA.is_dir():
        pytest.skip("needs copies of the public datasets in ../shared/data")
    return SHARED_DATA


@pytest.fixture(autouse=True)
def private_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("KNFST_CACHE", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.delenv("KNFST_MIRROR", raising=False)
