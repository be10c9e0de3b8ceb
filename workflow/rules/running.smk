# How a job is run, when it is run again, and what the console says at the end.
import shutil
from types import SimpleNamespace

from snakemake.settings.enums import RerunTrigger

from knfst.files import read_json, write_text
from knfst.findings import finding_lines, split_findings, unsilenced
from knfst.jobs.runner import Runner
from knfst.planning.digest import digest_of, files_digest
from knfst.planning.records import Record

RUNNER = Runner()
ERRORS = Path(LOGS, "errors")
ERRORS_SHOWN = 3
SCRIPT_OF_RULE = {"write_tables": "tables", "draw_figures": "figures"}  # others have their own name


def script_of(rule):
    return CHECKOUT / "workflow" / "scripts" / f"{SCRIPT_OF_RULE.get(rule, rule)}.py"


def record_of(rule, wildcards, params):
    """A job's record, and the digest that it holds while the job's outputs are current."""
    script = script_of(rule)
    return Record(OUT, script.stem, dict(wildcards)), digest_of(files_digest(script), params)


def run_script(job, **late):
    """Like `script:`, for a `run` block's `locals()`. `late` adds to the task what the splits say."""
    names = ("input", "output", "params", "wildcards", "threads", "log")
    snakemake = SimpleNamespace(**{name: job[name] for name in names})
    params = dict(job["params"].items())
    record, digest = record_of(job["rule"], job["wildcards"], params)
    snakemake.params = SimpleNamespace(**params | ({"task": params["task"] | late} if late else {}))
    failure = ERRORS / f"{digest_of(record.job)}.txt"
    failure.unlink(missing_ok=True)
    record.erase()
    if error := RUNNER.run(script_of(job["rule"]), snakemake):
        write_text(failure, error)  # a file, since the job may be on another machine
        raise WorkflowError(error)
    record.write(digest, job["output"])


def outdated_outputs(rule, wildcards):
    """All of a job's outputs if its record is not that of its present task, and otherwise none."""
    if not workflow.is_main_process or RerunTrigger.PARAMS not in workflow.rerun_triggers:
        return []
    params = {k: v(wildcards) if callable(v) else v for k, v in rule.params.items()}
    record, digest = record_of(rule.name, wildcards, params)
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
    return flag if outdated_outputs(workflow.get_rule("fit"), wildcards) else ancient(flag)


def watch_records():
    for each in workflow.rules:
        if each.is_run and each.output:
            force_outdated_jobs(each)


def start():
    with user_errors():
        layout.require_writable(Path(OUT))
    shutil.rmtree(ERRORS, ignore_errors=True)
    if workflow.local_exec and not workflow.execution_settings.use_threads:
        logger.warning(
            "Jobs start much faster with the line `force-use-threads: true` in "
            "profiles/default/config.yaml, and `logger: knfst` there keeps the console short."
        )
    drop_stock_rate_limit()
    RUNNER.warm_up()


def drop_stock_rate_limit():
    """Under a limit, Snakemake 9.27's scheduler wakes once a second for every job that has ended.

    No option turns off its stock limit of 100 jobs a second, which these jobs never reach.
    """
    limit = workflow.scheduling_settings.max_jobs_per_timespan
    if limit and (limit.max_jobs, limit.timespan) == (100, 1):
        workflow.scheduler.job_rate_limiter = None


def show_audit(files):
    """Before any fit, while stopping the run loses nothing."""
    findings = split_findings([read_json(file) for file in files])
    for paragraph in finding_lines(unsilenced(findings, CONFIG.settings["silence"])):
        logger.warning(paragraph)


def show_outcome():
    summary = Path(OUT, "tables", "summary.txt")
    if summary.exists():
        places = f"Report:  {OUT}/report.html\nTables:  {OUT}/tables/\nFigures: {OUT}/figures/"
        text = f"\n{summary.read_text(encoding='utf-8')}\n{places}\nLogs:    {LOGS}/"
        logger.info(text, extra={"is_outcome": True})


def exit_with_errors():
    """The jobs' own errors come last, below all that Snakemake says of a failure."""
    errors = sorted({file.read_text(encoding="utf-8") for file in ERRORS.glob("*.txt")})
    if len(errors) > ERRORS_SHOWN:
        logger.error(f"{len(errors) - ERRORS_SHOWN} more errors are in {ERRORS}/.")
    if errors:
        sys.exit("\n" + "\n\n".join(errors[:ERRORS_SHOWN]))
