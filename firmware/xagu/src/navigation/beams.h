// Fixes from a narrow beam to either side, at any heading. Each is matched with the line of the
// grid that it meets most squarely: its range gives that wall, and its loss the wall's end.
#pragma once
#include "../fixed_point.h"
#include "grid.h"

class Beams {
 public:
  Beams(const Settings& settings, Estimate& estimate) : settings_(settings), estimate_(estimate) {}

  void begin();
  void forget();
  void enterNextCell() {}
  // Makes the fix that a wall's end is waiting for, if there is one.
  bool fixByEnd();
  // Returns what the reading says of this cell's wall. It was taken `lateMm` ago.
  Wall look(uint8_t beam, float rangeMm, float lateMm, bool mayFix);

 private:
  struct Flank {
    Fine lens[2];  // on the body
    Ratio aim[2];
    // The spot, where the beam meets its line of the grid.
    Quantity across;  // the axis that crosses that line
    Fine spot;        // on the other axis, from the middle of a wall
    Ratio perAcross;  // how it slides as the robot moves across,
    Fine perRad;      // and as it turns
    Fine expected, range;
    Fine fixedSpot;  // at the last fix
    bool onWall;
    // The wall whose end is awaited.
    Fine wall;                   // its range, or 0
    Ratio light;                 // at the last reading, over the wall's
    Fine endSurprise, endNoise;  // no noise, if no end waits for its fix
    Fine late;  // by which it has learned that ends show late, as the beam is not aimed as told
  };

  void notePose(float lateMm);
  void turn(const int16_t* onBody, int16_t* inMaze) const;
  static void watchForEnd(Flank& flank, Fine range, Fine step, Fine pastEnd, bool near);

  const Settings& settings_;
  Estimate& estimate_;
  Flank flanks_[2];
  Fine cell_, face_;
  Fine place_[2];  // from the nearest centre, in this tick
  Ratio facing_[2];
};
