#include "robot.h"

void Robot::arm() {
  wheels_.begin();
  ranger_.begin(settings_);
  if (Gyro::kFitted) gyro_->begin(settings_.gyro);
  estimate_.begin();
  walls_.begin(Ranger::kLooksRound ? motion_.spinLagRad() : 0);
  motion_.begin();
}

void Robot::disarm() {
  halt();
  wheels_.end();
  ranger_.end();
  if (Gyro::kFitted) gyro_->end();
}

OUT_OF_LINE void Robot::halt() {
  motion_.halt();
  pilot.halt();
  exercise.halt();
}

void Robot::forget() { pilot.forget(); }

Fault Robot::tick(bool hostSilent) {
  Travel travel = wheels_.measure();
  if (Gyro::kFitted) {
    const float armMm = 1 / settings_.radPerMm;
    travel.turn = armMm * gyro_->turnedRad(settings_.gyro, wheels_.powered(), travel.turn / armMm);
  }
  ranger_.read(settings_);
  // Before the filter's sums, as a wheel that spins judders if its feedback is late.
  if (exercise.running() && !exercise.tick(hostSilent)) pilot.progress.finished = exercise.number();
  blindTicks_ += blind();
  const float alongMm = motion_.follow(travel);
  walls_.look(ranger_, alongMm, motion_.course());
  if (!pilot.moving()) return Fault::None;

  Fault fault = wheels_.fault();
  if (fault == Fault::None) fault = ranger_.fault();
  if (Gyro::kFitted && fault == Fault::None) fault = gyro_->fault();
  if (fault == Fault::None) fault = motion_.fault(ranger_);
  if (fault == Fault::None) fault = pilot.fault();
  if (fault == Fault::None) {
    motion_.hold(hostSilent || (Gyro::kFitted && !gyro_->ready()));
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
  readings.turned = Gyro::kFitted ? gyro_->total() : 0;
  for (uint8_t beam = 0; beam < kBeams; ++beam) readings.sensors[beam] = ranger_.raw(beam);
}

void Robot::read(Belief& belief) {
  estimate_.read(belief);
  motion_.read(belief);
  wheels_.read(belief);
  belief.blindTicks = blindTicks_;
}

bool Robot::hasRoomFor(Type command) const {
  return !exercise.running() && !(command >= Type::Power ? pilot.moving() : pilot.full());
}
