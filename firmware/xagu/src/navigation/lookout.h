// The walls as a sonar on a servo finds them, and the fixes that they give.
//
// At rest it reads each wall in turn. It then swings off a wall until the echo is lost, at the edge
// of its beam, and that says how square it stands.
#pragma once
#include "estimate.h"

class Lookout {
 public:
  Lookout(const Settings& settings, Estimate& estimate, Ranger& ranger)
      : settings_(settings), estimate_(estimate), ranger_(ranger) {}

  void begin(float);
  void look(const Ranger&, float, Course);  // each tick
  void enterNextCell();
  void turn(int8_t way);  // a quarter, to the left if 1

  void beginScan();
  bool scan();   // each tick; true when it is over
  void watch();  // each tick of a dash

  // By quarter turns to the left, as it has found them since it entered this cell.
  Wall wall(int8_t quarters) const { return walls_[quarters & 3]; }
  uint8_t packed() const { return packed_; }  // what the last scan read
  Fault fault() const;

 private:
  enum class Step : uint8_t { Find, FirstPing, Outward, Inward, Take };

  void find();
  bool found();
  void beginEdge(int8_t way);
  bool edge();
  float surpriseOfEdge(int8_t deg, int8_t way) const;
  void correctByEdge(int8_t deg, int8_t way, float noiseRad);
  bool take();
  bool conclude(Wall found);
  bool clearOfPosts() const;
  int8_t squareDeg() const;
  float offMm(int8_t side, int16_t rangeMm) const;
  void fix(int8_t side, float offMm, float noiseMm);

  const Settings& settings_;
  Estimate& estimate_;
  Ranger& ranger_;
  Wall walls_[4];
  uint8_t packed_;
  Step step_;
  int8_t side_;  // of the wall in hand: 1 for left, 0 for ahead
  int8_t way_;   // in which it looks for the edge
  int8_t foundDeg_, watched_ = 1;
  uint8_t tries_, edges_, obstructions_, ticks_;
  int16_t wallMm_;
  bool seemsFar_;
};
