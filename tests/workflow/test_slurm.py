import os

import pytest


@pytest.mark.slow
@pytest.mark.skipif(
    not os.environ.get("KNFST_TEST_SLURM"),
    reason="submits jobs: start .ci/local-slurm.sh and set KNFST_TEST_SLURM=1",
)
def test_slurm_gives_the_tables_of_a_local_run(finished, new_project):
    project = new_project(splits_per_job=2, folder="on_slurm")
    quick = [
        "--slurm-init-seconds-before-status-checks",
        "2",
        "--seconds-between-status-checks",
        "2",
    ]
    output = project.tabulate("--profile", "profiles/slurm", *quick)
    assert output.count("has been submitted with SLURM jobid") >= 8
    project.assert_same_tables(finished)
