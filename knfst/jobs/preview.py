"""Reading and dividing a config's datasets as the workflow does, but in this process."""

from collections.abc import Iterator
from dataclasses import replace

from knfst.audit.checks import audit
from knfst.data.dataset import Dataset
from knfst.data.load import require_comparable
from knfst.findings import Audited
from knfst.planning.config import Config
from knfst.protocols.draw import draw_splits
from knfst.protocols.spec import SplitFacts
from knfst.protocols.splits import Split


def benchmarked_datasets(config: Config) -> Iterator[tuple[str, Dataset]]:
    """One at a time. The methods and features need not be ready to run."""
    replace(config, methods={}, features={}).require_resources()
    for name in config.features:
        yield name, config.read(name)


def splits_of(
    config: Config, name: str, dataset: Dataset
) -> Iterator[tuple[list[Split], SplitFacts, Audited]]:
    """Under each protocol that applies to the dataset."""
    require_comparable(dataset, config.datasets[name])
    for key, protocol in config.protocols.items():
        if name in config.protocol_entries[key]["datasets"]:
            splits, facts = draw_splits(dataset, name, protocol, int(config.settings["seed"]))
            yield splits, facts, audit(dataset, protocol, splits, facts)
