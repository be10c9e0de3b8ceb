"""Auditing a dataset's splits. No fit reads the findings, so a changed check refits nothing."""

from knfst.audit.checks import audit
from knfst.data.dataset import Dataset
from knfst.files import read_json, write_json
from knfst.protocols.spec import ProtocolSpec
from knfst.protocols.splits import load_splits


def write_findings(
    dataset: str, splits: str, facts: str, protocol: ProtocolSpec, findings: str
) -> None:
    drawn = list(load_splits(splits).values())
    write_json(findings, audit(Dataset.load(dataset), protocol, drawn, read_json(facts)))
