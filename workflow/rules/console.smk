# What the workflow itself says on the console.
from knfst.files import read_json
from knfst.findings import finding_lines, split_findings, unsilenced

ERRORS_SHOWN = 3


def show_audit(files):
    """Before any fit, while stopping the run loses nothing."""
    findings = split_findings([read_json(file) for file in files])
    for paragraph in finding_lines(unsilenced(findings, CONFIG.settings["silence"])):
        logger.warning(paragraph)


def show_outcome():
    summary = Path(OUT, "tables", "console.txt")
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
