// Turns light and echoes into ranges along each sensor's beam, and notices a broken sensor.
#pragma once
#include "hal.h"
#include "numbers.h"

constexpr uint8_t kLeft = uint8_t(Eye::Left), kRight = uint8_t(Eye::Right);
constexpr uint8_t kFront = uint8_t(Eye::Front), kFrontRight = uint8_t(Eye::FrontRight);

class Eyes {
 public:
  explicit Eyes(const Settings& settings) : settings_(settings) {}

  void begin();
  void read(const Inputs& inputs);

  // Whether the range is new in this tick. A lost echo is never new.
  bool fresh(uint8_t eye) const { return fresh_ >> eye & 1; }
  float rangeMm(uint8_t eye) const { return rangeMm_[eye]; }
  // How many ticks ago the fresh ranges were true.
  float ageTicks() const { return sonar() ? 1 : 0.5f; }
  int16_t raw(uint8_t eye) const { return raw_[eye]; }
  bool sonar() const { return settings_.sensorKind == SensorKind::Sonar; }
  Fault fault() const;

 private:
  void readLight(const Inputs& inputs);
  void readEcho(uint16_t echoUs);

  const Settings& settings_;
  float rangeMm_[kEyes] = {};
  int16_t raw_[kEyes] = {};
  uint8_t failures_[kEyes] = {};
  uint8_t fresh_ = 0;
  uint8_t turn_ = 0;  // the eye whose turn it is
  uint8_t ticksSincePing_ = 0;
  bool listening_ = false;
};
