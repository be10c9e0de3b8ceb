# Temporary, so that the cache is checked again whenever a dataset must be read again.
rule download:
    output:
        listing=temp(f"{WORK}/downloads/{{dataset}}.json"),
    log:
        f"{LOGS}/download/{{dataset}}.log",
    localrule: True
    threads: 1
    resources:
        **reserve(),
    params:
        function="dataset:download",
        files=lambda wildcards: CONFIG.datasets[wildcards.dataset]["files"],
        mirror=lambda wildcards: CONFIG.settings["mirror"],
        cache=lambda wildcards: CONFIG.settings["cache"],
    run:
        run_job(locals())


rule dataset:
    input:
        listing=downloads_of,
    output:
        rows=f"{OUT}/{layout.ROWS}",
        card=f"{OUT}/{layout.CARD}",
        thumbnails=f"{OUT}/{layout.THUMBNAILS}",
    log:
        f"{LOGS}/dataset/{{dataset}}.log",
    threads: 1
    resources:
        **reserve(
            lambda wildcards, input: needs.reading_needs(
                CONFIG.datasets[wildcards.dataset]["paths"], *input
            )
        ),
    params:
        function="dataset:prepare",
        task=lambda wildcards: PLAN.dataset(wildcards),
    run:
        run_job(locals())


rule splits:
    input:
        dataset=rules.dataset.output.rows,
    output:
        rows=f"{OUT}/{layout.SPLITS}",
        facts=f"{OUT}/{layout.SPLIT_FACTS}",
    log:
        f"{LOGS}/splits/{{dataset}}/{{protocol}}.log",
    localrule: True
    threads: 1
    resources:
        **reserve(lambda wildcards, input: needs.file_needs(input, copies=2)),
    params:
        function="splits:write_splits",
        name=lambda wildcards: wildcards.dataset,
        protocol=lambda wildcards: CONFIG.protocols[wildcards.protocol],
        seed=PLAN.seed,
        made_from=lambda wildcards: PLAN.splits_made_from(wildcards),
    run:
        run_job(locals())


rule audit:
    input:
        dataset=rules.dataset.output.rows,
        splits=rules.splits.output.rows,
        facts=rules.splits.output.facts,
    output:
        findings=f"{OUT}/{layout.FINDINGS}",
    log:
        f"{LOGS}/audit/{{dataset}}/{{protocol}}.log",
    localrule: True
    threads: 1
    resources:
        **reserve(lambda wildcards, input: needs.file_needs(input, copies=2)),
    params:
        function="audit:write_findings",
        protocol=lambda wildcards: CONFIG.protocols[wildcards.protocol],
        made_from=lambda wildcards: PLAN.audit_made_from(wildcards),
    run:
        run_job(locals())


rule import_scores:
    input:
        dataset=rules.dataset.output.rows,
        splits=rules.splits.output.rows,
    output:
        scores=f"{OUT}/{layout.IMPORTED}",
    log:
        f"{LOGS}/import_scores/{{dataset}}/{{protocol}}/{{method}}.log",
    threads: 1
    resources:
        **reserve(
            lambda wildcards, input: needs.file_needs(input, copies=2)
            + needs.reading_needs([PLAN.importing(wildcards)["scores"]["path"]])
        ),
    params:
        function="import_scores:import_scores",
        task=lambda wildcards: PLAN.importing(wildcards),
    run:
        run_job(locals())


# No fit starts until every dataset has been read, divided and audited, and all scores imported.
checkpoint ready:
    input:
        splits=for_each(rules.splits.output.facts, PLAN.splittings),
        findings=for_each(rules.audit.output.findings, PLAN.splittings),
        cards=expand(rules.dataset.output.card, dataset=CONFIG.features),
        imported=for_each(rules.import_scores.output.scores, PLAN.imports),
    output:
        flag=f"{WORK}/ready",
    log:
        f"{LOGS}/ready.log",
    localrule: True
    threads: 1
    resources:
        **reserve(),
    params:
        function="ready:confirm",
        features=lambda wildcards: {name: list(named) for name, named in CONFIG.features.items()},
    run:
        run_job(locals())
        show_audit(input.findings)
