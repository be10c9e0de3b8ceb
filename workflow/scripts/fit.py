from knfst.jobs.fit import run_job
from knfst.jobs.log import logged

with logged(snakemake.log[0]):
    run_job(
        snakemake.input.dataset,
        snakemake.input.splits,
        str(snakemake.input.get("descriptors", "")),
        str(snakemake.input.get("stored", "")),
        snakemake.params.task,
        snakemake.output.metrics,
        snakemake.output.scores,
    )
