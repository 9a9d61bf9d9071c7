// The walls of the cell that a robot with a sonar on a servo is in: what it believes of them, which
// it has still to read, and how an echo from one corrects its position.
#pragma once
#include "estimate.h"

// Shares of a cell.
constexpr float kEchoSlack = 0.28f;     // an echo this far from a line of the grid is not from it
constexpr float kClearAhead = 0.48f;    // beyond the cell; anything nearer is in the way
constexpr float kClearOfPosts = 0.17f;  // from the middle; further along, a post may answer
constexpr float kPostBeyond = 0.1f;     // how much further than a wall a post reads
constexpr float kFarForAWall = 0.06f;   // an echo this much further may be a post
constexpr float kWallEnd = 0.42f;       // from the middle, as far as a side wall is listened to
// With a larger sigma of heading than this, a narrow beam may miss a wall at the first look.
constexpr float kRoughRad = 6.5f * kDegree;

// A `side` is in quarter turns to the left: 1 for left, 0 for ahead, and -1 for right.
class ServoWalls {
 public:
  ServoWalls(const Settings& settings, Estimate& estimate)
      : settings_(settings), estimate_(estimate) {}

  void begin();
  void enterNextCell();
  void rotate(int8_t quarters);
  // Takes what the host knows, packed as in State. The other sides, and the way ahead, become due.
  void expect(uint8_t known);

  Wall operator[](int8_t side) const { return believed_[side & 3]; }
  bool due(int8_t side) const { return due_ & bitOf(side); }
  bool anyDue() const { return due_; }
  void doubt(int8_t side) { due_ |= bitOf(side); }
  void waive(int8_t side) { due_ &= ~bitOf(side); }
  void record(int8_t side, Wall wall);
  // The walls that have been read for the next report.
  uint8_t packed() const { return packed_; }
  void beginReport() { packed_ = 0; }

  // How far the sonar is past the middle of the cell, as a share of it.
  float sonarCells() const;
  bool clearOfPosts(int8_t side) const { return !side || fabsf(sonarCells()) < kClearOfPosts; }
  // The servo's angle at which the sonar faces that side.
  int8_t squareDeg(int8_t side) const;
  // By how much an echo is nearer than this cell's wall on that side would be.
  float nearerMm(int8_t side, int16_t rangeMm) const;
  // Corrects the position by an echo from a line of the grid.
  void fix(int8_t side, float nearerMm, bool passing);

  static uint8_t bitOf(int8_t side) { return 1 << (side + 1); }
  static StateIndex axisOf(int8_t side) { return side ? kLeftMm : kAlongMm; }
  static int8_t reachable(int16_t deg) {
    return deg > kSideLookDeg ? kSideLookDeg : deg < -kSideLookDeg ? -kSideLookDeg : deg;
  }

  static constexpr float kNoiseMm = 6;

 private:
  void fixByFarEcho(const Span& line, float echoNearerMm, bool passing);
  static uint8_t shiftOf(int8_t side) { return 2 * (1 - side); }

  const Settings& settings_;
  Estimate& estimate_;
  Wall believed_[4];
  uint8_t due_, packed_;
  int16_t offGridMm_;     // by how much the last thing heard far ahead is nearer than its line
  int16_t firstRangeMm_;  // at which it first answered
};
