# Snakemake applies this profile to every run, beside any that --profile names.
rerun-incomplete: true
# The default solver spends longer choosing among hundreds of short jobs than they take to run.
scheduler: greedy
