"""The whole site as one HTML file, alone in a folder."""

import pytest
from playwright.sync_api import expect

from inferlab.cli.main import main
from tooling.paths import SITE

SINGLE = SITE.with_suffix(".html")


def test_it_computes_with_numpy_and_shows_its_licences(tab, tmp_path):
    path = tmp_path / "Inference Lab (1).html"
    assert main(["export", str(path)]) == 0
    assert path.read_bytes() == SINGLE.read_bytes()
    page, files = tab.page, []
    page.on("request", lambda sent: sent.url.startswith("file:") and files.append(sent.url))
    page.goto(f"{path.as_uri()}#/kitchen/counter?counter.gpu=h200")
    expect(tab.figure("counter").caption).to_contain_text("there is room for 52")
    tab.go("#/about")
    page.get_by_role("button", name="Run the check").click()
    expect(page.locator("#check-result")).to_contain_text("x = 2 and y = 3")
    expect(page.locator("#check-result")).to_contain_text("from the quick start")
    for link in page.locator('a[href^="licences/"]').all():
        link.click()
        licence = (SITE / link.get_attribute("href")).read_text(encoding="utf-8")
        assert page.locator(".licence").text_content() == licence
    assert len(files) == 1


def test_it_holds_every_payload_of_the_folder():
    whole = SINGLE.read_bytes()
    payloads = list((SITE / "python").iterdir())
    assert len(payloads) > 5
    assert [path.name for path in payloads if path.read_bytes() not in whole] == []


def test_a_copy_cut_short_shows_its_lessons_and_says_why_python_is_off(tab, tmp_path):
    path = tmp_path / "half.html"
    path.write_bytes(SINGLE.read_bytes()[:5_000_000])
    tab.page.goto(f"{path.as_uri()}#/kitchen/counter")
    expect(tab.figure("counter").caption).to_contain_text("there is room for 7")
    expect(tab.page.locator(".notice")).to_contain_text("copy the file again")


@pytest.mark.parametrize("name", ["mine.html", "MINE.HTM"])
def test_export_overwrites_no_page_but_its_own(tmp_path, capsys, name):
    path = tmp_path / name
    assert main(["export", str(path)]) == main(["export", str(path)]) == 0
    path.write_text("my own page")
    assert main(["export", str(path)]) == 2
    assert path.read_text() == "my own page"
    assert "would overwrite" in capsys.readouterr().err
