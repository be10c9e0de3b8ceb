# How a job's script is run.
import shutil
from types import SimpleNamespace

from knfst.files import write_text
from knfst.jobs.runner import Runner
from knfst.planning.digest import digest_of, files_digest
from knfst.planning.records import Record

RUNNER = Runner()
ERRORS = Path(LOGS, "errors")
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
