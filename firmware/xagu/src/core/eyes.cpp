#include "eyes.h"

#include <string.h>

namespace {

constexpr uint8_t kSonars = 3;
constexpr uint8_t kTicksPerPing = 3;
static_assert(kTicksPerPing * uint32_t(kTickUs) >= 30000, "closer pings hear each other");
constexpr float kMmPerEchoUs = 10 / 58.f;
// Some HC-SR04 clones take 130 ms to give up on an echo, which is two turns at most.
constexpr uint8_t kFailuresOfABrokenEye = 5;
constexpr uint8_t kCurvePoints = sizeof kCurveMm;

float rangeOfLight(const SensorSettings& sensor, int16_t light) {
  const float faintness = 1 / sqrtf((light < 1 ? 1 : light) * (1.f / kPulsesPerTick));
  uint8_t far = 1;
  while (far < kCurvePoints - 1 && faintness > sensor.faintness[far]) ++far;
  const float share =
      (faintness - sensor.faintness[far - 1]) / (sensor.faintness[far] - sensor.faintness[far - 1]);
  return kCurveMm[far - 1] + share * (kCurveMm[far] - kCurveMm[far - 1]);
}

}  // namespace

void Eyes::begin() {
  memset(failures_, 0, sizeof failures_);
  listening_ = false;
}

void Eyes::read(const Inputs& inputs) {
  fresh_ = 0;
  sonar() ? readEcho(inputs.echoUs) : readLight(inputs);
}

void Eyes::readLight(const Inputs& inputs) {
  turn_ = turn_ == kLeft ? kRight : kLeft;  // a tick has no time for both sides
  fresh_ = 1 << turn_ | 1 << kFront | 1 << kFrontRight;
  for (uint8_t eye = 0; eye < kEyes; ++eye) {
    raw_[eye] = inputs.light[eye];
    if (fresh(eye)) rangeMm_[eye] = rangeOfLight(settings_.sensors[eye], raw_[eye]);
  }
}

void Eyes::readEcho(uint16_t echoUs) {
  const bool lastChance = ++ticksSincePing_ >= kTicksPerPing;
  // The ping fires a tick after it is asked for, so the first tick has nothing to hear.
  if (listening_ && ticksSincePing_ > 1) {
    const bool heard = echoUs != kEchoNotBegun && echoUs != kEchoNotEnded;
    if (heard || lastChance) {
      listening_ = false;
      rangeMm_[turn_] = heard ? echoUs * kMmPerEchoUs : 0;
      raw_[turn_] = rangeMm_[turn_] + 0.5f;
      fresh_ = heard << turn_;
      persists(failures_[turn_], echoUs == kEchoNotBegun, kFailuresOfABrokenEye);
    }
  }
  if (!lastChance) return;
  ticksSincePing_ = 0;
  turn_ = (turn_ + 1) % kSonars;
  listening_ = !hal::read(settings_.sensors[turn_].inputPin);
  if (listening_) return hal::ping(settings_.sensors[turn_]);
  persists(failures_[turn_], true, kFailuresOfABrokenEye);
}

Fault Eyes::fault() const {
  for (uint8_t eye = kLeft; eye <= kFront; ++eye) {
    if (failures_[eye] >= kFailuresOfABrokenEye) return Fault(uint8_t(Fault::LeftSensor) + eye);
  }
  return Fault::None;
}
