# Rerunning a job whose record in the results folder is not that of its present task.
from functools import cache

from snakemake.settings.enums import RerunTrigger


@cache
def require_resources():
    """Any target but a redrawing needs the data files, and the optional packages."""
    with user_errors():
        CONFIG.require_resources()


def outdated_outputs(rule, wildcards):
    """All of a job's outputs if its record is not that of its present task, and otherwise none."""
    if not workflow.is_main_process:
        return []
    require_resources()
    if RerunTrigger.PARAMS not in workflow.rerun_triggers:
        return []
    params = {k: v(wildcards) if callable(v) else v for k, v in rule.params.items()}
    record, digest = record_of(wildcards, params)
    outputs = [str(pattern.apply_wildcards(dict(wildcards))) for pattern in rule.output]
    return outputs if record.is_outdated(digest, outputs) else []


def force_outdated_jobs(watched):
    """Like `--forcerun`, but only for the jobs that the targets need. The new input is no file."""

    def force(wildcards):
        workflow.dag.forcefiles.update(outdated_outputs(watched, wildcards))
        return []

    watched.set_input(force)


def ready_flag(wildcards):
    """Ancient, so that one dataset's change does not refit the others.

    Snakemake overlooks a forced job behind an ancient file that is made again, so there it is not.
    """
    flag = str(rules.ready.output.flag)  # plain text, since `ancient` marks a file in place
    return flag if outdated_outputs(rules.fit.rule, wildcards) else ancient(flag)


def watch_records():
    """Of our own rules. Those that a user adds are left to Snakemake."""
    for each in workflow.rules:
        if each.output and each.snakefile.startswith(RULES) and "function" in each.params.keys():
            force_outdated_jobs(each)
