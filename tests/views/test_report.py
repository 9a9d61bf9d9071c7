import shlex
import shutil
import sys
from xml.etree import ElementTree

import pytest

from samples import DRAWING

MARKUP = "<img src=x onerror=alert(1)><b>$&"


@pytest.fixture
def page():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        troubles = []
        page.on("console", lambda message: troubles.append(message.text))
        page.on("pageerror", troubles.append)
        page.on("request", lambda r: r.url.startswith(("file:", "data:")) or troubles.append(r.url))
        yield page
        assert troubles == []


@pytest.fixture
def report(xagu, tmp_path):
    def make(*arguments):
        xagu("run", *arguments, "--journal", tmp_path / "run.jsonl")
        assert xagu("report", tmp_path / "run.jsonl").status == 0
        return tmp_path / "run.html"

    return make


def drawn(page, layer):
    return page.get_attribute(f"#{layer}", "d")


def scrub(page, seconds):
    page.eval_on_selector(
        "#time", f"e => {{ e.value = {seconds}; e.dispatchEvent(new Event('input')) }}"
    )


@pytest.mark.browser
def test_a_physics_run_plays_steps_and_scrubs(page, report):
    path = report("contest", "--sim", "physics", "--robot", "ukmarsbot", "--planner", "flood")
    assert path.stat().st_size < 2_000_000
    page.goto(path.as_uri())
    walls, body = drawn(page, "walls"), drawn(page, "body")
    assert drawn(page, "route").startswith("M5.0,155.0L5.0,145.0")
    assert drawn(page, "beams").count("M") == 4

    scrub(page, 0)
    assert drawn(page, "route") == ""
    assert drawn(page, "walls").count("M") == 33 < walls.count("M")
    assert drawn(page, "body") != body
    assert "14" in page.locator("#texts text").all_text_contents()
    page.click("#step")
    assert drawn(page, "visited").count("M") == 2

    page.click("#play")
    page.wait_for_function("() => document.getElementById('time').value > 5")
    page.click("#play")
    seconds = float(page.input_value("#time"))
    assert drawn(page, "visited").count("M") > 5
    cursors = [c.get_attribute("d") for c in page.locator(".cursor").all()]
    assert [float(d[1:].split(",")[0]) for d in cursors] == pytest.approx([seconds] * 4)


@pytest.mark.browser
def test_a_fault_is_marked_with_its_cause_and_it_fits_a_phone(page, report):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(report("--fault", "stall=left@20").as_uri())
    assert "left wheel stalled" in page.inner_text("#outcome")
    assert drawn(page, "fault")
    assert drawn(page, "stack").count("L") > 3
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    scrub(page, 5)
    assert not drawn(page, "fault")


@pytest.mark.browser
def test_markup_in_a_name_or_a_cell_stays_text(page, report, file):
    command = shlex.join([sys.executable, "-c", "print('setText 1 1 </script>\\nsetColor 1 1 r')"])
    page.goto(report(file(DRAWING, MARKUP), "--algorithm", command).as_uri())
    assert page.inner_text("h1") == MARKUP
    assert page.locator("#texts text").all_text_contents() == ["</script>"]
    assert page.locator("#colours path").count() == 1
    assert page.locator("img, b").count() == 0


@pytest.mark.parametrize("command", [["solve"], ["maze", "show"]])
def test_pictures_are_sound_svg(xagu, file, tmp_path, command):
    assert xagu(*command, file(DRAWING, MARKUP), "--svg", tmp_path / "maze.svg").status == 0
    assert ElementTree.parse(tmp_path / "maze.svg").findtext("{*}title") == MARKUP
