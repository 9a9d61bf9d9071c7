#include "servo_watch.h"

namespace {

constexpr int8_t kAimSlackDeg = 4;   // each new aim costs a ping
constexpr uint8_t kEchoesAhead = 3;  // that place the stop, before a side is read
// Shares of a cell.
constexpr float kFirstEcho = 0.7f;  // before the middle, so that the swing ends beside a wall
constexpr float kLastSwing = 0.3f;  // or so that it ends as the robot stops to scan
constexpr float kTooNear = 0.12f;
// With the nose turned further from a side wall, the servo cannot face it.
constexpr float kTurnedAwayRad = 3 * kDegree;

}  // namespace

void ServoWatch::enterNextCell(bool reads) {
  reads_ = reads;
  watchedSide_ = false;
  listenTo(0);
}

void ServoWatch::listenTo(int8_t side) {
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
  const float nearerMm = walls_.nearerMm(0, rangeMm), off = nearerMm / settings_.cellMm;
  const float sonarCells = walls_.sonarCells();
  const Wall believed = walls_[0];
  // Before the sonar is in the cell, the posts ahead read hardly further than a wall.
  const bool inCell = sonarCells > -0.5f;
  const bool far = rangeMm && off < -kClearAhead, near = rangeMm && off > -kPostBeyond;
  if (rangeMm) {
    const bool close = rangeMm < kTooNear * settings_.cellMm && off > kEchoSlack;
    persists(obstructions_, close, kObstructions);
  }
  const bool pastPosts = rangeMm && off < -2 * kPostBeyond;
  const bool wall = (near && believed != Wall::Open) || (pastPosts && believed == Wall::Closed);
  if (far || (wall && inCell)) walls_.fix(0, nearerMm, true);
  const bool counts = far || estimate_.unsureOf(kHeadingRad, kRoughRad);
  const bool late = !reads_ ? sonarCells > -kLastSwing : counts ? sonarCells > -kFirstEcho : inCell;
  echoes_ += late && echoes_ < kEchoesAhead;
  // Silence may be a wall that is faced askew, so it confirms only what the host knows.
  if (far || (!near && inCell && believed == Wall::Open)) {
    return estimate_.unsureOf(kHeadingRad, kRoughRad) ? Wall::Unknown : Wall::Open;
  }
  const bool plain =
      believed == Wall::Closed ? inCell : sonarCells > -kClearOfPosts && off > -kFarForAWall;
  return near && plain && off < kEchoSlack ? Wall::Closed : Wall::Unknown;
}

Wall ServoWatch::hearSide(int16_t rangeMm) {
  const float nearerMm = walls_.nearerMm(side_, rangeMm), off = nearerMm / settings_.cellMm;
  const bool clear = walls_.clearOfPosts(side_), expected = walls_[side_] == Wall::Closed;
  const bool far = rangeMm && off < -kEchoSlack;
  const bool near = rangeMm && off > -(expected ? kPostBeyond : kFarForAWall) && off < kEchoSlack;
  const bool beside = expected ? fabsf(walls_.sonarCells()) < kWallEnd : clear;
  // A post never reads nearer than a wall.
  if (near ? beside || off > kFarForAWall : far && clear) walls_.fix(side_, nearerMm, true);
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
    // With a rough heading, the drift is more urgent than the way ahead, which can be read at rest.
    const bool urgent = walls_.due(side) || estimate_.unsureOf(kHeadingRad, kRoughRad);
    if (side && (urgent || !walls_.due(0))) listenTo(side);
  }
}

// Taking the two walls in turn also measures the width between them.
int8_t ServoWatch::sideToWatch() const {
  const float headingRad = estimate_[kHeadingRad];
  const int8_t first = (fabsf(headingRad) > kTurnedAwayRad ? headingRad : -lastSide_) > 0 ? 1 : -1;
  if (walls_.due(first)) return first;
  if (walls_.due(-first)) return -first;
  return walls_[first] == Wall::Closed ? first : walls_[-first] == Wall::Closed ? -first : 0;
}
