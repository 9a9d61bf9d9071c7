"""A saved replay in Chromium, and the SVG pictures of a maze."""

import math
import re
import shlex
import sys
from ast import literal_eval
from itertools import pairwise
from xml.etree import ElementTree

import pytest

from samples import DRAWING

MARKUP = "<img src=x onerror=alert(1)><b>$&"


@pytest.fixture
def report(xagu, tmp_path):
    def make(*arguments):
        xagu("run", *arguments, "--journal", tmp_path / "run.jsonl")
        assert xagu("report", tmp_path / "run.jsonl").status == 0
        return tmp_path / "run.html"

    return make


def drawn(page, layer):
    return page.get_attribute(f".grid .{layer}", "d")


def scrub(page, seconds):
    page.get_by_label("Time").evaluate(
        f"e => {{ e.value = {seconds}; e.dispatchEvent(new Event('input')) }}"
    )


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


@pytest.mark.browser
@pytest.mark.slow
def test_a_physics_run_plays_steps_and_scrubs(page, report):
    path = report("contest", "--sim", "physics", "--robot", "ukmarsbot", "--planner", "flood")
    assert path.stat().st_size < 2_000_000
    page.goto(path.as_uri())
    walls, body = drawn(page, "walls"), drawn(page, "body")
    assert drawn(page, "route").startswith("M5.0,155.0L5.0,145.0")
    assert drawn(page, "beams").count("M") == 4

    scrub(page, 0)
    assert drawn(page, "route") == ""
    assert drawn(page, "walls").count("M") == 4 * 16 < walls.count("M")
    assert drawn(page, "body") != body
    assert "14" in page.locator(".texts text").all_text_contents()
    press(page, "Step")
    assert drawn(page, "visited").count("M") == 2

    press(page, "Play")
    page.wait_for_function("() => document.querySelector('[type=range]').value > 5")
    press(page, "Pause")
    seconds = float(page.get_by_label("Time").input_value())
    assert drawn(page, "visited").count("M") > 5
    cursors = [c.get_attribute("d") for c in page.locator(".cursor").all()]
    assert [float(d[1:].split(",")[0]) for d in cursors] == pytest.approx([seconds] * 8)

    page.get_by_role("button", name=re.compile(r"racing, \d+\.\d\d s")).click()
    assert page.inner_text(".moment").endswith("racing, at (0,0)")
    assert (bool(drawn(page, "planned")), drawn(page, "route")) == (True, "")
    cells = []
    for _ in range(20):  # a racing line's cells are heard of several at a time
        page.keyboard.press("ArrowRight")
        cells.append(literal_eval(page.inner_text(".moment").split()[-1]))
    assert {math.dist(*pair) for pair in pairwise(cells)} == {1}
    page.get_by_label("Go to the cell").press_sequentially("0,3")
    page.keyboard.press("Enter")
    assert page.inner_text(".moment").endswith("at (0,3)")


@pytest.mark.browser
@pytest.mark.slow
def test_a_replay_fills_a_projector_and_zooms_on_a_phone(page, report):
    page.set_viewport_size({"width": 1920, "height": 1080})
    page.goto(report("--size", "32x32", "--planner", "flood").as_uri())
    assert page.locator(".run").bounding_box()["width"] > 1850
    page.set_viewport_size({"width": 360, "height": 700})
    for _ in range(3):
        press(page, "Zoom in")
    assert page.locator(".texts text").first.bounding_box()["height"] > 11
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.browser
@pytest.mark.slow
def test_a_fault_is_marked_with_its_cause_and_the_replay_fits_a_phone(page, report):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(report("--fault", "stall=left@20").as_uri())
    assert "left wheel stalled" in page.inner_text(".outcome")
    assert drawn(page, "fault")
    assert drawn(page, "stack").count("L") > 3
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    scrub(page, 5)
    assert not drawn(page, "fault")


@pytest.mark.browser
@pytest.mark.slow
def test_markup_in_a_name_or_a_cell_stays_text(page, report, file):
    command = shlex.join([sys.executable, "-c", "print('setText 1 1 </script>\\nsetColor 1 1 r')"])
    page.goto(report(file(DRAWING, MARKUP), "--algorithm", command).as_uri())
    assert page.inner_text("h2") == MARKUP
    assert page.locator(".texts text").all_text_contents() == ["</script>"]
    assert page.locator(".colours path").count() == 1
    assert page.locator("img, b").count() == 0
    assert re.match("Gave up.*The algorithm ended", page.inner_text(".outcome"))


@pytest.mark.parametrize("command", [["solve"], ["maze", "show"]])
def test_pictures_are_well_formed_svg(xagu, file, tmp_path, command):
    assert xagu(*command, file(DRAWING, MARKUP), "--svg", tmp_path / "maze.svg").status == 0
    assert ElementTree.parse(tmp_path / "maze.svg").findtext("{*}title") == MARKUP
