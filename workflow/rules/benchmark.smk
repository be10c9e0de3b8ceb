include: "common.smk"
include: "running.smk"
include: "reruns.smk"
include: "console.smk"
include: "data.smk"
include: "features.smk"
include: "fit.smk"
include: "report.smk"


report: "../report/workflow.rst"


# The inputs of the Snakefile's rule `all`: Snakemake ignores a default target in an included file.
BENCHMARK = [*rules.write_tables.output, *rules.draw_figures.output]


# These two read the results folder and have no inputs, so no fitting rule is in their reach.
use rule write_tables as tables with:
    input:
        [],
    output:
        [],
    log:
        f"{LOGS}/target_tables.log",
    localrule: True


use rule draw_figures as figures with:
    input:
        [],
    output:
        [],
    log:
        f"{LOGS}/target_figures.log",
    localrule: True


watch_records()


onstart:
    start()


onsuccess:
    show_outcome()


onerror:
    exit_with_errors()
