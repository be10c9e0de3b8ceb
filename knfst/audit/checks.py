"""The audit of a dataset and its splits, before any fit.

A check yields pairs of a finding's name and its message. It only warns: nothing that it sees in the
test rows changes a split or a fit.
"""

from collections.abc import Sequence

from knfst.audit import columns, copies, division, identifiers, near_copies, order
from knfst.data.dataset import Dataset
from knfst.findings import Audited, Finding
from knfst.protocols.spec import ProtocolSpec, SplitFacts
from knfst.protocols.splits import Split

AUDITED_SPLITS = 30
DATASET_CHECKS = (identifiers.id_columns, copies.lost_as_repeats, order.undeclared_order)
SPLIT_CHECKS = (
    columns.constant_in_training,
    columns.unseen_categories,
    copies.across_the_split,
    copies.among_training_rows,
    near_copies.across_the_split,
)


def audit(
    dataset: Dataset, protocol: ProtocolSpec, splits: Sequence[Split], facts: SplitFacts
) -> Audited:
    name, whole = facts["dataset"], {}
    found = dict(division.anomalies_in_training(dataset, protocol, splits))
    if splits and splits[0].ranks_itself:  # nothing is held out, so nothing can leak across
        whole, splits = dict(identifiers.id_columns(dataset)), []
    elif splits:
        whole = {key: text for check in DATASET_CHECKS for key, text in check(dataset)}
        found |= order.drifting_columns(dataset, [each.train for each in splits[:AUDITED_SPLITS]])
    elif facts["skipped"]:
        found[f"skipped/{(protocol['sweep'] or protocol)['name']}"] = (
            f"The protocol is skipped, so its results leave this dataset out: {facts['skipped']}. "
            "If that is meant, list the other datasets under the protocol's `datasets`."
        )
    # Splits that know the same classes are alike, so one stands for them all.
    unlike = {tuple(split.classes): split for split in reversed(splits[:AUDITED_SPLITS])}
    for split in reversed(unlike.values()):
        for check in SPLIT_CHECKS:
            found = dict(check(dataset, split)) | found
    findings = [Finding(id=f"{name}/{k}", dataset=name, message=text) for k, text in whole.items()]
    findings += [
        Finding(id=f"{name}/{key}", dataset=name, protocol=protocol["name"], message=text)
        for key, text in sorted(found.items())
    ]
    return {"dataset": name, "n_splits": facts["n_splits"], "findings": findings}
