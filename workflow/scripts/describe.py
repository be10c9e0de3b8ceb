from knfst.jobs.descriptors import describe
from knfst.jobs.log import logged

with logged(snakemake.log[0]):
    describe(
        snakemake.input.dataset,
        snakemake.params.task,
        str(snakemake.input.weights),
        snakemake.threads,
        snakemake.output.values_file,
    )
