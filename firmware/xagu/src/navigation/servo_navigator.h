// Drives the queue of legs for a robot with one sonar on a servo. The robot rolls on through a cell
// once it knows the cell's walls and the sonar has heard that the way ahead is clear. It stops to
// scan any other cell, to spin, and to aim again if it has drifted.
#pragma once
#include "dash_motion.h"
#include "servo_scanner.h"
#include "servo_watch.h"

class ServoNavigator : public StepQueue {
 public:
  ServoNavigator(const Settings& settings, Estimate& estimate, Ranger& ranger, DashMotion& motion)
      : settings_(settings),
        estimate_(estimate),
        motion_(motion),
        walls_(settings, estimate),
        scanner_(estimate, ranger, walls_),
        watch_(ranger, walls_) {}

  void begin();
  void halt();
  void observe(const Ranger& ranger, float gainedMm);
  void tick();
  void forget() { forgetProgress(); }
  Fault fault() const;

 private:
  enum class Phase : uint8_t {
    Begin,
    BackToScan,
    BackToWall,
    Scan,
    Back,
    Slant,
    Centre,
    Spin,
    Aim,
    Dash,
    Brake
  };
  // The places along one axis from which a spin clears the walls.
  struct Room {
    int16_t lowMm, highMm;
    int16_t nearestTo(int16_t mm) const;
  };

  // Each of these returns the next phase.
  Phase run();
  Phase beginLeg();
  Phase beginScan();
  Phase afterScan();
  Phase backOut();
  Phase planSpin();
  Phase beginSpin();
  Phase dash();
  void enterNextCell();

  int8_t backUp() const;
  bool goesStraightOn() const;
  bool onCourse() const;
  bool veersOff() const;
  bool overshootsSideWalls() const;
  int16_t leftAfterMm(int16_t mm) const;
  bool roll(int16_t toMm, int16_t lineMm = 0);
  bool aim(int16_t lineMm, int8_t overPercent, uint8_t mostDeg);
  int16_t scanPlaceMm() const;
  // A spin is given in quarter turns to the left.
  int8_t quartersOf(Turn turn) const;
  int8_t nextSpin() const;
  int16_t shiftMm(StateIndex axis, int8_t cosPercent, int8_t sinPercent) const;
  int16_t spinShiftMm(StateIndex axis, int8_t quarters) const;
  Room roomFor(int8_t quarters, StateIndex axis, uint8_t spareMm) const;
  int16_t crampedByMm(int8_t quarters, uint8_t spareMm) const;
  int16_t spinPlaceMm(int8_t quarters) const;
  int16_t spinLineMm(int8_t quarters) const;

  const Settings& settings_;
  Estimate& estimate_;
  DashMotion& motion_;
  ServoWalls walls_;
  ServoScanner scanner_;
  ServoWatch watch_;
  Phase phase_;
  int8_t quarters_;   // that are still to turn
  bool justEntered_;  // and has not yet turned in this cell
  bool aimedAgain_;   // since the last turn, or on its way into this cell
  uint8_t ticks_;
  // Past the centre of the last cell, and the scale of its dashes, by no echo from since it left.
  float reckonedMm_, distanceError_;
};
