// Fixes from a narrow beam to either side, at any heading. Each is matched with the line of the
// grid that it meets most squarely: its range gives that wall, and its loss the wall's end.
#pragma once
#include "grid.h"

class Beams {
 public:
  Beams(const Settings& settings, Estimate& estimate) : settings_(settings), estimate_(estimate) {}

  void forget();
  void enterNextCell();
  // Makes the fix that a wall's end is waiting for, if there is one.
  bool fixByEnd();
  // Returns what the reading says of this cell's wall. It was taken `lateMm` ago.
  Wall look(uint8_t beam, float rangeMm, float lateMm, bool mayFix);

 private:
  // Where a beam meets its line of the grid.
  struct Spot {
    Quantity across;  // the axis that crosses the line
    float alongMm;    // on the other axis
    float slant;      // how far it slides for each mm that the robot moves across
    float perRad;     // and for each radian that it turns
  };
  struct Flank {
    float wallMm;   // the range of the wall whose end is awaited, or 0
    float lastMm;   // of the reading before
    float fixedMm;  // where the spot was at the last fix
    float endSurpriseMm;
    Spot spot;
    bool onWall, ended;
  };

  void watchForEnd(Flank& flank, float rangeMm, float stepMm, bool near);

  const Settings& settings_;
  Estimate& estimate_;
  Flank flanks_[2];
};
