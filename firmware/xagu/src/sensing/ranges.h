// What every kind of range sensor gives: a range along each beam.
#pragma once
#include "../boards/hal.h"
#include "../numbers.h"

constexpr uint8_t kLeft = uint8_t(Beam::Left), kRight = uint8_t(Beam::Right);
constexpr uint8_t kFront = uint8_t(Beam::Front), kFrontRight = uint8_t(Beam::FrontRight);

class Ranges {
 public:
  // Whether the range is new in this tick. A lost echo is never new.
  bool fresh(uint8_t beam) const { return fresh_ >> beam & 1; }
  OUT_OF_LINE float rangeMm(uint8_t beam) const { return rangeMm_[beam]; }
  int16_t raw(uint8_t beam) const { return raw_[beam]; }
  // Only a sensor on a servo can do these.
  void look(int8_t, bool) {}
  bool looked() const { return true; }
  bool sees(uint8_t beam, uint8_t withinMm) const {
    return raw_[beam] > 0 && rangeMm_[beam] < withinMm;
  }
  bool allBelow(int16_t raw) const {
    for (int16_t each : raw_) {
      if (each >= raw) return false;
    }
    return true;
  }

 protected:
  static void takePins(const Settings& settings) {
    for (const SensorSettings& sensor : settings.sensors) {
      hal::write(sensor.outputPin, false);
      hal::makeInput(sensor.inputPin, false);  // last, as the two may be one
    }
  }

  float rangeMm_[kBeams];
  int16_t raw_[kBeams];
  uint8_t fresh_;
  uint8_t turn_;  // the beam whose turn it is
};
