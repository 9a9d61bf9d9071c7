#include "robot.h"

void Robot::arm() {
  hal::startSensing(settings_);
  hal::sample(inputs_);
  wheels_.begin(inputs_);
  hal::write(settings_.enablePin, true);
  eyes_.begin();
  estimate_.begin();
  walls_.begin();
}

void Robot::disarm() {
  halt();
  hal::write(settings_.enablePin, false);
  hal::stopSensing();
}

void Robot::halt() {
  motion_.halt();
  pilot.halt();
  exercise.halt();
}

void Robot::forget() {
  pilot.resume();
  pilot.progress = {};
}

Fault Robot::tick(bool hostSilent) {
  hal::sample(inputs_);
  const Travel travel = wheels_.measure(inputs_);
  const float alongMm = motion_.follow(travel);
  eyes_.read(inputs_);
  walls_.look(eyes_, alongMm, motion_.turning());
  if (exercise.running() && !exercise.tick(hostSilent)) pilot.progress.finished = exercise.number();
  if (!pilot.moving()) return Fault::None;

  Fault fault = wheels_.fault();
  if (fault == Fault::None) fault = eyes_.fault();
  if (fault == Fault::None) fault = walls_.fault();
  if (fault == Fault::None) {
    motion_.hold(hostSilent);
    pilot.tick();
  }
  return fault;
}

State Robot::state() const {
  State state = pilot.progress;
  state.mode = exercise.running() ? Mode::Moving : pilot.mode();
  state.batteryMv = wheels_.batteryMv();
  return state;
}

void Robot::read(Readings& readings) const {
  wheels_.read(readings);
  for (uint8_t eye = 0; eye < kEyes; ++eye) readings.sensors[eye] = eyes_.raw(eye);
}

bool Robot::hasRoomFor(Type command) const {
  return !exercise.running() && !(command >= Type::Power ? pilot.moving() : pilot.full());
}
