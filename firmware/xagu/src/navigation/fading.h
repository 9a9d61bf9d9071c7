// A heading for a robot with only a sonar ahead. As it spins away from a wall, the echo fades at
// the edge of the beam. How wide that is comes out of spins both ways, and the rest is heading.
#pragma once
#include "estimate.h"

class Fading {
 public:
  explicit Fading(Estimate& estimate) : estimate_(estimate) {}

  // `lagRad` is about how far a spinning robot is behind its estimate, when an echo is read.
  void begin(float beamRad, float lagRad);
  // Before a spin from square to a wall. Its heading is then minus that many quarter turns.
  void leave(int8_t quarters, int16_t wallMm);
  void listen(const Ranger& ranger);  // each tick

 private:
  Estimate& estimate_;
  float heardRad_;  // into the spin, at the wall's last echo
  int16_t wallMm_;
  int8_t quarters_;  // 0 when there is nothing to listen for
  uint8_t quietTicks_;
};
