from knfst.evaluation.protocols import write_splits
from knfst.jobs.log import logged

with logged(snakemake.log[0]):
    write_splits(
        snakemake.input.dataset,
        snakemake.wildcards.dataset,
        snakemake.params.protocol,
        snakemake.params.seed,
        snakemake.output.rows,
        snakemake.output.facts,
    )
