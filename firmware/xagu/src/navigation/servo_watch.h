// Listens with a sonar on a servo while the robot dashes into a cell: first ahead, to learn whether
// the way on is clear, and then to one side, to read that wall or to measure the drift by it. Only
// plain echoes count as readings. Any other wall stays due, and the robot stops to scan it.
#pragma once
#include "servo_walls.h"

class ServoWatch {
 public:
  ServoWatch(Ranger& ranger, ServoWalls& walls) : ranger_(ranger), walls_(walls) {}

  void begin() { obstructions_ = 0; }
  // Unless it `reads` this cell, its echoes only correct the position.
  void enterNextCell(bool reads);
  void tick();
  // Whether something stands close ahead, where no wall can be.
  bool obstructed() const { return obstructions_ >= kObstructions; }

 private:
  static constexpr uint8_t kObstructions = 2;

  void listenTo(int8_t side);
  Wall hearAhead(int16_t rangeMm);
  Wall hearSide(int16_t rangeMm);
  void moveOn(bool settled);
  int8_t sideToWatch() const;

  Ranger& ranger_;
  ServoWalls& walls_;
  int8_t side_, lastSide_;
  Wall last_;  // what the echo before told
  uint8_t echoes_, obstructions_;
  bool reads_, watchedSide_;
};
