"""From a profile to the settings that its board is sent."""

import math

from xagu.protocol.settings import (
    CURVE_MM,
    NO_PIN,
    EncoderKind,
    Eye,
    SensorKind,
    SensorSettings,
    Settings,
    WheelSettings,
)
from xagu.robot.profile import Infrared, Profile, Sonar, Wheel

ADC_VOLTS_PER_COUNT = 5.0 / 1024
TIMER1_PINS = {9, 10}
_NO_CURVE = (0.0,) * len(CURVE_MM)
_NO_SENSOR = SensorSettings(NO_PIN, NO_PIN, 0, 0, 1, 0, _NO_CURVE)


def settings_for(profile: Profile, start_mm: float | None = None) -> Settings:
    """With no `start_mm`, the tail is against the wall behind."""
    drive, battery, motion = profile.drive, profile.battery, profile.motion
    sensors = [_sensor(sensor) for sensor in profile.sensors.values()]
    return Settings(
        wheels=tuple(_wheel(profile, wheel) for wheel in profile.wheels),
        sensors=(*sensors, *[_NO_SENSOR] * (len(Eye) - len(sensors))),
        encoder_kind=EncoderKind[drive.encoders.upper()],
        sensor_kind=SensorKind.SONAR if profile.sonar else SensorKind.INFRARED,
        fast_pwm=profile.driver.fast_pwm and {w.pwm_pin for w in profile.wheels} == TIMER1_PINS,
        wall_correction=motion.wall_correction,
        enable_pin=drive.enable_pin or NO_PIN,
        battery_pin=battery.pin or NO_PIN,
        battery_volts_per_count=ADC_VOLTS_PER_COUNT * battery.divider,
        battery_volts=battery.volts,
        low_battery_volts=battery.low_volts,
        max_volts=drive.max_motor_volts + profile.driver.drop_volts,
        lag_s=drive.lag_s,
        turn_lag_s=drive.turn_lag_s or drive.lag_s,
        turn_effort=profile.turn_effort,
        stiffness_rad_s=motion.stiffness_rad_s,
        track_mm=drive.track_mm,
        start_mm=profile.start_mm if start_mm is None else start_mm,
        cell_mm=profile.maze.cell_mm,
        wall_mm=profile.maze.wall_mm,
        acceleration_mm_s2=motion.acceleration_mm_s2,
        spin_mm_s=profile.spin_mm_s,
        cornering_mm_s2=motion.cornering_mm_s2,
    )


def _wheel(profile: Profile, wheel: Wheel) -> WheelSettings:
    high, low = [*wheel.direction_pins, NO_PIN][:2]
    if wheel.motor_reversed:
        high, low = low, high
    return WheelSettings(
        wheel.pwm_pin,
        high,
        low,
        *(wheel.encoder_pins or (NO_PIN, NO_PIN)),
        mm_per_count=(-1 if wheel.encoder_reversed else 1) / profile.counts_per_mm(wheel),
        volts_per_mm_s=1 / wheel.mm_s_per_volt,
        dead_band_volts=wheel.dead_band_volts,
    )


def _sensor(sensor: Sonar | Infrared) -> SensorSettings:
    angle = math.radians(sensor.angle_deg)
    place = sensor.forward_mm, sensor.left_mm, math.cos(angle), math.sin(angle)
    if isinstance(sensor, Sonar):
        return SensorSettings(sensor.echo_pin, sensor.trigger_pin, *place, _NO_CURVE)
    curve = tuple(map(sensor.faintness, CURVE_MM))
    return SensorSettings(sensor.pin, sensor.emitter_pin, *place, curve)
