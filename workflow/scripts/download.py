from knfst.data.download import fetch
from knfst.files import write_json
from knfst.jobs.log import logged

with logged(snakemake.log[0]):
    paths = fetch(snakemake.params.files, snakemake.params.mirror, snakemake.params.cache)
    write_json(snakemake.output.listing, [str(path) for path in paths])
