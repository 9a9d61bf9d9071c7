"""Sweeps a sonar on a servo, to find the angles at which it loses a wall."""

from xagu.device.raw_moves import RawMoves

SAME_WALL_MM = 20  # as in the firmware: a slanted wall reads long by less, and a corner by more
LOST_DEG = 60  # past an angle at which a wall answers, it never does
FINEST_DEG = 4  # so an edge is found to within 2
BOTH_EDGES_DEG = 26  # from ahead, within which the servo can look LOST_DEG either way
SIDE_BEAM_DEG = 45  # past which the board reports a look as a side's


def echo_edges(raw: RawMoves, heard_deg: int, wall_mm: float) -> list[tuple[float, int]]:
    """Return each angle at which the wall heard at `heard_deg` is lost, and the way: 1 is left.

    A servo reaches both edges of a wall ahead, but only the forward edge of a wall beside it.
    """
    ways = [way for way in (1, -1) if way * heard_deg <= BOTH_EDGES_DEG]
    return [(_bisect(raw, heard_deg, heard_deg + way * LOST_DEG, wall_mm), way) for way in ways]


def range_at(raw: RawMoves, deg: int) -> float:
    """Return the range with the servo turned this far to the left, or NaN."""
    raw.device.look(deg)
    raw.wait(0)
    beam = 0 if deg > SIDE_BEAM_DEG else 1 if deg < -SIDE_BEAM_DEG else 2
    return float(raw.sensors_since(raw.mark)[-1, beam])


def _bisect(raw: RawMoves, heard_deg: int, lost_deg: int, wall_mm: float) -> float:
    while abs(heard_deg - lost_deg) > FINEST_DEG:
        deg = (heard_deg + lost_deg) // 2
        if abs(range_at(raw, deg) - wall_mm) < SAME_WALL_MM:
            heard_deg = deg
        else:
            lost_deg = deg
    return (heard_deg + lost_deg) / 2
