"""A robot on a port, and a page that stops it, lags, or goes away."""

import re

import pytest

from xagu.protocol.messages import Leg, Stop

pytestmark = [pytest.mark.browser, pytest.mark.posix]


@pytest.fixture
def driving(user, site):
    user.open("Run")
    user.set(where=f"port {site.robot.name}", maze=":by hand", width=4, height=3)
    user.press("Start")
    user.sees("The robot is kit, in a 4x3 maze")
    assert site.robot.times_of(Leg) == []
    user.press("Go")
    site.robot.wait_for(Leg, 2)
    return site.robot


@pytest.mark.parametrize("way", ["button", "Space"])
def test_stop(user, driving, way):
    if way == "Space":
        user.find("[name=seed]").press("Space")
    else:
        user.press("STOP")
    driving.wait_for(Stop)
    user.sees(re.compile("^Stopped after"))
    assert not driving.board.motors_on
    assert not user.drawn("fault")


@pytest.mark.parametrize("way", ["is closed", "goes elsewhere", "loses its server"])
def test_the_robot_stops_if_the_page(user, site, driving, way):
    if way == "is closed":
        user.page.close()
    elif way == "goes elsewhere":
        user.page.goto("about:blank")
    else:
        site.server.kill()
    driving.wait_for(Stop)
    assert len(driving.times_of(Leg)) < 12


def test_a_frozen_tab_never_holds_up_the_link(user, site, driving):
    debugger = user.page.context.new_cdp_session(user.page)
    debugger.send("Debugger.enable")
    debugger.send("Debugger.pause")  # no script runs, so nothing is read
    before = len(driving.times_of(Leg))
    driving.wait_for(Leg, before + 3)
    assert driving.times_of(Stop) == []
    debugger.send("Debugger.disable")

    other = user.page.context.new_page()
    other.goto(site.address)
    other.wait_for_function("() => document.querySelector('[name=planner] option')")
    other.get_by_role("button", name="Start").click()
    other.get_by_text("Xagu is busy").wait_for()
    other.get_by_role("button", name="STOP").click()
    user.sees(re.compile("^Stopped after"))
    assert user.drawn("visited").count("M") >= 3
