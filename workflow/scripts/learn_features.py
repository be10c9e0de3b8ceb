from knfst.jobs.features import store_features
from knfst.jobs.log import logged

with logged(snakemake.log[0]):
    store_features(
        snakemake.input.dataset,
        snakemake.input.splits,
        str(snakemake.input.descriptors),
        snakemake.params.task,
        snakemake.output.matrices,
    )
