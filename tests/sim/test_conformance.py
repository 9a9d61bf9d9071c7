"""What every board must do."""

import pytest

from samples import ELBOW, SIMS, UKMARSBOT, cardboard, maze_of
from xagu.maze.geometry import Cell, Heading, Turn
from xagu.maze.walls import Wall
from xagu.protocol import firmata
from xagu.protocol import messages as m
from xagu.protocol.messages import Fault, Leg, Mode
from xagu_sim.ideal.queries import ANSWERS
from xagu_trials.wire import CONNECTION, Wire, corridor, framed

AHEAD = Leg(Turn.NONE, 1, 400)
LOOK = Leg(Turn.NONE, 0, 400)

pytestmark = pytest.mark.parametrize("sim", SIMS)


@pytest.fixture
def wire(sim):
    return Wire(cardboard(UKMARSBOT, sim=sim, latency_ms=0), corridor(8))


def test_it_sends_no_banner_and_answers_the_standard_queries(wire):
    assert wire.port.read(0.2) == b""
    for query, answer in ANSWERS.items():
        wire.write(query)
        assert wire.messages.pop() == answer
    assert wire.messages == []


def test_it_boots_disarmed_with_no_connection(wire):
    wire.write(framed(AHEAD, 1))
    assert (wire.last.connection, wire.last.number, wire.state.mode) == (0, 0, Mode.DISARMED)
    assert not wire.board.motors_on


def test_it_does_not_move_before_it_is_armed(wire):
    wire.write(framed(m.Hello()))
    wire.command(AHEAD)
    assert wire.state.fault is Fault.NOT_ARMED
    assert not wire.board.motors_on


def test_it_does_not_arm_on_a_wrong_checksum(wire):
    wire.write(framed(m.Hello()))
    wire.command(m.Arm(1))
    assert (wire.state.mode, wire.state.fault) == (Mode.DISARMED, Fault.BAD_PROFILE)


def test_it_takes_only_the_next_number_of_its_own_connection(wire):
    number = wire.arm().number
    wire.write(framed(AHEAD, number + 2))
    wire.write(framed(AHEAD, number + 1, CONNECTION + 1))
    assert (wire.last.number, wire.state.mode) == (number, Mode.RESTING)


def test_a_repeat_is_answered_but_not_run(wire):
    number = wire.arm().command(AHEAD)
    wire.write(framed(AHEAD, number))
    wire.finish()
    answers = len(wire.frames)
    wire.write(framed(AHEAD, number))
    assert len(wire.frames) == answers + 1
    assert (wire.finish().finished, wire.board.true_cell) == (number, (0, 1))


def test_numbers_wrap(wire):
    wire.arm()
    for _ in range(256):
        wire.number = (wire.number + 1) % 256
        wire.write(framed(m.Resume(), wire.number), 0.004)
    number = wire.command(AHEAD)
    assert wire.finish().finished == number


def test_a_full_queue_takes_nothing_more(wire):
    numbers = [wire.arm().command(Leg(Turn.ABOUT, 0, 400))]
    numbers += [wire.command(AHEAD) for _ in range(m.STEP_QUEUE)]
    assert wire.last.number == numbers[-2]


@pytest.mark.parametrize(
    "command",
    [m.Limits(900, 200, 0), m.Power((0, 0), 1), m.Nudge(0, 0, 50), m.Look(0), m.Save(0, 0)],
    ids=lambda command: type(command).__name__,
)
def test_a_command_that_needs_rest_is_not_taken_in_mid_move(wire, command):
    leg, number = wire.arm().command(AHEAD), wire.command(command)
    assert (wire.state.mode, wire.last.number) == (Mode.MOVING, leg)
    wire.finish()
    wire.write(framed(command, number))
    assert wire.last.number == number


def test_walls_are_tagged_by_leg_and_cell(sim):
    wire = Wire(cardboard(UKMARSBOT, sim=sim), maze_of(ELBOW)).arm()
    for leg, walls in [
        (LOOK, (Wall.CLOSED, Wall.OPEN, Wall.CLOSED)),
        (AHEAD, (Wall.CLOSED, Wall.CLOSED, Wall.OPEN)),
        (Leg(Turn.RIGHT, 1, 400), (Wall.CLOSED,) * 3),
    ]:
        number, state = wire.command(leg), wire.finish()
        assert (state.finished, state.leg, state.cell) == (number, number, leg.cells)
        assert tuple(m.unpack_walls(state.walls).values()) == walls
    assert wire.board.true_cell == (1, 1)


@pytest.mark.parametrize(
    ("leg", "cell"), [(Leg(Turn.NONE, 9, 1000), 7), (Leg(Turn.LEFT, 1, 400), 0)]
)
def test_it_never_drives_into_a_wall_that_it_sees(wire, leg, cell):
    wire.arm().command(LOOK)
    number, _ = wire.command(leg), wire.command(Leg(Turn.ABOUT, 1, 400))
    state = wire.finish()
    assert (state.mode, state.leg, state.cell) == (Mode.BLOCKED, number, cell)
    wire.command(Leg(Turn.ABOUT, 1, 400))
    wire.beat(0.3)
    assert (wire.board.true_cell, wire.board.contacts, wire.board.motors_on) == (
        (0, cell),
        0,
        False,
    )
    wire.command(m.Resume())
    assert wire.state.mode is Mode.RESTING


def test_a_stop_bypasses_numbering_and_latches(wire):
    wire.arm().command(Leg(Turn.NONE, 7, 1000))
    wire.beat(0.6)
    assert wire.board.motors_on
    wire.port.write(framed(m.Stop(), 77, 5))
    assert wire.seconds_until_motors_stay_off(0.3) < 0.1
    wire.command(AHEAD)
    wire.command(m.Arm(1))
    assert (wire.state.fault, wire.board.motors_on) == (Fault.STOPPED, False)
    assert wire.arm().state.fault is Fault.NONE


def test_a_firmata_reset_pauses_a_run_and_disarms_a_stopped_board(wire):
    wire.arm().command(Leg(Turn.NONE, 7, 1000))
    wire.beat(0.6)
    wire.port.write(bytes([firmata.SYSTEM_RESET]))
    assert 0 <= wire.seconds_until_motors_stay_off() < 0.35
    assert (wire.finish().fault, wire.board.true_cell, wire.board.contacts) == (0, (0, 7), 0)
    wire.write(framed(m.Stop()))
    wire.write(bytes([firmata.SYSTEM_RESET]))
    wire.beat(0.1)
    assert (wire.state.mode, wire.state.fault) == (Mode.DISARMED, Fault.STOPPED)


def test_a_motion_that_was_left_for_too_long_is_never_taken_up(wire):
    wire.arm().command(Leg(Turn.NONE, 7, 400))
    wire.listen(m.PATIENCE_MS / 1000 + 0.1)
    cell = wire.board.true_cell
    wire.beat(1)
    assert (wire.state.fault, wire.board.true_cell) == (Fault.ABANDONED, cell)


def test_hello_is_answered_with_the_build(wire):
    wire.write(framed(m.Hello()))
    assert wire.frames[-1].message.baud == 115200


def test_a_silent_host_stops_the_robot_until_it_is_back(wire):
    wire.arm().command(Leg(Turn.NONE, 7, 1000))
    wire.beat(0.5)
    wire.port.write(framed(m.Heartbeat()))
    assert 0.3 < wire.seconds_until_motors_stay_off() < 1
    assert wire.board.true_cell.y < 7
    assert (wire.finish().cell, wire.board.true_cell, wire.board.contacts) == (7, (0, 7), 0)


def test_after_a_reset_it_never_moves_by_itself(wire):
    number = wire.arm().command(Leg(Turn.NONE, 7, 1000))
    wire.beat(0.5)
    wire.board.reset()
    wire.listen(0.05)
    wire.write(framed(AHEAD, number + 1))
    wire.write(framed(AHEAD, 1))
    assert wire.seconds_until_motors_stay_off(0.5) == 0
    assert (wire.last.connection, wire.state.mode) == (0, Mode.DISARMED)


def test_a_cut_at_any_byte_is_recovered_and_the_move_runs_once(wire):
    command = framed(AHEAD, wire.arm().number + 1)
    for length in range(len(command)):
        wire.write(command[:length], 0.005)
        wire.write(framed(m.Heartbeat()), 0.01)
        assert (wire.last.number, wire.state.mode) == (wire.number, Mode.RESTING)
    wire.write(command[:7] + command + command)
    assert (wire.finish().finished, wire.board.true_cell) == (wire.number + 1, (0, 1))


def test_a_byte_damaged_into_a_reset_is_not_one(wire):
    wire.arm()
    beat = framed(m.Heartbeat())
    for at in range(len(beat)):
        wire.write(beat[:at] + bytes([firmata.SYSTEM_RESET]) + beat[at + 1 :] + beat, 0.05)
    assert (wire.state.mode, wire.state.fault) == (Mode.RESTING, Fault.NONE)


def test_it_sees_an_exit_as_open_and_drives_out_through_it(sim):
    maze = corridor(2)
    maze.walls.set_physical((Cell(0, 1), Heading.NORTH), Wall.OPEN)
    wire = Wire(cardboard(UKMARSBOT, sim=sim, latency_ms=0), maze).arm()
    wire.command(AHEAD)
    wire.finish()
    assert wire.board.strayed_cells == 0
    wire.command(Leg(Turn.NONE, 2, 400))
    assert m.unpack_walls(wire.finish().walls)[Turn.LEFT] is Wall.OPEN
    assert (wire.board.true_cell, wire.board.contacts) == ((0, 3), 0)
    assert wire.board.strayed_cells == pytest.approx(1.5, abs=0.2)
