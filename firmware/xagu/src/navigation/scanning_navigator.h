// Drives the queue of legs for a robot with one fixed range sensor. The robot stops in every cell
// to scan its walls, and turns a quarter at a time with a look after each.
#pragma once
#include "turning_scanner.h"

class ScanningNavigator : public StepQueue {
 public:
  ScanningNavigator(const Settings& settings, Estimate& estimate, Ranger& ranger, Mover& motion)
      : estimate_(estimate), motion_(motion), scanner_(settings, estimate, ranger, motion) {}

  void begin() { scanner_.begin(); }
  void halt();
  void observe(const Ranger&, float gainedMm) { scanner_.observe(gainedMm); }
  void tick();
  void forget() { forgetProgress(), scanner_.forget(); }
  Fault fault() const { return scanner_.fault(); }

 private:
  enum class Phase : uint8_t { Begin, Drive, MakeRoom, Spin, Look };

  // Each of these runs for a tick, and returns the next phase.
  Phase run();
  Phase drive();

  Estimate& estimate_;
  Mover& motion_;
  Phase phase_;
  int8_t quarters_;  // to the left, that are still to turn
  TurningScanner scanner_;
};
