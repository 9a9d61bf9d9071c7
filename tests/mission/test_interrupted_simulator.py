"""Ctrl-C may come at any line, also inside the simulator that runs in Xagu's own process."""

from xagu_sim.ideal.walker import Walker


def test_ctrl_c_inside_the_ideal_boards_motion_ends_the_run(xagu, monkeypatch):
    def interrupted(walker):
        raise KeyboardInterrupt

    monkeypatch.setattr(Walker, "look", interrupted)
    assert xagu("run", "tabletop").status == 130
