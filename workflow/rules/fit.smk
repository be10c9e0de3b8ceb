rule fit:
    input:
        unpack(fit_features),
        dataset=rules.dataset.output.rows,
        card=rules.dataset.output.card,
        splits=rules.splits.output.rows,
        facts=rules.splits.output.facts,
        ready=ready_flag,
    output:
        metrics=f"{OUT}/{layout.METRICS}",
        scores=f"{OUT}/{layout.SCORES}",
    log:
        f"{LOGS}/fit/{{dataset}}/{{features}}/{{protocol}}/{{method}}/{{batch}}.log",
    threads: lambda wildcards: CONFIG.method_entries[wildcards.method].get("threads", 1)
    resources:
        **reserve(
            lambda wildcards, input: PLAN.batches.needs(wildcards)
            + needs.file_needs([input.dataset], copies=2)
        ),
    params:
        function="fit:fit",
        task=lambda wildcards: PLAN.fitting(wildcards),
    run:
        run_job(locals(), batch=(int(wildcards.batch), PLAN.batches.of_fits(wildcards)))


rule experiment:
    input:
        dataset=experiment_dataset,
    output:
        arrays=f"{OUT}/{layout.EXPERIMENT}",
    log:
        f"{LOGS}/experiment/{{experiment}}.log",
    threads: 1
    resources:
        **reserve(
            lambda wildcards, input: needs.file_needs(input, copies=100, seconds_per_megabyte=60)
        ),
    params:
        function="experiment:run_experiment",
        task=lambda wildcards: PLAN.experiment(wildcards),
    run:
        run_job(locals())
