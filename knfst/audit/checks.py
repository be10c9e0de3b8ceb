"""The audit of a dataset and its splits, before any fit. docs/findings.md explains each finding.

A check yields pairs of a finding's kind and its message. It only warns: nothing that it sees in the
test rows changes a split or a fit.
"""

from collections.abc import Sequence

from knfst.audit import columns, copies, division, identifiers, near_copies
from knfst.data.dataset import Dataset
from knfst.findings import Finding
from knfst.protocols.spec import ProtocolSpec
from knfst.protocols.splits import Split

AUDITED_SPLITS = 30
SPLIT_CHECKS = (
    columns.constant_in_training,
    columns.unseen_categories,
    copies.across_the_split,
    copies.among_training_rows,
    near_copies.across_the_split,
)


def audit(
    dataset: Dataset, name: str, protocol: ProtocolSpec, splits: Sequence[Split]
) -> list[Finding]:
    findings: list[Finding] = [
        {"id": f"{name}/{kind}", "dataset": name, "message": message}
        for kind, message in (*identifiers.id_columns(dataset), *copies.lost_as_repeats(dataset))
    ]
    found = dict(division.anomalies_in_training(dataset, protocol, splits))
    # Splits that know the same classes are alike, so one stands for them all.
    unlike = {tuple(split.classes): split for split in reversed(splits[:AUDITED_SPLITS])}
    for split in reversed(unlike.values()):
        for check in SPLIT_CHECKS:
            found = dict(check(dataset, split)) | found
    return findings + [
        {"id": f"{name}/{kind}", "dataset": name, "protocol": protocol["name"], "message": message}
        for kind, message in sorted(found.items())
    ]
