"""The races of a run: each from the start to the goal, and home again between them."""

import math
from collections.abc import Callable

from xagu.device.device import Device
from xagu.device.grip import measure_grip
from xagu.device.steps import estimate_s, race_route
from xagu.maze.geometry import HEADINGS, Cell, Turn
from xagu.maze.walls import Wall
from xagu.mission.errands import travel
from xagu.mission.events import Began, Decided, Phase, Raced
from xagu.mission.mouse import Mouse
from xagu.mission.orders import Orders, Race, Result
from xagu.mission.pacing import grip_speed, next_speed
from xagu.mission.place import PlaceCheck


class Races:
    def __init__(
        self, device: Device, mouse: Mouse, place: PlaceCheck, orders: Orders, result: Result
    ) -> None:
        self._device, self._mouse, self._place = device, mouse, place
        self._orders, self._result = orders, result
        self._first_speed = orders.speed

    @property
    def usual_speed(self) -> float:
        """For all but the races."""
        return min(1, self._first_speed)

    @property
    def are_over(self) -> bool:
        return sum(race.seconds is not None for race in self._result.races) >= self._orders.races

    def try_tyres(self) -> None:
        """Before it sets off, so that the search can make up for what a skid does to its place."""
        device, mouse, known = self._device, self._mouse, self._orders.known
        if not (self._orders.races > 1 and device.has_pins and device.profile.cornering_mm_s2):
            return
        mouse.tell(Began(Phase.GRIP))
        mouse.face(mouse.pose.heading)
        mouse.look_around()
        cell, heading = mouse.pose
        for way in HEADINGS:
            if (known[cell, way], known[cell, way.turned(Turn.ABOUT)]) == (Wall.CLOSED, Wall.OPEN):
                mouse.face(way)
                mouse.rest()
                mouse.hear_out()
                ahead_mm, left_mm, degrees = mouse.beliefs[-1].pose
                with mouse.moving_raw():
                    grip = measure_grip(device, (ahead_mm, left_mm, math.radians(degrees)))
                self._result.grip_mm_s2 = grip
                self._first_speed = min(self._first_speed, grip_speed(device.profile, grip))
                mouse.set_speed(self.usual_speed)
                mouse.face(heading)
                mouse.rest()
                return

    def run_next(self, find_goal: Callable[[], None]) -> list[Cell]:
        """Returns the cells of the best race so far."""
        mouse, result, profile = self._mouse, self._result, self._device.profile
        _, start, goal = self._orders.course
        known, speed = self._orders.known, self._first_speed
        if result.races:
            highest = grip_speed(profile, result.grip_mm_s2)
            speed, result.held_back = next_speed(profile, result.races, highest)
        self._come_home(start.cell)
        route = race_route(profile, known, start.cell, goal)
        if route[1:] and (heading := start.cell.heading_to(route[1])) != mouse.pose.heading:
            mouse.face(heading)
            mouse.rest()
        mouse.set_speed(speed)
        race = Race(speed, estimate_s(self._device.paced, known, route, self._device.volts))
        result.races.append(race)

        mouse.beliefs.clear()
        mouse.tell(Began(Phase.RACE, race.estimate_s, speed))
        began_s, first, mark = mouse.seconds, len(mouse.trail) - 1, self._place.mark()
        mouse.tell(Decided(route[1:], ()))
        mouse.follow(route[1:], fast=True, rolls_on=False)
        mouse.rest()
        mouse.set_speed(self.usual_speed)
        if mouse.pose.cell not in goal:  # a wall stands where the map has none
            find_goal()
            mouse.rest()
        seconds, driven = mouse.seconds - began_s, mouse.trail[first:]
        mouse.tell(Raced(seconds))

        mouse.hear_out()
        race.stray_mm = max((belief.stray_mm for belief in mouse.beliefs), default=0)
        race.lag_mm = max((belief.jolt_mm for belief in mouse.beliefs), default=0)
        race.upset = driven != route or self._place.mark()[:2] != mark[:2]
        self._place.confirm(mark)
        race.seconds = seconds
        return driven if race is result.best_race else result.route or driven

    def _come_home(self, home: Cell) -> None:
        mouse = self._mouse
        if mouse.pose.cell != home:
            mouse.tell(Began(Phase.HOME))
            route = race_route(self._device.profile, self._orders.known, mouse.pose.cell, {home})
            mouse.tell(Decided(route[1:], ()))
            mouse.follow(route[1:], fast=True, rolls_on=False)
            travel(mouse, home)
