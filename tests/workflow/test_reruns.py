import os

import pytest

REPORT = {"collect", "write_tables", "draw_figures"}
DATASETS = ("wine", "line_3.v2")


def fits_of(*methods, datasets=DATASETS):
    return {(dataset, method) for dataset in datasets for method in methods}


def test_a_second_run_has_nothing_to_do(project):
    assert "Nothing to be done" in project.run()


def test_adding_a_method_fits_only_that_method(project):
    project.configure(methods=[*project.config["methods"], "knn"])
    assert project.pending() == (REPORT | {"fit"}, fits_of("knn"))


def test_editing_a_grid_refits_only_its_method(project):
    project.configure(methods=["knfst", {"name": "kpca", "grid": {"n_components": [2, 9]}}])
    assert project.pending() == (REPORT | {"fit"}, fits_of("kpca"))


def test_removing_a_method_removes_it_from_the_tables_without_a_fit(project):
    project.configure(methods=["knfst"])
    before = project.fitted()
    project.tabulate()
    assert project.fitted() == before != {}
    assert set(project.table("metrics").method) == set(project.table("summary").method) == {"knfst"}


def test_adding_a_dataset_fits_only_that_dataset(project):
    protocols = [*project.config["protocols"]]
    protocols[0] = protocols[0] | {"datasets": ["wine", "digits"]}
    project.configure(datasets=[*project.config["datasets"], "digits"], protocols=protocols)
    assert project.pending()[1] == fits_of("knfst", "kpca", datasets=["digits"])


def test_a_data_file_replaced_by_an_older_one_reruns_its_dataset(project):
    file = project.folder / "my parts.csv"
    file.write_text("".join(file.read_text().splitlines(keepends=True)[:-1]))
    os.utime(file, (1e9, 1e9))
    assert project.pending()[1] == fits_of("knfst", "kpca", datasets=["line_3.v2"])


def test_another_seed_refits_everything(project):
    project.configure(seed=1)
    assert project.pending()[1] == fits_of("knfst", "kpca")


@pytest.mark.parametrize(
    ("file", "methods"),
    [
        ("knfst/methods/null_space/exact.py", ["knfst"]),
        ("knfst/methods/kernel_pca/basis.py", ["kpca"]),
        ("knfst/methods/kernels/named.py", ["knfst", "kpca"]),
    ],
)
def test_editing_the_algebra_refits_the_methods_that_use_it(project, file, methods):
    project.edit(file)
    assert project.pending() == (REPORT | {"fit"}, fits_of(*methods))


def test_editing_a_figure_only_redraws(project):
    project.edit("knfst/report/figures.py")
    assert project.pending() == ({"draw_figures"}, set())


def test_settings_that_change_no_number_fit_nothing(project):
    project.configure(figures={"width": 5}, mirror="elsewhere", time_limit=5)
    assert project.pending() == (REPORT, set())
