import shutil
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

import knfst
from knfst.report.page.scoring import score_bins

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")


@pytest.mark.parametrize("threshold", [-50, 0.3, 1.6, 1e6])
def test_the_bins_hold_every_score_and_part_at_the_threshold(threshold):
    left_out, scores = np.random.default_rng(0).normal(size=(2, 500)) * [[1], [5]]
    bins = score_bins(np.r_[scores[1:], threshold], left_out, threshold)
    np.testing.assert_allclose(np.sum([each.shares for each in bins], axis=0), 1)
    flagged = np.sum([each.shares for each in bins if each.is_flagged], axis=0)
    expected = [(scores[1:] > threshold).sum() / 500, (left_out > threshold).mean()]
    np.testing.assert_allclose(flagged, expected)


@pytest.mark.slow
@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on the PATH")
def test_the_page_shows_what_to_act_on_and_fits_a_phone(study):
    def marked(table):
        ids = [f"<b>{at}</b>" for at in range(len(table))]
        return table.rename(columns={"width": "<i>w</i>"}).assign(serial=ids, metal="<b>tin</b>")

    knfst.fit(marked(study.parts(90)), "kind", "knn", id="serial").save("m.knfst")
    new = marked(study.parts(60, seed=1))
    new.loc[:19, "weight"] += 60
    new.loc[3, "weight"], new.loc[50, "length"] = 500, np.inf
    new.to_csv("new.csv", index=False)
    flagged = study.score("new.csv", "--report", "page.html", "--clusters")["is_novel"].sum()
    with sync_playwright() as playwright:
        browser, trouble = playwright.chromium.launch(executable_path=CHROMIUM), []
        page = browser.new_page(viewport={"width": 360, "height": 700})
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("request", lambda r: r.url.endswith("page.html") or trouble.append(r.url))
        page.goto(Path("page.html").resolve().as_uri())
        assert page.inner_text(".verdict").startswith(f"Flagged {flagged} of 60 rows")
        assert "'weight'" in page.inner_text("#warnings")
        assert "length is infinite" in page.inner_text("#faulty")
        assert "Cluster 1" in page.inner_text("#clusters")
        assert page.locator("#scores .threshold").count() == 1
        assert page.locator("article").count() == flagged - 1
        first = page.locator("article").first
        assert first.locator("[data-role=own] td").all_inner_texts()[:2] == ["<b>3</b>", "500"]
        assert first.locator("tbody tr").count() == 6
        first.locator("th").first.click()
        assert not page.locator("b, i").count()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        page.pdf()
        assert trouble == []
