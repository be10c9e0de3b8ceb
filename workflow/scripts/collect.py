from pathlib import Path

from knfst.jobs.collect import collect
from knfst.jobs.log import logged

with logged(snakemake.log[0]):
    collect(Path(snakemake.output.index_file).parent, snakemake.params.task)
