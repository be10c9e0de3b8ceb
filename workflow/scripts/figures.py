from knfst.jobs.log import logged
from knfst.report.figures import write_figures
from knfst.results.reading import Results

with logged(snakemake.log[0]):
    write_figures(Results(snakemake.params.run), snakemake.params.style, snakemake.threads)
