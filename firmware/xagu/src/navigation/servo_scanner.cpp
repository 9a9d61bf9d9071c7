#include "servo_scanner.h"

namespace {

constexpr int8_t kStepDeg = 4;  // of the search for an edge
constexpr int8_t kTryDeg = 16;  // between looks for a wall: less than any beam's half
constexpr int8_t kFurthestEdgeDeg = 75;
constexpr int16_t kSameWallMm = 20;  // a slanted wall reads long by less, and a corner by more
constexpr int16_t kFaintMm = 40;     // that the first echo may have read long by
constexpr float kMissedNoiseRad = 5 * kDegree;
constexpr float kEdgeNoiseRad = 3 * kDegree;   // those steps, and a wall up to 4 degrees askew
constexpr float kPostAsideRad = 20 * kDegree;  // more than the heading is ever out after a dash
constexpr float kWallNoiseMm = 6, kFarNoise = 0.035f;  // far off, it may be a wall's end
// A dash hears many echoes of one wall. They share its error, so each counts for less.
constexpr float kPassingNoiseMm = 15, kPassingDoubt = 2.5f;
constexpr int16_t kSameEchoMm = 45, kNoEchoMm = 1000;  // off the grid, of something far ahead
constexpr uint8_t kObstructions = 2;
// Lines of the grid beyond the cell. In a long corridor, nothing else measures the distance.
constexpr uint8_t kFurthest = 2, kFurthestAhead = 7;
constexpr float kSpareMm = 28;       // for the wander of a spin
constexpr float kLeastShiftMm = 12;  // that backing up and coming in again can make
constexpr float kSteepestAimRad = 9 * kDegree, kSteepestSlantRad = 16 * kDegree;
// Shares of a cell.
constexpr float kSonarStop = 0.03f;  // past the middle, where no post can pass for a wall
constexpr float kBackUp = 0.45f;     // to come in again at a slant
constexpr float kWallSlack = 0.28f;
constexpr float kClearOfPosts = 0.17f;  // from the middle; further along, a post may answer
constexpr float kPostBeyond = 0.1f;     // how much further than a wall a post reads
constexpr float kFarForAWall = 0.06f;   // an echo this much further may be a post
constexpr float kWallEnd = 0.42f;       // from the middle, as far as a side wall is watched
constexpr float kTooNear = 0.12f;
constexpr float kStartCellSigma = 0.025f;

int8_t reachable(int16_t deg) {
  return deg > kSideLookDeg ? kSideLookDeg : deg < -kSideLookDeg ? -kSideLookDeg : deg;
}

StateIndex axisOf(int8_t side) { return side ? kLeftMm : kAlongMm; }

}  // namespace

void ServoScanner::begin() {
  const ServoSettings& servo = settings_.servo;
  estimate_.reset(kSensorAimRad, servo.doubtDeg * kDegree);
  estimate_.reset(kBeamEdgeRad, servo.doubtDeg * kDegree);
  estimate_.addNoise(kBeamEdgeRad, servo.beamDeg * kDegree, 0);
  // The warm-up has faced every side of this cell, so the cell in the settings is no mere guess.
  for (uint8_t size = kLengthMm; size <= kWidthMm; ++size) {
    estimate_.correct(Measurement::only(StateIndex(size)), 0, kStartCellSigma * settings_.cellMm);
  }
  memset(walls_, 0, sizeof walls_);
  obstructions_ = justEntered_ = 0;
  offGridMm_ = kNoEchoMm;
}

// A tick has time for one heavy calculation, so the covariance grows only between echoes.
void ServoScanner::observe(float) {
  if (++ticks_ < 4 || ranger_.looked()) return;
  ticks_ = 0;
  estimate_.growCovariance();
}

bool ServoScanner::beginLeg(const Leg& leg, int8_t& quarters) {
  // It turns about to the left, as those are the spins that its warm-up has just measured.
  quarters = leg.turn == Turn::Right ? -1 : -uint8_t(leg.turn) & 3;
  move_ = Move::None;
  if (!leg.cells) scanned_ = false;
  return true;
}

// A long body needs room at its sides to turn. If it has none, the robot backs up the way that it
// came, and comes in again at a slant. Any other opening behind it may lead out of the maze.
void ServoScanner::planRoom() {
  const float leftMm = estimate_[kLeftMm];
  const float roomMm = settings_.spinRoomMm + (estimate_.sizeMm(kLeftMm) - settings_.cellMm) / 2;
  const bool cramped = fabsf(leftMm) > greater(roomMm - kSpareMm, kLeastShiftMm) &&
                       wall(leftMm > 0 ? 1 : -1) != Wall::Open;
  move_ = cramped && justEntered_ ? Move::Back : Move::Centre;
}

bool ServoScanner::makeRoom() {
  const float backMm = kBackUp * settings_.cellMm;
  if (move_ == Move::Centre) return motion_.roll(0, 0);
  if (move_ == Move::Slant) {
    if (motion_.spin(aimRad_)) move_ = Move::Centre;
  } else if (motion_.roll(-backMm, 0)) {
    aimRad_ = aimRad(backMm, kSteepestSlantRad);
    move_ = Move::Slant;
  }
  return false;
}

void ServoScanner::beginSpin(int8_t way, int8_t) {
  Wall before[4];
  memcpy(before, walls_, sizeof before);
  for (uint8_t i = 0; i < 4; ++i) walls_[i] = before[(i + way) & 3];
  justEntered_ = false;
  offGridMm_ = kNoEchoMm;
}

DriveEvent ServoScanner::drive(StepQueue& steps) {
  const float cellMm = settings_.cellMm;
  if (move_ == Move::Aim) return motion_.spin(aimRad_) ? DriveEvent::LeftCell : DriveEvent::None;
  if (move_ == Move::Dash) {
    watch();
    const float stopMm = lesser(kSonarStop * cellMm - settings_.sensors[kFront].forwardMm, 0);
    return motion_.roll(stopMm, 0) ? DriveEvent::ScanDue : DriveEvent::None;
  }
  if (move_ == Move::Report) steps.report(packed_), scanned_ = true;
  if (!scanned_) return DriveEvent::ScanDue;
  if (!steps.legGoesOn() || wall(0) != Wall::Open) return DriveEvent::Stopped;
  scanned_ = false;
  aimRad_ = aimRad(cellMm, kSteepestAimRad);
  move_ = Move::Aim;
  return DriveEvent::None;
}

float ServoScanner::aimRad(float overMm, float mostRad) const {
  const float veerRad = kSteers ? 0 : estimate_[kVeerRadPerMm] * overMm / 2;
  return within(-estimate_[kLeftMm] / overMm - veerRad, mostRad);
}

void ServoScanner::enterNextCell() {
  watched_ = wall(1) == Wall::Closed ? 1 : -(wall(-1) == Wall::Closed);
  memset(walls_, 0, sizeof walls_);
  walls_[2] = Wall::Open;
  justEntered_ = true;
  move_ = Move::Dash;
}

void ServoScanner::beginLook() {
  packed_ = side_ = tries_ = 0;
  move_ = Move::Report;
  find();
}

bool ServoScanner::look(int8_t) {
  if (step_ == Step::Take) return take();
  if (!ranger_.looked()) return false;
  return step_ == Step::Find ? found() : edge();
}

// Looks for a wall: square on first, and then further and further to either side.
void ServoScanner::find() {
  step_ = Step::Find;
  const int8_t offDeg = (tries_ + 1) / 2 * (tries_ % 2 ? kTryDeg : -kTryDeg);
  ranger_.look(reachable(squareDeg() + offDeg), true);
}

bool ServoScanner::found() {
  const float off = offMm(side_, wallMm_ = ranger_.heardMm()) / settings_.cellMm;
  const Wall known = wall(side_);
  // A post reads further than a wall. Close to a post, only a known wall can be told from it.
  const bool clear = clearOfPosts(), mayBePost = !clear || (side_ && known == Wall::Open);
  const bool near =
      off > -(mayBePost ? kPostBeyond : kWallSlack) && (clear || known == Wall::Closed);
  if (!wallMm_ || !near) {
    if (!tries_ && wallMm_ && off < -kWallSlack) fix(side_, off * settings_.cellMm);
    // A wall that should be there is looked for widely. The way ahead is made sure of.
    if (++tries_ < (known == Wall::Closed ? 5 : side_ ? 1 : 3)) return find(), false;
    // Then the robot has turned further from a side wall than the servo can follow.
    if (side_ && known == Wall::Closed)
      correctByEdge(side_ * (kSideLookDeg + kStepDeg), -side_, kMissedNoiseRad);
    return conclude(Wall::Open);
  }
  seemsFar_ = off < -kFarForAWall;
  foundDeg_ = ranger_.lookDeg();
  // A wall that is found well aside shows a spin that went wrong, unless a gyro measured it.
  // If it reads long, only its end has answered.
  if (!kHasGyro && tries_ && known == Wall::Closed && !seemsFar_) {
    estimate_.addNoise(kHeadingRad, 0, squared((foundDeg_ - squareDeg()) * kDegree));
  }
  step_ = Step::Take;
  edges_ = 0;
  // A corner would prolong a side wall's echo, but then the wall ahead has told already.
  if (side_ && wall(0) == Wall::Closed && !(seemsFar_ && clear)) return false;
  // First on the side away from the nearer post.
  const bool postToLeft = tries_ ? tries_ % 2 : estimate_[kLeftMm] > 0;
  beginEdge(side_ ? -side_ : postToLeft ? -1 : 1);
  return false;
}

void ServoScanner::beginEdge(int8_t way) {
  way_ = way;
  step_ = Step::FirstPing;
  const int8_t beamDeg = clamp(estimate_[kBeamEdgeRad] * (1 / kDegree), 0, 60);
  ranger_.look(reachable(tries_ ? foundDeg_ : squareDeg() + way * (beamDeg - kStepDeg)), false);
}

bool ServoScanner::edge() {
  const int16_t longerMm = ranger_.heardMm() - wallMm_;
  const bool heard = ranger_.heardMm() && longerMm < kSameWallMm && longerMm > -kFaintMm;
  const int8_t deg = ranger_.lookDeg();
  if (step_ == Step::FirstPing) step_ = heard ? Step::Outward : Step::Inward;
  const int8_t stepDeg = step_ == Step::Outward ? way_ * kStepDeg : -way_ * kStepDeg;
  const int16_t pastDeg = way_ * (deg - foundDeg_);
  if (heard != (step_ == Step::Outward)) {
    const int8_t edgeDeg = deg - stepDeg / 2;
    const float lateRad = -way_ * innovationOfEdge(edgeDeg, way_);
    // A post sounds like a wall that faces it, but it stands well to one side.
    // It also reads further, so anything ahead at a wall's range is in the way, whatever it is.
    const bool post = side_ ? lateRad > (seemsFar_ ? 0.6f : 1) * kPostAsideRad
                            : -lateRad > kPostAsideRad && seemsFar_;
    if (post && !edges_ && wall(side_) != Wall::Closed) return conclude(Wall::Open);
    // Near a wall's end, that may answer for some degrees more.
    const float doubtRad = clearOfPosts() ? 0 : greater(lateRad, 0);
    correctByEdge(edgeDeg, way_, kEdgeNoiseRad + 0.6f * doubtRad);
  } else if (pastDeg >= 0 && pastDeg < kFurthestEdgeDeg && abs(deg + stepDeg) <= kSideLookDeg) {
    return ranger_.look(deg + stepDeg, false), false;
  }
  step_ = Step::Take;
  if (!side_ && !edges_++) beginEdge(-way_);
  return false;
}

// The heading's innovation, if a sonar that swings that way loses the wall at that angle.
float ServoScanner::innovationOfEdge(int8_t deg, int8_t way) const {
  return (side_ * 90 - deg) * kDegree + way * estimate_[kBeamEdgeRad] + estimate_[kSensorAimRad] -
         estimate_[kHeadingRad];
}

void ServoScanner::correctByEdge(int8_t deg, int8_t way, float noiseRad) {
  estimate_.correct({kHeadingRad, float(-way), kBeamEdgeRad, kSensorAimRad},
                    innovationOfEdge(deg, way), noiseRad);
}

bool ServoScanner::take() {
  // No echo comes early, so a wall that is too near shows that the robot is not where it believed.
  const float off = offMm(side_, wallMm_);
  estimate_.addNoise(axisOf(side_), 0, squared(greater(off - 3 * kWallNoiseMm, 0)));
  fix(side_, off);
  return conclude(Wall::Closed);
}

bool ServoScanner::clearOfPosts() const {
  const float sonarMm = estimate_[kAlongMm] + settings_.sensors[kFront].forwardMm;
  return !side_ || fabsf(sonarMm) < kClearOfPosts * settings_.cellMm;
}

// Records a wall, and goes on to the next. The order is ahead, right, left.
bool ServoScanner::conclude(Wall found) {
  if (clearOfPosts()) {
    walls_[side_ & 3] = found;
    packed_ |= uint8_t(found) << 2 * (1 - side_);
  }
  if (side_ > 0) return true;
  side_ = side_ ? 1 : -1;
  tries_ = 0;
  find();
  return false;
}

// During a dash, a side wall of the last cell gives the drift, and then the wall ahead the stop.
void ServoScanner::watch() {
  const float cellMm = settings_.cellMm;
  const float sonarMm = estimate_[kAlongMm] + settings_.sensors[kFront].forwardMm;
  const int8_t side = sonarMm < (kWallEnd - 1) * cellMm ? watched_ : 0;
  if (ranger_.lookDeg() != side * kSideLookDeg) return ranger_.look(side * kSideLookDeg, false);
  if (!ranger_.looked() || !ranger_.heardMm()) return;
  const float off = offMm(side, ranger_.heardMm());
  if (!side) {
    const bool close = ranger_.heardMm() < kTooNear * cellMm && off > kWallSlack * cellMm;
    persists(obstructions_, close, kObstructions);
  }
  // Until then, the posts on either side would answer.
  if (!side && sonarMm < -cellMm / 2) return;
  if (off > -kPostBeyond * cellMm || off < -kWallSlack * cellMm) fix(side, off);
}

int8_t ServoScanner::squareDeg() const {
  return side_ * 90 -
         int8_t(within((estimate_[kHeadingRad] - estimate_[kSensorAimRad]) * (1 / kDegree), 35));
}

// By how much an echo is nearer than this cell's wall on that side would be.
float ServoScanner::offMm(int8_t side, int16_t rangeMm) const {
  const SensorSettings& shaft = settings_.sensors[kFront];
  const float towardMm =
      side ? side * (estimate_[kLeftMm] + shaft.leftMm + shaft.forwardMm * estimate_[kHeadingRad])
           : estimate_[kAlongMm] + shaft.forwardMm;
  return estimate_.faceMm(axisOf(side)) - towardMm - (rangeMm + settings_.servo.armMm);
}

// Corrects the position by an echo from a line of the grid. What answers from far ahead may be
// furniture, so only its first echo counts as a line. The later ones measure how far the robot
// went.
void ServoScanner::fix(int8_t side, float nearerMm) {
  const StateIndex axis = axisOf(side);
  const int8_t sign = side < 0 ? -1 : 1;
  const Span line = estimate_.lineBeyond(axis, sign, -nearerMm);
  const float offLineMm = nearerMm + line.mm, farMm = greater(kFarNoise * line.mm, line.sigmaMm);
  const bool farAhead = !side && line.cells;
  const bool heardBefore = farAhead && fabsf(offLineMm - offGridMm_) < kSameEchoMm;
  const float innovation = heardBefore ? offLineMm - offGridMm_ : offLineMm;
  const bool tooFar = line.cells > (side ? kFurthest : kFurthestAhead);
  if (tooFar || fabsf(innovation) > kWallSlack * settings_.cellMm) return;
  const float leverMm = side ? settings_.sensors[kFront].forwardMm : 0;
  const float noiseMm =
      move_ == Move::Dash ? kPassingNoiseMm + kPassingDoubt * farMm : kWallNoiseMm + farMm;
  const float beforeMm = offMm(0, 0);
  estimate_.correct(Measurement{axis, leverMm, kHeadingRad, kNoState}.toLine(sign),
                    sign * innovation, noiseMm);
  if (farAhead && !heardBefore) offGridMm_ = offLineMm + offMm(0, 0) - beforeMm;
}

Fault ServoScanner::fault() const {
  const bool inCorridor = fabsf(estimate_[kLeftMm]) < settings_.cellMm / 2;
  return inCorridor && obstructions_ < kObstructions ? Fault::None : Fault::Lost;
}
