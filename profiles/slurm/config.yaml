# snakemake --profile profiles/slurm. Rules work out their own memory and runtime.
__use_yte__: true
__definitions__:
  - from subprocess import getstatusoutput

executor: slurm
jobs: 100
local-cores: 2
# Each retry doubles the job's memory and runtime, up to the config's `max_runtime`.
retries: 2
keep-going: true
latency-wait: 60
# sacct needs accounting. Without it there is only squeue, which soon forgets a job that has ended.
slurm-status-command: '?"squeue" if getstatusoutput("sacct --noheader")[0] else "sacct"'
# default-resources:
#   slurm_account: my_account
#   slurm_partition: my_partition
