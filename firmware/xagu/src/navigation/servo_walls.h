// The walls of the cell that a robot with a sonar on a servo is in: what it believes of them, which
// it has still to read, and how an echo from one corrects its position.
#pragma once
#include "estimate.h"

// In percent of a cell. Whole numbers take far less flash to compare, and a car has little to
// spare.
constexpr int8_t kEchoSlack = 28;     // an echo this far from a line of the grid is not from it
constexpr int8_t kClearAhead = 48;    // beyond the cell; anything nearer is in the way
constexpr int8_t kClearOfPosts = 17;  // from the middle; further along, a post may answer
constexpr int8_t kPostBeyond = 10;    // how much further than a wall a post reads
constexpr int8_t kFarForAWall = 6;    // an echo this much further may be a post
constexpr int8_t kWallEnd = 42;       // from the middle, as far as a side wall is listened to

// A `side` is in quarter turns to the left: 1 for left, 0 for ahead, and -1 for right.
class ServoWalls {
 public:
  ServoWalls(const Settings& settings, Estimate& estimate)
      : settings_(settings), estimate_(estimate) {}

  void begin();
  void enterNextCell();
  void returnToLastCell();
  void rotate(int8_t quarters);
  // Takes what the host knows, packed as in State. The other sides, and the way ahead, become due.
  void expect(uint8_t known);

  OUT_OF_LINE Wall operator[](int8_t side) const { return believed_[side & 3]; }
  bool due(int8_t side) const;
  bool anyDue() const { return due_; }
  void doubt(int8_t side);
  void waive(int8_t side) { due_ &= ~bitOf(side); }
  void record(int8_t side, Wall wall);
  // The wall ahead stays in the report, but will correct nothing.
  void distrustAhead() { believed_[0] = Wall::Unknown; }
  // The walls that have been read for the next report.
  uint8_t packed() const { return packed_; }
  void beginReport() { packed_ = 0; }

  OUT_OF_LINE bool closed(int8_t side) const { return (*this)[side] == Wall::Closed; }
  OUT_OF_LINE bool hasSideWall() const { return closed(1) || closed(-1); }
  // Whether the sonar will have a wall to face, after a spin of these quarter turns to the left.
  bool hasWallAfter(int8_t quarters) const;

  // The filter's estimate, in whole numbers.
  int16_t placeMm(StateIndex axis) const;
  int8_t headingDeg() const;
  bool unsureOfHeading(uint8_t sigmaDeg) const;
  bool unsureOfPlace(StateIndex axis, uint8_t sigmaMm) const;
  // Whether a narrow beam may miss a wall at the first look.
  bool headingIsRough() const;
  int8_t percentOfCell(int16_t mm) const;
  int16_t mmOf(int8_t percentOfCell) const;
  // How far the sonar is past the middle of the cell.
  int8_t sonarPercent() const;
  bool clearOfPosts(int8_t side) const;
  // The servo's angle at which the sonar faces that side.
  int8_t squareDeg(int8_t side) const;
  // By how much an echo is nearer than this cell's wall on that side would be.
  int16_t nearerMm(int8_t side, int16_t rangeMm) const;
  // Whether the robot may have drifted so far that a side wall would read this long.
  bool mayHaveDrifted(int16_t nearerMm) const;
  // Makes the filter less sure, after a surprise. The sigma is in mm or degrees.
  void loosen(StateIndex state, int16_t sigma);
  // Corrects the position by an echo from a line of the grid.
  void fix(int8_t side, int16_t nearerMm, bool passing);
  // Corrects the position and the heading by a post ahead, which is `leftDeg` from square.
  void fixByPost(int8_t leftDeg, int16_t rangeMm);

  static uint8_t bitOf(int8_t side) { return side > 0 ? 4 : side + 2; }
  static StateIndex axisOf(int8_t side) { return side ? kLeftMm : kAlongMm; }
  OUT_OF_LINE static int8_t reachable(int16_t deg) {
    return deg > kSideLookDeg ? kSideLookDeg : deg < -kSideLookDeg ? -kSideLookDeg : deg;
  }

  static constexpr uint8_t kNoiseMm = 6;

 private:
  bool unsureOf(StateIndex state, float sigma) const;
  void correct(int8_t side, int16_t nearerMm, int16_t noiseMm, int16_t aheadMm = 0);
  void fixByFarEcho(uint8_t cells, int16_t nearerMm, int16_t lineMm, int16_t noiseMm);
  static uint8_t shiftOf(int8_t side) { return 2 * (1 - side); }

  const Settings& settings_;
  Estimate& estimate_;
  Wall believed_[4], lastCell_[4];
  uint8_t due_, packed_;
  int16_t offGridMm_;     // by how much the last thing heard far ahead is nearer than its line
  uint8_t farCells_;      // beyond this cell, to that line
  int16_t firstRangeMm_;  // at which it first answered
};
