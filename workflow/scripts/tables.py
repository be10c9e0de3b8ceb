from knfst.jobs.log import logged
from knfst.report.tables.write import write_tables
from knfst.results.reading import Results

with logged(snakemake.log[0]):
    write_tables(Results(snakemake.params.run))
