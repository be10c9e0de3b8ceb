from knfst.report.figures import write_figures
from knfst.results import Results
from knfst.jobs.log import logged

with logged(snakemake.log[0]):
    write_figures(Results(snakemake.params.run), snakemake.params.style, snakemake.threads)
