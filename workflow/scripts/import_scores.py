from knfst.jobs.import_scores import import_scores
from knfst.jobs.log import logged

with logged(snakemake.log[0]):
    import_scores(
        snakemake.input.dataset,
        snakemake.input.splits,
        snakemake.params.task,
        snakemake.output.scores,
    )
