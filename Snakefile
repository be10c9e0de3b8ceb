from snakemake.utils import min_version

min_version("9.27")


# A config given with --configfile stands alone: nothing of the default run is merged into it.
if not workflow.overwrite_configfiles:

    configfile: f"{workflow.basedir}/config/config.yaml"


include: "workflow/rules/benchmark.smk"


rule all:
    default_target: True
    input:
        *BENCHMARK,
