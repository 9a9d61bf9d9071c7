#include "servo_navigator.h"

namespace {

// What a spin's corners keep from a wall: on the line that the robot steers for, at its stop, and
// at the least.
constexpr float kLineSpareMm = 40, kSpareMm = 28, kLeastSpareMm = 19;
constexpr int8_t kFarPivotMm = 30;   // about one that is further off, a long spin gathers speed
constexpr float kLeastShiftMm = 12;  // that backing up and coming in again can make
// The direction of a corner from the middle of a body that is half as long again as it is wide.
constexpr Vec kCorner = {0.83f, 0.56f};
constexpr float kSteepestAimRad = 9 * kDegree, kSteepestSlantRad = 16 * kDegree;
constexpr float kMissedSpinRad = 12 * kDegree;
constexpr float kSpinAimRad = 4 * kDegree;  // so that the servo can still face a side wall
// Shares of a cell.
constexpr float kSonarStop = 0.03f;  // past the middle, where no post can pass for a wall
constexpr float kWatchEnd = 0.2f;    // from there, the sonar faces ahead as it enters the next cell
constexpr float kBackUp = 0.45f;     // to come in again at a slant
constexpr float kOpenRoom = 0.15f;   // that an open side adds, before a corner nears its posts
constexpr float kMostDrift = 0.1f;   // in the next cell, for the robot to roll on with no new aim
constexpr float kMostVeer = 0.15f;   // at its stop, for the robot to go on with a dash
constexpr float kBrakesFrom = 0.75f, kBrakesUntil = 0.3f;  // before the stop
constexpr float kNearWallsEnd = 0.36f;  // from the middle, where the end spoils a beam's edge

bool tellsWalls(const Leg& leg) { return leg.speedMmS & kTellsWalls; }
uint8_t knownWalls(const Leg& leg) { return tellsWalls(leg) ? leg.speedMmS : 0; }

}  // namespace

void ServoNavigator::begin() {
  walls_.begin();
  watch_.begin();
  justEntered_ = false;
}

void ServoNavigator::halt() {
  count_ = 0;
  phase_ = Phase::Begin;
  walls_.doubt(0);
  scanner_.forgetLooks();
}

// A tick has time for one heavy calculation, so the covariance grows only between echoes.
void ServoNavigator::observe(const Ranger& ranger, float) {
  if (++ticks_ < 4 || ranger.looked()) return;
  ticks_ = 0;
  estimate_.growCovariance();
}

void ServoNavigator::tick() { phase_ = run(); }

Fault ServoNavigator::fault() const {
  const bool inCorridor = fabsf(estimate_[kLeftMm]) < settings_.cellMm / 2;
  return inCorridor && !watch_.obstructed() ? Fault::None : Fault::Lost;
}

ServoNavigator::Phase ServoNavigator::run() {
  const float cellMm = settings_.cellMm, backMm = kBackUp * cellMm;
  switch (phase_) {
    case Phase::Begin: return beginLeg();
    case Phase::BackToScan: return motion_.roll(scanPlaceMm(), 0) ? beginScan() : phase_;
    case Phase::BackToWall: return motion_.roll(0, 0) ? beginScan() : phase_;
    case Phase::Scan: return scanner_.scan() ? afterScan() : phase_;
    case Phase::Back: return motion_.roll(-backMm, 0) ? Phase::Slant : phase_;
    case Phase::Slant: {
      const float slantRad = aimRad(spinLineMm(quarters_), backMm, kSteepestSlantRad);
      return motion_.spin(slantRad) ? Phase::Centre : phase_;
    }
    case Phase::Centre:
      return motion_.roll(spinPlaceMm(quarters_), 0, spinLineMm(quarters_)) ? beginSpin() : phase_;
    case Phase::Spin:
      scanner_.prepare();
      if (!motion_.spin(leg().cells && !quarters_ ? aimRad(0, cellMm, kSpinAimRad) : 0)) break;
      if (!leg().cells && !quarters_) walls_.expect(knownWalls(leg()));
      return overshootsSideWalls() ? Phase::BackToWall : beginScan();
    case Phase::Aim: {
      const float overMm =
          greater(-estimate_[kAlongMm], cellMm / 2) + goesStraightOn() * cellMm / 2;
      const float toRad = aimRad(spinLineMm(nextSpin()), overMm, kSteepestAimRad);
      return motion_.spin(toRad) ? Phase::Dash : phase_;
    }
    case Phase::Dash: return dash();
    case Phase::Brake: watch_.tick(); return motion_.coast() ? Phase::Aim : phase_;
  }
  return phase_;
}

ServoNavigator::Phase ServoNavigator::beginLeg() {
  entered_ = 0;
  if (queue_[0].step.isSegment()) return block(), phase_;  // this robot takes no curves
  walls_.beginReport();
  quarters_ = quartersOf(leg().turn);
  if (quarters_) return beginScan();
  if (!leg().cells) walls_.expect(knownWalls(leg()));
  if (walls_[0] != Wall::Open) walls_.doubt(0);
  if (walls_.anyDue()) scanner_.forgetLooks();
  // Backing up a little is quicker than turning to face each side.
  const bool unread = walls_[1] == Wall::Unknown || walls_[-1] == Wall::Unknown;
  return !leg().cells && unread && !walls_.clearOfPosts(1) ? Phase::BackToScan : beginScan();
}

ServoNavigator::Phase ServoNavigator::beginScan() {
  scanner_.begin(quarters_ || (entered_ && !goesStraightOn() && !walls_.anyDue()));
  return Phase::Scan;
}

ServoNavigator::Phase ServoNavigator::afterScan() {
  if (quarters_) return planSpin();
  // A spin that has missed by far is made good, and measured again.
  if (!justEntered_ && !aimedAgain_ && fabsf(estimate_[kHeadingRad]) > kMissedSpinRad) {
    aimedAgain_ = true;
    walls_.doubt(0);
    scanner_.forgetLooks();
    return Phase::Spin;
  }
  if (!legGoesOn() || walls_[0] != Wall::Open) {
    endLeg(walls_.packed(), legGoesOn());
    return Phase::Begin;
  }
  if (walls_.packed()) report(walls_.packed());
  enterNextCell();
  return Phase::Aim;
}

// A long body needs room at its sides to turn. If it has none, the robot backs up the way that it
// came, and comes in again at a slant. Any other opening behind it may lead out of the maze.
ServoNavigator::Phase ServoNavigator::planSpin() {
  if (abs(quarters_) == 2) quarters_ = quartersOf(Turn::About);
  const bool canShift = fabsf(estimate_[kLeftMm] - spinLineMm(quarters_)) > kLeastShiftMm;
  return crampedByMm(quarters_, kLeastSpareMm) > 0 && canShift && justEntered_ ? Phase::Back
                                                                               : Phase::Centre;
}

// A half turn is one spin if there is room. A timed one may end far out to either side, so it also
// needs a near pivot, and both side walls to measure that by. Otherwise it is two quarters, with a
// scan between.
ServoNavigator::Phase ServoNavigator::beginSpin() {
  const bool checked = kSensesTurns || (walls_[1] == Wall::Closed && walls_[-1] == Wall::Closed &&
                                        abs(settings_.reckoning.pivotMm[0]) < kFarPivotMm);
  const bool inTwo = abs(quarters_) == 2 && (crampedByMm(quarters_, kLeastSpareMm) > 0 || !checked);
  const int8_t quarters = inTwo ? quarters_ / 2 : quarters_;
  estimate_.rotateFrame(quarters);
  walls_.rotate(quarters);
  scanner_.forgetLooks();
  quarters_ -= quarters;
  justEntered_ = aimedAgain_ = false;
  return Phase::Spin;
}

ServoNavigator::Phase ServoNavigator::dash() {
  watch_.tick();
  if (!aimedAgain_ && veersOff()) return aimedAgain_ = true, Phase::Brake;
  const bool read = !walls_.anyDue();
  if (read) report(walls_.packed());
  const bool rollsOn = read && walls_[0] == Wall::Open && goesStraightOn() && onCourse();
  const int8_t spin = nextSpin();
  const float toMm = rollsOn ? settings_.cellMm : read ? spinPlaceMm(spin) : scanPlaceMm();
  if (motion_.roll(toMm, 0, spinLineMm(spin))) return beginScan();
  if (rollsOn && walls_.sonarCells() > kWatchEnd) enterNextCell();
  return phase_;
}

void ServoNavigator::enterNextCell() {
  leaveCell(walls_.packed());
  estimate_.enterNextCell();
  walls_.enterNextCell();
  walls_.expect(legGoesOn() ? 0 : knownWalls(leg()));
  watch_.enterNextCell(tellsWalls(leg()));
  scanner_.forgetLooks();
  justEntered_ = true;
  aimedAgain_ = false;
}

bool ServoNavigator::goesStraightOn() const {
  return legGoesOn() || (count_ > 1 && leg(1).turn == Turn::None && leg(1).cells);
}

// Whether the robot would be near the centre line in the next cell, and is sure of that.
bool ServoNavigator::onCourse() const {
  const float mm = settings_.cellMm - estimate_[kAlongMm], mostMm = kMostDrift * settings_.cellMm;
  const float offRad = estimate_[kHeadingRad] - aimRad(0, mm, kQuarterTurnRad);
  const bool canMeasure = walls_[1] == Wall::Closed || walls_[-1] == Wall::Closed;
  return fabsf(offRad) * mm < mostMm && !(canMeasure && estimate_.unsureOf(kLeftMm, mostMm / 2));
}

// Whether a side wall has shown that the robot will come into this cell too far aside to steer
// back.
bool ServoNavigator::veersOff() const {
  const float mm = -estimate_[kAlongMm], cellMm = settings_.cellMm;
  const float leftMm = estimate_[kLeftMm] + mm * estimate_[kHeadingRad];
  return mm > kBrakesUntil * cellMm && mm < kBrakesFrom * cellMm &&
         fabsf(leftMm - spinLineMm(nextSpin())) > kMostVeer * cellMm &&
         leftMm * estimate_[kHeadingRad] > 0;
}

// Whether a spin has left the sonar too near the end of the walls that must give it the heading.
bool ServoNavigator::overshootsSideWalls() const {
  const bool hasWall = walls_[1] == Wall::Closed || walls_[-1] == Wall::Closed;
  return hasWall && walls_[0] != Wall::Closed && walls_.sonarCells() > kNearWallsEnd &&
         estimate_.unsureOf(kHeadingRad, kSpinAimRad);
}

// The heading that brings the robot to a line that is parallel to the centre line.
float ServoNavigator::aimRad(float toLeftMm, float overMm, float mostRad) const {
  return within((toLeftMm - estimate_[kLeftMm]) / overMm, mostRad);
}

// The nearest place at which the sonar is clear of the posts, and the tail of any wall behind.
float ServoNavigator::scanPlaceMm() const {
  const float cellMm = settings_.cellMm, shaftMm = settings_.sensors[kFront].forwardMm;
  const float lastMm = lesser((kClearOfPosts - DashMotion::kNearCentre) * cellMm - shaftMm, 0);
  const float firstMm = lesser(kSonarStop * cellMm - shaftMm, 0);
  const float placeMm = clamp(estimate_[kAlongMm], firstMm, lastMm);
  return justEntered_ ? placeMm : greater(placeMm, -float(settings_.spinRoomMm));
}

// With room either way, it turns about to the left, as its warm-up has measured those spins best.
int8_t ServoNavigator::quartersOf(Turn turn) const {
  if (turn == Turn::About) return crampedByMm(-2, kSpareMm) < crampedByMm(2, kSpareMm) ? -2 : 2;
  return turn == Turn::Left ? 1 : -(turn == Turn::Right);
}

int8_t ServoNavigator::nextSpin() const {
  return legGoesOn() || count_ < 2 ? 0 : quartersOf(leg(1).turn);
}

float ServoNavigator::Room::nearestTo(float mm) const {
  return lowMm < highMm ? clamp(mm, lowMm, highMm) : (lowMm + highMm) / 2;
}

// A corner comes nearest to a wall as the body's diagonal is square to that wall, which happens
// once in each quarter. By then the middle of the body has moved round the pivot.
ServoNavigator::Room ServoNavigator::roomFor(int8_t quarters, StateIndex axis,
                                             float spareMm) const {
  const bool along = axis == kAlongMm;
  Vec turned = along ? kCorner : Vec{kCorner.y, kCorner.x};
  if (quarters < 0) turned.y = -turned.y;
  const float firstMm = motion_.spinShiftMm(axis, turned);
  const float secondMm =
      abs(quarters) == 2 ? motion_.spinShiftMm(axis, {-turned.x, turned.y}) : firstMm;
  const float roomMm =
      settings_.spinRoomMm + (estimate_.sizeMm(axis) - settings_.cellMm) / 2 - spareMm;
  const float openMm = kOpenRoom * settings_.cellMm;
  const bool openLow = walls_[along ? 2 : -1] == Wall::Open,
             openHigh = walls_[!along] == Wall::Open;
  return {-roomMm - (openLow ? openMm : 0) - lesser(firstMm, secondMm),
          roomMm + (openHigh ? openMm : 0) - greater(firstMm, secondMm)};
}

// How far the robot would have to be to one side, to have room for this spin.
float ServoNavigator::crampedByMm(int8_t quarters, float spareMm) const {
  const Room room = roomFor(quarters, kLeftMm, spareMm);
  // Where the robot will be once the spin has brought it square.
  const float leftMm =
      estimate_[kLeftMm] + motion_.spinShiftMm(kLeftMm, {1, -estimate_[kHeadingRad]});
  return greater(greater(room.lowMm - leftMm, leftMm - room.highMm), 0);
}

// The stop from which this spin leaves the robot on the new centre line, as nearly as there is
// room. With no spin, it is the stop that suits a quarter turn either way.
float ServoNavigator::spinPlaceMm(int8_t quarters) const {
  const Vec turned = abs(quarters) == 2 ? Vec{-1, 0} : Vec{0, float(quarters)};
  return roomFor(quarters, kAlongMm, kSpareMm).nearestTo(-motion_.spinShiftMm(kAlongMm, turned));
}

// How far left of the centre line the robot should come in, for this spin.
float ServoNavigator::spinLineMm(int8_t quarters) const {
  return quarters ? roomFor(quarters, kLeftMm, kLineSpareMm).nearestTo(0) : 0;
}
