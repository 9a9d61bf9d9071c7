// Scans a cell with a sonar on a servo. At rest the sonar reads each wall in turn, and then swings
// off the wall until the echo is lost at the edge of its beam, which measures the heading. The
// robot never sets off for a cell until it has seen that the way is open.
#pragma once
#include "dash_motion.h"

class ServoScanner {
 public:
  ServoScanner(const Settings& settings, Estimate& estimate, Ranger& ranger, Mover& motion)
      : settings_(settings), estimate_(estimate), ranger_(ranger), motion_(motion) {}

  // ScanningNavigator calls these. One that returns bool runs for a tick, and is true when done.
  // Turns are in quarters to the left, and `quarters` is what remains of one.
  void begin();     // on arming
  void forget() {}  // on a new connection
  void halt() { scanned_ = false; }
  void observe(float gainedMm);                     // each tick, even at rest
  bool beginLeg(const Leg& leg, int8_t& quarters);  // chooses which way to turn
  void planRoom();                                  // for the next quarter turn
  bool makeRoom();
  void beginSpin(int8_t way, int8_t quarters);
  bool leavesAfterSpin() const { return false; }  // the robot aims with a spin of its own
  int8_t beginScan() { return beginLook(), 0; }   // returns the quarters that a scan needs
  void beginLook();
  bool look(int8_t quarters);
  DriveEvent drive(StepQueue& steps);
  void enterNextCell();
  uint8_t packed() const { return packed_; }  // the walls that the last look read
  Fault fault() const;

 private:
  enum class Step : uint8_t { Find, FirstPing, Outward, Inward, Take };
  enum class Move : uint8_t { None, Report, Back, Slant, Centre, Aim, Dash };

  // By quarter turns to the left, as found since the robot entered this cell.
  Wall wall(int8_t quarters) const { return walls_[quarters & 3]; }
  float aimRad(float overMm, float mostRad) const;
  void watch();
  void find();
  bool found();
  void beginEdge(int8_t way);
  bool edge();
  float innovationOfEdge(int8_t deg, int8_t way) const;
  void correctByEdge(int8_t deg, int8_t way, float noiseRad);
  bool take();
  bool conclude(Wall found);
  bool clearOfPosts() const;
  int8_t squareDeg() const;
  float offMm(int8_t side, int16_t rangeMm) const;
  void fix(int8_t side, float nearerMm);

  const Settings& settings_;
  Estimate& estimate_;
  Ranger& ranger_;
  Mover& motion_;
  Move move_;
  bool scanned_;      // since the robot last moved
  bool justEntered_;  // and has not yet turned in this cell
  float aimRad_;
  Wall walls_[4];
  uint8_t packed_;
  Step step_;
  int8_t side_;  // of the wall being read: 1 for left, 0 for ahead
  int8_t way_;   // in which the sonar swings to find the edge
  int8_t foundDeg_, watched_ = 1;
  uint8_t tries_, edges_, obstructions_, ticks_;
  int16_t wallMm_;
  int16_t offGridMm_;  // by how much the last thing heard far ahead is nearer than its line
  bool seemsFar_;
};
