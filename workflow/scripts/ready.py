from knfst.jobs.log import logged
from knfst.jobs.ready import confirm

with logged(snakemake.log[0]):
    confirm(list(snakemake.input.cards), snakemake.params.features, snakemake.output.flag)
