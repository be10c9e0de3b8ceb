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
        files=lambda wildcards: CONFIG.datasets[wildcards.dataset]["files"],
        mirror=lambda wildcards: CONFIG.settings["mirror"],
        cache=lambda wildcards: CONFIG.settings["cache"],
    run:
        run_script(locals())


rule dataset:
    input:
        downloads=downloads_of,
    output:
        rows=f"{WORK}/datasets/{{dataset}}.npz",
        card=f"{OUT}/{layout.CARD}",
        thumbnails=f"{OUT}/{layout.THUMBNAILS}",
    log:
        f"{LOGS}/dataset/{{dataset}}.log",
    threads: 1
    resources:
        **reserve(
            lambda wildcards, input: needs.reading_needs(
                CONFIG.datasets[wildcards.dataset]["paths"], list(input)
            )
        ),
    params:
        task=lambda wildcards: PLAN.dataset(wildcards),
    run:
        run_script(locals())


rule splits:
    input:
        dataset=rules.dataset.output.rows,
    output:
        rows=f"{WORK}/splits/{{dataset}}/{{protocol}}.npz",
        facts=f"{OUT}/{layout.SPLIT_FACTS}",
    log:
        f"{LOGS}/splits/{{dataset}}/{{protocol}}.log",
    localrule: True
    threads: 1
    resources:
        **reserve(lambda wildcards, input: needs.file_needs(input, copies=2)),
    params:
        protocol=lambda wildcards: CONFIG.protocols[wildcards.protocol],
        seed=PLAN.seed,
        made_from=lambda wildcards: PLAN.splits_made_from(wildcards),
    run:
        run_script(locals())


rule import_scores:
    input:
        dataset=rules.dataset.output.rows,
        splits=rules.splits.output.rows,
    output:
        scores=f"{WORK}/imported/{{dataset}}/{{protocol}}/{{method}}.npz",
    log:
        f"{LOGS}/import_scores/{{dataset}}/{{protocol}}/{{method}}.log",
    threads: 1
    resources:
        **reserve(
            lambda wildcards, input: needs.file_needs(input, copies=2)
            + needs.reading_needs([PLAN.importing(wildcards)["scores"]["path"]], [])
        ),
    params:
        task=lambda wildcards: PLAN.importing(wildcards),
    run:
        run_script(locals())


# No fit starts until every dataset has been read and divided, and all scores imported.
checkpoint ready:
    input:
        splits=for_each(rules.splits.output.facts, PLAN.splittings),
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
        features=lambda wildcards: {name: list(named) for name, named in CONFIG.features.items()},
    run:
        run_script(locals())
        show_audit(input.splits)
