# Snakemake applies this profile to every run, beside any that --profile names.
rerun-incomplete: true
# The default solver spends longer choosing among hundreds of short jobs than they take to run.
scheduler: greedy
# A rule's `run` block only waits for the job's process, and needs no second Snakemake around it.
force-use-threads: true
# One line of progress. With --verbose, and in .snakemake/log/, every job is listed.
logger: knfst
