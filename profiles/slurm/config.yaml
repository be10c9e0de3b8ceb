# snakemake --profile profiles/slurm. Rules work out their own memory and runtime.
executor: slurm
jobs: 100
local-cores: 2
# Each retry doubles the job's memory and runtime.
retries: 2
keep-going: true
latency-wait: 60
# squeue answers on every cluster. With accounting, sacct also remembers jobs that ended long ago.
slurm-status-command: squeue
# default-resources:
#   slurm_account: my_account
#   slurm_partition: my_partition
