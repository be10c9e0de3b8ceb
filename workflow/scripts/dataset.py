from knfst.jobs.dataset import prepare
from knfst.jobs.log import logged

with logged(snakemake.log[0]):
    output = snakemake.output
    prepare(
        snakemake.params.task["spec"],
        list(snakemake.input),
        output.rows,
        output.card,
        output.thumbnails,
    )
