// The odometer for two-wire encoders.
#pragma once
#include "../hal/hal.h"
#include "../sensing/ranger.h"
#include "odometer_traits.h"

// A robot that measures distance may be put down anywhere near the middle of its cell.
constexpr float kPlacing = kRanger.measuresDistance ? 2.5f : 1;

constexpr ProcessNoise kProcessNoise[kOdometerStates] = {
    {8 * kPlacing, 0.01f, 4},  // a hand and a crooked wall place the robot; tyres creep 1 mm in 100
    {5 * kPlacing, 0.005f, 4},  // a spin's centre wanders by 2 mm a radian
    {2 * kPlacing * kDegree, squared(kRanger.tyreScrub * 0.25f * kDegree) / 180,
     squared(0.6f * kDegree)},
    {1.2e-4f, 0, 0},  // wheels that differ by 1 %, 80 mm apart
    {0.02f, 0, 0},    // where a tyre bears on the floor is known to 2 % of the track
    {0.025f, 0, 0},   // the wheels, or the cell that they were calibrated in
};

constexpr OdometerTraits kOdometer = {
    .counts = true, .drifts = false, .oneGain = false, .ownStates = 0};

class Encoders {
 public:
  void begin(const Settings& settings) {
    hal::startEncoders(settings);
    for (uint8_t side = 0; side < 2; ++side) counts_[side] = hal::encoderEdges(side);
  }
  void end() { hal::stopEncoders(); }

  // The wheel's travel in the last tick.
  float travelMm(const Settings& settings, uint8_t side, float /* askedMm */, int16_t /* volts */) {
    const uint16_t before = counts_[side];
    counts_[side] = hal::encoderEdges(side);
    return int16_t(uint16_t(counts_[side]) - before) * settings.wheels[side].mmPerCount;
  }
  bool stalled(uint8_t) const { return false; }  // Wheels detects a stall by its feedback
  int16_t counts(uint8_t side) const { return counts_[side]; }

 private:
  int16_t counts_[2];
};
