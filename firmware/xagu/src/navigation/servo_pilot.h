// Runs the legs of a robot with a sonar on a servo. It stops and looks in every cell and after
// every quarter turn, and never sets off for a cell that it has not seen the way to.
#pragma once
#include "legs.h"
#include "lookout.h"
#include "mover.h"

class ServoPilot : public Legs {
 public:
  ServoPilot(const Settings& settings, Estimate& estimate, Lookout& lookout, Mover& motion)
      : settings_(settings), estimate_(estimate), lookout_(lookout), motion_(motion) {}

  void halt();
  void forget();
  void tick();
  Fault fault() const { return lookout_.fault(); }

 private:
  enum class Phase : uint8_t { Begin, Back, Slant, Centre, Spin, Scan, Aim, Dash };

  Phase run();
  Phase begin();
  Phase place();
  Phase scan();
  Phase goOn();
  float aimRad(float overMm, float mostRad) const;

  const Settings& settings_;
  Estimate& estimate_;
  Lookout& lookout_;
  Mover& motion_;
  Phase phase_;
  int8_t quarters_;  // to the left, that it has yet to turn
  float aimRad_;
  bool justScanned_;
};
