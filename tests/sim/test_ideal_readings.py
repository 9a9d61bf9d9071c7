import pytest

from samples import KIT, UKMARSBOT, each_robot
from xagu.maze.geometry import Cell, Heading, Turn
from xagu.maze.walls import Wall
from xagu.protocol.messages import TICK_US, Hello, Leg, Mode, Probe, Readings
from xagu.session.simulation import Simulation
from xagu_sim.faults import Incident, Mishap
from xagu_trials.wire import Wire, corridor, framed


def probed(wire):
    wire.messages.clear()
    wire.write(framed(Probe()), 0.1)
    return [frame.message for frame in wire.frames if isinstance(frame.message, Readings)]


def test_it_answers_its_own_host_and_senses_only_once_armed():
    wire = Wire(Simulation(KIT), corridor(2))
    assert probed(wire) == []
    wire.write(framed(Hello()))
    assert probed(wire)[0].sensors == (0, 0, 0, 0)
    assert probed(wire.arm())[0].sensors == (59, 59, 309, 0)


def test_a_far_wall_gives_no_echo():
    assert probed(Wire(Simulation(KIT), corridor(20)).arm())[0].sensors == (59, 59, 0, 0)


@each_robot
def test_a_lifted_robot_sees_nothing(robot):
    wire = Wire(Simulation(robot), corridor(1)).arm()
    assert all(probed(wire)[0].sensors[:3])
    wire.board.suffer(Incident(0, Mishap.LIFT))
    assert not any(probed(wire)[0].sensors)


def test_on_the_move_its_encoders_give_each_cell_and_the_speed():
    wire, readings = Wire(Simulation(UKMARSBOT), corridor(8)).arm(), []
    wire.command(Leg(Turn.NONE, 7, 400))
    while wire.state.mode is Mode.MOVING:
        readings += probed(wire)
    cells = [
        abs(r.counts[0]) / UKMARSBOT.counts_per_mm(UKMARSBOT.wheels[0]) / 180 for r in readings
    ]
    assert cells[:6] == pytest.approx([1, 2, 3, 4, 5, 6], abs=0.01)
    cell_s = (readings[3].ticks - readings[2].ticks) * TICK_US / 1e6
    assert 180 / cell_s == pytest.approx(400, rel=0.1)


def test_outside_it_reads_nothing_but_the_maze():
    maze = corridor(1)
    maze.walls.set_physical((Cell(0, 0), Heading.NORTH), Wall.OPEN)
    wire = Wire(Simulation(KIT), maze).arm()
    assert probed(wire)[0].sensors == (59, 59, 0, 0)
    for leg in (Leg(Turn.NONE, 2, 400), Leg(Turn.ABOUT, 0, 400)):
        wire.command(leg)
        wire.finish()
    assert probed(wire)[0].sensors == (0, 0, 559, 0)
