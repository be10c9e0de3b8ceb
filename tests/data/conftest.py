import pytest

from knfst.data.load import load_dataset


@pytest.fixture
def read(tmp_path):
    def load(content, suffix=".csv", **settings):
        path = tmp_path / f"parts{suffix}"
        if callable(content):
            content(path)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        entry = {"name": "parts", "path": str(path), "label": "defect"} | settings
        return load_dataset({key: value for key, value in entry.items() if value is not None})

    return load
