rule weights:
    output:
        weights=f"{OUT}/{layout.WEIGHTS}",
    log:
        f"{LOGS}/weights/{{descriptor}}.log",
    localrule: True
    threads: 1
    resources:
        **reserve(),
    params:
        function="descriptors:fetch",
        task=lambda wildcards: PLAN.weights(wildcards),
    run:
        run_job(locals())


rule describe:
    input:
        dataset=rules.dataset.output.rows,
        card=rules.dataset.output.card,
        weights=weights_of,
    output:
        descriptors=f"{OUT}/{layout.DESCRIPTORS}",
    log:
        f"{LOGS}/describe/{{dataset}}/{{descriptor}}.log",
    threads: 8
    resources:
        **reserve(lambda wildcards, input: needs.describing_needs(input.card, bool(input.weights))),
        gpu=lambda wildcards: max(
            int(feature["gpu"])
            for name, feature in CONFIG.features[wildcards.dataset].items()
            if PLAN.descriptor_name(dict(wildcards, features=name)) == wildcards.descriptor
        ),
    params:
        function="descriptors:describe",
        task=lambda wildcards: PLAN.descriptor(wildcards),
    run:
        run_job(locals(), cache=CONFIG.settings["cache"])


rule learn_features:
    input:
        dataset=rules.dataset.output.rows,
        splits=rules.splits.output.rows,
        facts=rules.splits.output.facts,
        descriptors=descriptors_of,
    output:
        matrices=f"{OUT}/{layout.MATRICES}",
    log:
        f"{LOGS}/learn_features/{{dataset}}/{{features}}/{{protocol}}/{{batch}}.log",
    threads: 1
    resources:
        **reserve(
            lambda wildcards, input: needs.learning_needs(
                input.facts, PLAN.batches.of_features(wildcards)
            )
        ),
    params:
        function="features:store_features",
        task=lambda wildcards: PLAN.learning(wildcards),
    run:
        run_job(locals(), batch=(int(wildcards.batch), PLAN.batches.of_features(wildcards)))
