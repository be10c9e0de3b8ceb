import re
import shutil
import subprocess
from urllib.parse import unquote, urlparse

import pytest
import yaml
from playwright.sync_api import sync_playwright

from knfst.planning.config import load_config
from knfst.report.figures import write_figures
from knfst.report.tables.write import write_tables
from tests.report.runs import TITLES, full_run

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on the PATH")
UNFOLD = "document.querySelectorAll('details:not([name])').forEach(each => each.open = true)"


@pytest.fixture(scope="module")
def folder(make_results):
    results = full_run(make_results)
    write_tables(results)
    write_figures(results, {"formats": ["pdf"], "dpi": 60, "max_detailed": 1})
    return results.folder


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser, folder):
    page, trouble = browser.new_page(viewport={"width": 1400, "height": 800}), []
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("request", lambda r: r.url.endswith("report.html") or trouble.append(r.url))
    page.goto((folder / "report.html").as_uri())
    yield page
    page.close()
    assert trouble == []


def column(page, table, number):
    return page.locator(f"#{table} td:nth-child({number}):visible").all_inner_texts()


def only(page, key, value):
    page.click(f"#filter-{key} summary")
    page.click(f"#filter-{key} button[value='{value}']")
    page.keyboard.press("Escape")


def test_the_page_leads_with_verdict_and_findings_and_keeps_text_as_text(page):
    verdict, findings = page.locator(".verdict").first, page.locator(".verdict + .findings")
    assert f"{TITLES['kpca']} ranks first" in verdict.inner_text()
    assert "<i>serial</i> looks like an id." in findings.inner_text()
    assert findings.bounding_box()["y"] < 400
    assert "<b>x</b> is singular" in page.inner_text("#failures")
    assert not page.locator("b, i").count()
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 100)")
    assert page.locator("#ranks-multi_class .bar").count() == 1
    assert "Distance to the k-th nearest training row" in page.locator(".terms").first.inner_text()

    ascending = ["KNFST", "pca", TITLES["kpca"], "lof"]
    for order in (ascending, ascending[::-1]):
        page.locator("#paper-auc-multi_class").get_by_role("button", name="d1").click()
        shown = column(page, "paper-auc-multi_class", 1)
        assert shown[-1] == "_k-NN" and shown.index("lof") == order.index("lof")


@pytest.mark.slow
def test_filters_act_on_rows_columns_and_figures(page):
    page.evaluate(UNFOLD)
    assert set(column(page, "summary", 5)) == {"default", "selected"}
    page.click("#filter-tuning summary")
    page.check("input[value=oracle]")
    assert set(column(page, "summary", 5)) == {"default", "selected", "oracle"}
    style = "row => getComputedStyle(row).fontStyle"
    for tuning, expected in (("oracle", "italic"), ("default", "normal")):
        assert page.locator(f"#summary [data-tuning={tuning}]").first.evaluate(style) == expected

    only(page, "method", "knn")
    assert (
        set(column(page, "summary", 4)) == {*column(page, "standing-multi_class", 1)} == {"_k-NN"}
    )
    assert page.locator("#headline th:visible").all_inner_texts()[4:] == ["_k-NN"]
    roc = page.locator("[id='roc-d0+raw+multi_class']")
    opacity = "text => Number(getComputedStyle(text.parentElement).opacity)"
    assert roc.get_by_text("_k-NN: ").evaluate(opacity) == 1
    assert roc.get_by_text("KNFST: ").evaluate(opacity) < 0.2
    assert not page.is_visible("[id^=null_space]")

    only(page, "method", "")
    assert page.is_visible("[id^=null_space]") and roc.is_visible()
    only(page, "dataset", "d1")
    assert set(column(page, "summary", 1)) == {"d1"} and not roc.is_visible()
    headings = page.locator("#paper-auc-multi_class th:visible").all_inner_texts()
    assert headings == ["method", "d1", "Mean"]
    only(page, "protocol", "curve")
    assert set(column(page, "summary", 3)) == {"curve-5", "curve-20", "curve-all"}
    assert page.locator("figure:visible").get_attribute("id") == "sweep-d1+raw+curve"
    only(page, "tuning", "default")
    assert not page.locator("figure:visible").count()


@pytest.mark.slow
def test_every_table_and_figure_links_to_files_that_exist(page, folder, tmp_path):
    links = page.evaluate("[...document.links].map(link => link.href)")
    for link in (urlparse(each) for each in links if each.startswith("file:")):
        assert (folder / unquote(link.path)).is_file()
        assert not link.fragment or page.locator(f"[id='{link.fragment}']").count() == 1
    tables, figures = page.locator("table").count(), page.locator("figure").count()
    assert tables == page.locator("a[href$='.csv']").count() > 20
    assert figures == page.locator("figure a[href$='.pdf']").count() > 10

    with page.expect_download() as saved:
        page.click("a[download]")
    saved.value.save_as(tmp_path / "rerun.yaml")
    assert load_config(tmp_path / "rerun.yaml").method_entries["knn"]["title"] == "a: <b>"
    assert yaml.safe_load(page.inner_text("#config")) == yaml.safe_load(
        (tmp_path / "rerun.yaml").read_text()
    )
    assert page.inner_text("#command").endswith("--configfile 'my configs/rerun.yaml'")


@pytest.mark.slow
@pytest.mark.parametrize("width", [1000, 390])
def test_labels_navigation_and_figures_stay_in_reach(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.evaluate(UNFOLD)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    page.locator("#summary").scroll_into_view_if_needed()
    if width == 390:
        page.wait_for_selector("#summary.compact")
        assert "KNFST" in page.locator("#summary td").first.get_attribute("data-more")
    page.locator("#summary").evaluate("table => table.parentElement.scrollLeft = 5000")
    row = page.locator("#summary tbody tr").first
    labels = [each.bounding_box() for each in row.locator(".label:visible").all()]
    last = row.locator("td").last.bounding_box()
    assert labels[0]["x"] >= 0 and labels[-1]["x"] + labels[-1]["width"] <= last["x"] < width

    picture = page.locator("#ranks-multi_class svg")
    picture.click()
    assert page.locator("dialog svg").bounding_box()["width"] > 1.3 * min(
        picture.bounding_box()["width"], 640
    )
    page.click("dialog > button")
    assert not page.is_visible("dialog") and page.evaluate("scrollY") > 2000
    header = page.locator("header").bounding_box()
    assert header["y"] == 0 and header["height"] < 100
    page.click("#filter-method summary")
    menu = page.locator("#filter-method .choices").bounding_box()
    assert 0 <= menu["x"] < menu["x"] + menu["width"] <= width


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext")
def test_printing_on_a4_loses_no_cell_and_no_figure(page, tmp_path):
    cells = page.locator("tr:not([hidden]) > :is(th, td)").all_text_contents()
    names = page.locator("figcaption strong").all_text_contents()
    opened = page.locator("details[open]").count()
    page.pdf(path=tmp_path / "report.pdf", format="A4")
    text = subprocess.check_output(["pdftotext", "-raw", tmp_path / "report.pdf", "-"], text=True)
    printed = re.sub(r"\s", "", text)
    for cell in {*cells, *names}:
        expected = max(cells.count(cell), 1)
        assert printed.count(re.sub(r"\s", "", cell)) >= expected, cell
    assert "Left out by the filters: oracle." in text
    assert page.locator("details[open]").count() == opened and not page.locator(".piece").count()
