"""From a config to the jobs of a run. Snakemake loads this, so it imports little."""
