#include "servo_watch.h"

namespace {

constexpr int8_t kAimSlackDeg = 4;    // each new aim costs a ping
constexpr uint8_t kEchoesAhead = 3;   // that place the stop, before a side is read
constexpr int8_t kTurnedAwayDeg = 3;  // from a side wall; any further, and the servo cannot face it
constexpr uint8_t kUnmeasuredDeg = 5;  // the sigma that a spin leaves if no wall measures it
// In percent of a cell.
// The echoes ahead count from here. The robot is moving by then, so they show that it is not stuck.
constexpr int8_t kFirstEcho = 60;  // before the middle, so that the swing ends beside a wall
constexpr int8_t kLastSwing = 30;  // or so that it ends as the robot stops to scan
constexpr int8_t kTooNear = 12;

}  // namespace

void ServoWatch::enterNextCell(bool reads) {
  reads_ = reads;
  watchedSide_ = false;
  listenTo(0);
}

OUT_OF_LINE void ServoWatch::listenTo(int8_t side) {
  side_ = side;
  if (side) lastSide_ = side, watchedSide_ = true;
  last_ = Wall::Unknown;
  echoes_ = 0;
  ranger_.look(ServoWalls::reachable(walls_.squareDeg(side)), true);
}

void ServoWatch::tick() {
  const int8_t deg = ServoWalls::reachable(walls_.squareDeg(side_));
  if (abs(deg - ranger_.lookDeg()) > kAimSlackDeg) return ranger_.look(deg, true);
  if (!ranger_.looked()) return;
  const Wall heard = side_ ? hearSide(ranger_.heardMm()) : hearAhead(ranger_.heardMm());
  const bool settled = heard != Wall::Unknown && heard == last_;
  last_ = heard;
  if (settled && reads_) {
    const bool expected = walls_[side_] == Wall::Unknown || walls_[side_] == heard;
    expected ? walls_.record(side_, heard) : walls_.doubt(side_);
  }
  moveOn(settled);
}

Wall ServoWatch::hearAhead(int16_t rangeMm) {
  const int16_t nearerMm = walls_.nearerMm(0, rangeMm);
  const int8_t off = walls_.percentOfCell(nearerMm), sonarAt = walls_.sonarPercent();
  const bool rough = walls_.headingIsRough();
  const Wall believed = walls_[0];
  // Before the sonar is in the cell, the posts ahead read hardly further than a wall.
  const bool inCell = sonarAt > -50;
  const bool far = rangeMm && off < -kClearAhead, near = rangeMm && off > -kPostBeyond;
  if (rangeMm) {
    const bool close = rangeMm < walls_.mmOf(kTooNear) && off > kEchoSlack;
    persists(obstructions_, close, kObstructions);
  }
  const bool pastPosts = rangeMm && off < -2 * kPostBeyond;
  const bool wall = (near && believed != Wall::Open) || (pastPosts && believed == Wall::Closed);
  if (far || (wall && inCell)) walls_.fix(0, nearerMm, true);
  const bool counts = far || rough;
  const bool late = !reads_ ? sonarAt > -kLastSwing : counts ? sonarAt > -kFirstEcho : inCell;
  echoes_ += late && echoes_ < kEchoesAhead;
  // Silence may be a wall that is faced askew, so it confirms only what the host knows.
  if (far || (!near && inCell && believed == Wall::Open)) {
    return rough ? Wall::Unknown : Wall::Open;
  }
  const bool plain =
      believed == Wall::Closed ? inCell : sonarAt > -kClearOfPosts && off > -kFarForAWall;
  return near && plain && off < kEchoSlack ? Wall::Closed : Wall::Unknown;
}

Wall ServoWatch::hearSide(int16_t rangeMm) {
  const int16_t nearerMm = walls_.nearerMm(side_, rangeMm);
  const int8_t off = walls_.percentOfCell(nearerMm);
  const bool clear = walls_.clearOfPosts(side_), expected = walls_[side_] == Wall::Closed;
  const bool far = rangeMm && off < -kEchoSlack;
  const bool near = rangeMm && off > -(expected ? kPostBeyond : kFarForAWall) && off < kEchoSlack;
  const bool beside = expected ? abs(walls_.sonarPercent()) < kWallEnd : clear;
  // A post never reads nearer than a wall.
  const bool drifted = expected && beside && rangeMm && !far && walls_.mayHaveDrifted(nearerMm);
  if (near ? beside || off > kFarForAWall : drifted || (far && clear))
    walls_.fix(side_, nearerMm, true);
  if (!clear) return Wall::Unknown;
  return near ? Wall::Closed : far || !rangeMm ? Wall::Open : Wall::Unknown;
}

void ServoWatch::moveOn(bool settled) {
  if (side_) {
    // The sonar swings on to what is due, or else ahead, unless a wall here tells it more.
    if (!settled || !reads_) return;
    if (walls_.due(0)) return listenTo(0);
    if (walls_.due(-side_) && !walls_.due(side_)) return listenTo(-side_);
    if (!walls_.anyDue() && (walls_[0] == Wall::Closed || walls_[side_] == Wall::Open)) listenTo(0);
  } else if (!watchedSide_ && echoes_ == kEchoesAhead) {
    const int8_t side = sideToWatch();
    // In doubt of the heading, the drift is more urgent than the way ahead, which can be read at
    // rest.
    const bool urgent = walls_.due(side) || walls_.unsureOfHeading(kUnmeasuredDeg);
    if (side && (urgent || !walls_.due(0))) listenTo(side);
  }
}

// Taking the two walls in turn also measures the width between them.
int8_t ServoWatch::sideToWatch() const {
  const int8_t deg = walls_.headingDeg();
  const int8_t first = (abs(deg) >= kTurnedAwayDeg ? deg : -lastSide_) > 0 ? 1 : -1;
  if (walls_.due(first)) return first;
  if (walls_.due(-first)) return -first;
  return walls_[first] == Wall::Closed ? first : walls_[-first] == Wall::Closed ? -first : 0;
}
