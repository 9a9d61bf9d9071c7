// The point of a racing line that the robot is abreast of. The line is the bends at the front of
// the queue, laid out in the estimate's frame.
#pragma once
#include "estimate.h"
#include "legs.h"

class Line {
 public:
  // At a point of a line.
  struct Knot {
    float curvature;  // radians a mm, to the left
    float speedMmS;
  };

  // On the frame's x axis. A smaller `cellMm` shrinks its bends, for a tighter arc.
  void begin(float alongMm, float cellMm, float speedMmS);
  // Call these in turn each tick.
  void keepUp(const Estimate& estimate);
  bool pass(const Bend& bend);  // true if that is over, so that the next is now the first
  void place(const Bend& bend);

  // What it asks for a little further on, and how much of it is left.
  Knot ahead(const Numbered* queue, uint8_t count, float mm) const;
  float toEndMm(const Numbered* queue, uint8_t count) const;

  float leftMm() const { return leftMm_; }
  float headingRad() const { return headingRad_; }
  float curvature() const { return curvature_; }
  uint8_t unitsDone() const { return clamp(doneMm_ / unitMm_, 0, 255); }

 private:
  float curvatureOf(const Bend& bend) const;  // at its end
  float mmIn(uint16_t units) const;
  Knot endOf(const Bend& bend) const { return {curvatureOf(bend), float(bend.speed * kBendMmS)}; }

  float unitMm_, radPerMm_;
  Knot knot_;  // where the first bend begins
  float knotRad_;
  float doneMm_, gainedMm_;  // of the first bend, and in this tick
  Vec at_, way_;
  float headingRad_, curvature_;
  float leftMm_;  // the robot, from the line
};
