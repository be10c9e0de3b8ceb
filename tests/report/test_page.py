import shutil

import pytest
from playwright.sync_api import sync_playwright

from knfst.errors import InputError
from knfst.report.figures import write_figures

SMALL = {"formats": ["png"], "dpi": 50}


@pytest.fixture(scope="module")
def drawn(make_results):
    def auc(dataset, method, split, point):
        broken = method == "knn" and (point == 3 or dataset == "b")
        level = {"kpca": 0.9, "knfst": 0.8, "knn": 0.7}[method]
        return None if broken else level + (split + point) / 200

    results = make_results(datasets=list("abcdef"), auc=auc)
    write_figures(results, {"formats": ["svg", "pdf"], "dpi": 60, "max_detailed": 1})
    return results.folder


def test_every_kind_of_figure_is_written_in_each_format(drawn):
    files = list((drawn / "figures").iterdir())
    kinds = {"auc", "ranks", "oracle", "time", "roc", "scores", "null_space", "hardest", "width"}
    for suffix in (".svg", ".pdf"):
        assert {f.name.split("-")[0] for f in files if f.suffix == suffix} == kinds | {"grids"}


def test_labels_are_plain_text_in_plots(make_results):
    results = make_results(methods=["knfst"])
    (file,) = results.index["fits"][0]["metrics"]
    record = results.folder / file
    record.write_text(record.read_text().replace("<b>x</b>", "_$x^$"))  # no valid mathtext
    write_figures(results, {"formats": ["svg"], "dpi": 50})
    assert "<!-- _$x^$ -->" in next(results.folder.glob("figures/null_space*")).read_text()


@pytest.mark.parametrize("width", [1400, 360])
def test_the_page_works_offline_in_a_browser(drawn, width):
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page, trouble = browser.new_page(viewport={"width": width, "height": 800}), []
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("request", lambda r: r.url.endswith("report.html") or trouble.append(r.url))
        page.goto((drawn / "report.html").as_uri())
        verdict = page.locator(".verdict").first
        assert "kpca ranks first" in verdict.inner_text() and verdict.bounding_box()["y"] < 400
        page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 100)")
        assert page.locator("figure").count() == page.locator("figcaption").count() > 9
        assert (
            "<b>x</b> is singular" in page.inner_text("#failures") and not page.locator("b").count()
        )

        table = page.locator("#standing-multi_class")
        for order in (["knfst", "kpca", "knn"], ["kpca", "knfst", "knn"]):
            table.get_by_role("button", name="auc_mean").click()
            assert table.locator("td:first-child").all_inner_texts() == order
        assert trouble == []


def test_degenerate_runs_give_a_page_that_claims_nothing(degenerate):
    write_figures(degenerate, SMALL | {"max_detailed": 1})
    page = (degenerate.folder / "report.html").read_text()
    assert page.count("<figure") == len(list((degenerate.folder / "figures").iterdir()))
    assert "is significantly better" not in page and ">nan<" not in page


def test_an_unknown_font_is_refused(make_results):
    with pytest.raises(InputError, match="not installed"):
        write_figures(make_results(), {"font": "No Such Sans"})
