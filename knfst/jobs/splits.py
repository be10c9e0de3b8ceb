"""Dividing a dataset under one protocol, into rows for the fits and facts for the report."""

from knfst.data.dataset import Dataset
from knfst.files import write_json
from knfst.protocols.draw import draw_splits
from knfst.protocols.spec import ProtocolSpec
from knfst.protocols.splits import save_splits


def write_splits(
    dataset: str, name: str, protocol: ProtocolSpec, seed: int, rows: str, facts: str
) -> None:
    splits, summary = draw_splits(Dataset.load(dataset), name, protocol, seed)
    save_splits(rows, splits)
    write_json(facts, summary)
