// Scans a cell at rest, with a sonar on a servo. It reads each wall that is due, and a known wall
// only if the filter is unsure of what that wall would tell. To measure the heading, the sonar
// swings off a wall until the echo is lost at the edge of its beam.
#pragma once
#include "servo_walls.h"

class ServoScanner {
 public:
  ServoScanner(Estimate& estimate, Ranger& ranger, ServoWalls& walls)
      : estimate_(estimate), ranger_(ranger), walls_(walls) {}

  // Any wall may be worth a look again, as the robot has moved or has been asked to look.
  void forgetLooks() { looked_ = 0; }
  // During a spin, swings the sonar to where the next scan will begin.
  void prepare();
  // A robot that is about to spin needs only a rough heading.
  void begin(bool beforeSpin);
  // Runs for a tick, and is true once the scan is over.
  bool scan();

 private:
  enum class Step : uint8_t { Choose, Find, FirstPing, Outward, Inward, Take };

  bool needsHeading() const;
  bool givesHeading(int8_t side) const;
  bool worthALook(int8_t side) const;
  bool chooseSide();
  void find();
  void found();
  bool mayBeWallsEnd(int16_t nearerMm) const;
  void beginEdge(int8_t way);
  void edge();
  void weighEdgeAside(int8_t deg);
  void weighEdgesAhead(int8_t lastDeg);
  int8_t beamDeg() const;
  int8_t lateDeg(int8_t deg, int8_t way) const;
  void weighEdge(int8_t deg, int8_t way);
  float innovationOfEdge(int8_t deg, int8_t way) const;
  void correctByEdge(int8_t deg, int8_t way, uint8_t noiseDeg);
  void take();
  void conclude(Wall found);

  Estimate& estimate_;
  Ranger& ranger_;
  ServoWalls& walls_;
  Step step_;
  int8_t side_;  // of the wall being read
  int8_t way_;   // in which the sonar swings to find the edge
  int8_t foundDeg_, firstEdgeDeg_;
  uint8_t looked_;  // a bit for each side
  uint8_t tries_, edges_;
  int16_t wallMm_;
  bool seemsFar_, seemsNear_, beforeSpin_, pingedAgain_;
};
