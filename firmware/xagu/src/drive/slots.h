// The odometer for slotted discs. An edge comes about every 5 mm and has no direction, so the
// volts say which way, and the motors' model fills in between the edges.
#pragma once
#include "../hal/hal.h"
#include "odometer_traits.h"

constexpr ProcessNoise kProcessNoise[kOdometerStates] = {
    {15, 0.04f, 6},  // what the warm-up leaves in doubt; tyres that slip at each start
    {12, 0.02f, 6},
    // An edge is 2 degrees, and tyres scrub as the caster swings.
    {5 * kDegree, squared(0.6f * kDegree) / 100, squared(1.0f * kDegree)},
    {1.2e-4f, 0, 0},  // as for any encoders
    {0.03f, 0, 0},
    {0.025f, 0, 0},
};

constexpr OdometerTraits kOdometer = {
    .counts = true, .drifts = true, .oneGain = false, .ownStates = 0};

class Slots {
 public:
  void begin(const Settings& settings);
  void end() {}
  // The wheel's travel in the last tick, for which `askedMm` is what the model expects.
  float travelMm(const Settings& settings, uint8_t side, float askedMm, int16_t volts);
  bool stalled(uint8_t side) const;
  int16_t counts(uint8_t side) const { return discs_[side].counts; }

 private:
  struct Disc {
    float pastMm;    // since the last edge, in the direction of turning
    float quietMm;   // that the model expects since the last edge
    float creditMm;  // of travel that edges may still claim
    uint16_t counts;
    uint8_t held, needed;  // samples at `level`
    bool level, backward;
  };

  Disc discs_[2];
};
