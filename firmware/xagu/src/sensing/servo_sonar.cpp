#include "ranger.h"

#if HAS_PART(RANGER, SERVO_SONAR)

constexpr uint8_t kDegPerTick = 3;  // an Elegoo V4's servo does 3.6, and an SG90 5
constexpr uint8_t kHeedTicks = 2;   // until its next pulse
constexpr int16_t kLeastUs = 500, kMostUs = 2500;
constexpr uint8_t kMostPings = 4;
constexpr int16_t kAgreeMm = 15;
constexpr uint8_t kFailuresWhenBroken = 15;  // 460 ms; some clones take 200 to give up on an echo

void ServoSonar::begin(const Settings& settings) {
  Sonar::begin(settings);
  pin_ = settings.servo.pin;
  hal::write(pin_, false);
  deg_ = 127;  // the servo may be anywhere
  look(0, false);
}

void ServoSonar::end() {
  Sonar::end();
  hal::servo(pin_, 0);
}

void ServoSonar::look(int8_t deg, bool sure) {
  if (deg != deg_) swingTicks_ += kHeedTicks + abs(deg - deg_) / kDegPerTick;
  deg_ = deg;
  sure_ = sure;
  pings_ = 0;
  listening_ = looked_ = false;
}

void ServoSonar::read(const Settings& settings) {
  const SensorSettings& sonar = settings.sensors[kFront];
  // A float holds this product exactly, and a 32-bit division would need code of its own.
  const int16_t offUs = scaled(deg_, settings.servo.nsPerDeg) / 1000;
  const int16_t us = settings.servo.aheadUs + offUs;
  hal::servo(pin_, us < kLeastUs ? kLeastUs : us > kMostUs ? kMostUs : us);
  fresh_ = looked_ = false;
  swingTicks_ -= swingTicks_ > 0;
  ticksSincePing_ += ticksSincePing_ < kTicksPerPing;
  const bool lastChance = ticksSincePing_ == kTicksPerPing;
  if (listening_ && ticksSincePing_ > 1) {
    const uint16_t echoUs = hal::echoUs();
    const bool heard = echoUs != kEchoNotBegun && echoUs != kEchoNotEnded;
    if (!heard && !lastChance) return;
    listening_ = false;
    persists(failures_[kFront], echoUs == kEchoNotBegun, kFailuresWhenBroken);
    return take(heard ? echoUs * kMmPerEchoUs + 0.5f : 0);
  }
  if (!lastChance || swingTicks_) return;
  ticksSincePing_ = 0;
  listening_ = !hal::read(sonar.inputPin);
  if (listening_) return hal::ping(sonar);
  // A stuck sonar must still let a look end.
  if (persists(failures_[kFront], true, kFailuresWhenBroken)) take(0);
}

void ServoSonar::take(int16_t mm) {
  looked_ = !sure_ || (pings_ && abs(mm - heardMm_) < kAgreeMm) || pings_ >= kMostPings;
  pings_ += pings_ < kMostPings;
  heardMm_ = mm;
  if (!looked_ || !sure_) return;
  const uint8_t beam = deg_ > 45 ? kLeft : deg_ < -45 ? kRight : kFront;
  raw_[beam] = mm;
  fresh_ = (mm > 0) << beam;
}

Fault ServoSonar::fault() const {
  return failures_[kFront] >= kFailuresWhenBroken ? Fault::FrontSensor : Fault::None;
}

#endif
