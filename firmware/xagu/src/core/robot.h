// The armed robot, and the order of its tick: measure, estimate, look, decide, drive.
#pragma once
#include "pilot.h"

class Robot {
 public:
  explicit Robot(const Settings& settings)
      : pilot(settings, estimate_, walls_, motion_),
        settings_(settings),
        wheels_(settings),
        eyes_(settings),
        estimate_(settings),
        walls_(settings, estimate_),
        motion_(settings, estimate_, wheels_) {}

  void arm();
  void disarm();
  void halt();
  void forget();
  Fault tick(bool hostSilent);

  State state() const;
  Readings readings() const;

  Pilot pilot;

 private:
  const Settings& settings_;
  Inputs inputs_ = {};
  Wheels wheels_;
  Eyes eyes_;
  Estimate estimate_;
  Walls walls_;
  Motion motion_;
};
