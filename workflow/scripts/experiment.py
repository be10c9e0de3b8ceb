from knfst.jobs.experiment import run_experiment
from knfst.jobs.log import logged

with logged(snakemake.log[0]):
    run_experiment(str(snakemake.input.dataset), snakemake.params.task, snakemake.output.arrays)
