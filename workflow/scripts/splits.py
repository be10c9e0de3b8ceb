from knfst.jobs.log import logged
from knfst.jobs.splits import write_splits

with logged(snakemake.log[0]):
    write_splits(
        snakemake.input.dataset,
        snakemake.wildcards.dataset,
        snakemake.params.protocol,
        snakemake.params.seed,
        snakemake.output.rows,
        snakemake.output.facts,
    )
