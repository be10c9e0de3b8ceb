from knfst.report.tables import write_tables
from knfst.results import Results
from knfst.jobs.log import logged

with logged(snakemake.log[0]):
    write_tables(Results(snakemake.params.run))
