// Reads the side walls with wide beams, such as sonars', which range the nearest point of a wall.
#pragma once
#include "grid.h"

class WideBeamWalls {
 public:
  WideBeamWalls(const Settings& settings, Estimate& estimate)
      : settings_(settings), estimate_(estimate) {}

  void begin() {}
  void forget();
  void enterNextCell();
  // Makes the fix that a wall's end is waiting for, if there is one.
  bool fixByEnd();
  // Returns what the reading says of this cell's wall. The robot has moved `lateMm` since.
  Wall look(uint8_t beam, float rangeMm, float lateMm, bool mayFix);

 private:
  struct Side {
    float wallRangeMm;  // to the wall whose end is awaited, or 0
    float lastRangeMm, lastSpotMm;
    int8_t fixedCell;  // which cell's wall the estimate has learned the offset of
    int8_t fixedLine;
  };

  void watchForWallEnd(Side& side, float rangeMm, float spotMm, bool near);
  void fixByFarWall(uint8_t beam, int8_t cell, float rangeMm, float expectedMm, float toPostMm);

  const Settings& settings_;
  Estimate& estimate_;
  Side sides_[2];
  float endInnovationMm_, endNoiseMm_;
  int8_t endLine_;  // at which that end stands: 1 ahead of the centre, or -1 behind
};
