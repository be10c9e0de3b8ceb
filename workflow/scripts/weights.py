from knfst.features.weights import fetch_weights
from knfst.files import write_json
from knfst.jobs.log import logged

with logged(snakemake.log[0]):
    model = snakemake.params.model
    write_json(snakemake.output.record, fetch_weights(model["model"], model["revision"]))
