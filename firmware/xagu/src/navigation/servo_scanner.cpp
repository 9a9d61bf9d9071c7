#include "servo_scanner.h"

namespace {

constexpr int8_t kStepDeg = 4;         // of the search for an edge
constexpr int8_t kTryDeg = 16;         // between looks for a wall: less than any beam's half
constexpr int8_t kWidestLookDeg = 98;  // which not every servo reaches, so it is only a second try
constexpr int8_t kFurthestEdgeDeg = 75, kNoEdge = 127;
constexpr int16_t kSameWallMm = 20;  // a slanted wall reads long by less, and a corner by more
constexpr int16_t kWallsEndMm = 14;  // and so may the wall's own end, when it is near
constexpr int16_t kFaintMm = 40;     // that the first echo may have read long by
constexpr uint8_t kMissedNoiseDeg = 5;
constexpr uint8_t kEdgeNoiseDeg = 3;  // those steps, and a wall up to 4 degrees askew
constexpr int8_t kPostAsideDeg = 20;  // more than the heading is ever out after a dash
// The sigmas past which a known wall is looked at. A heading that is so far out puts the robot
// 20 mm aside in the next cell, which is under half of its room to spin.
constexpr uint8_t kSureDeg = 3, kSureMm = 16;

}  // namespace

void ServoScanner::prepare() {
  beforeSpin_ = false;
  const bool unsure = needsHeading() || walls_.unsureOfPlace(kLeftMm, kSureMm);
  const int8_t side = walls_[1] == Wall::Closed ? 1 : -(walls_[-1] == Wall::Closed);
  const int8_t deg = unsure * side * kSideLookDeg;
  if (deg != ranger_.lookDeg()) ranger_.look(deg, false);
}

void ServoScanner::begin(bool beforeSpin) {
  beforeSpin_ = beforeSpin;
  step_ = Step::Choose;
}

bool ServoScanner::scan() {
  if (step_ == Step::Choose) return !chooseSide();
  if (step_ == Step::Take) {
    take();
  } else if (ranger_.looked()) {
    step_ == Step::Find ? found() : edge();
  }
  return false;
}

OUT_OF_LINE bool ServoScanner::needsHeading() const {
  return beforeSpin_ ? walls_.headingIsRough() : walls_.unsureOfHeading(kSureDeg);
}

// Whether the wall on this side should measure the heading. A corner would prolong a side wall's
// echo, so there the wall ahead does. Alone, that may be furniture that stands at any angle.
OUT_OF_LINE bool ServoScanner::givesHeading(int8_t side) const {
  if (!needsHeading()) return false;
  return side ? !walls_.closed(0) : walls_.hasSideWall() || walls_.headingIsRough();
}

bool ServoScanner::worthALook(int8_t side) const {
  if (looked_ & ServoWalls::bitOf(side)) return false;
  if (walls_.due(side) && walls_.clearOfPosts(side)) return true;
  if (walls_[side] != Wall::Closed || (side && abs(walls_.sonarPercent()) > kWallEnd)) return false;
  return walls_.due(side) || givesHeading(side) ||
         walls_.unsureOfPlace(ServoWalls::axisOf(side), kSureMm);
}

// Begins on the side that takes the least swing. Returns false if none is left.
bool ServoScanner::chooseSide() {
  const int8_t deg = ranger_.lookDeg(), way = deg > 0 ? 1 : -1;
  const bool aside = abs(deg) > kSideLookDeg / 2;
  const int8_t order[] = {int8_t(aside * way), int8_t(!aside * way), int8_t(-way)};
  for (const int8_t side : order) {
    if (!worthALook(side)) continue;
    side_ = side;
    tries_ = 0;
    return find(), true;
  }
  walls_.waive(1), walls_.waive(-1);
  return false;
}

// Looks for a wall: square on first, and then further and further to either side.
void ServoScanner::find() {
  step_ = Step::Find;
  const int8_t offDeg = (tries_ + 1) / 2 * (tries_ % 2 ? kTryDeg : -kTryDeg);
  const int8_t mostDeg = tries_ ? kWidestLookDeg : kSideLookDeg;
  const int16_t deg = walls_.squareDeg(side_) + offDeg;
  ranger_.look(deg > mostDeg ? mostDeg : deg < -mostDeg ? -mostDeg : deg, true);
}

void ServoScanner::found() {
  const int16_t nearerMm = walls_.nearerMm(side_, wallMm_ = ranger_.heardMm());
  const int8_t off = walls_.percentOfCell(nearerMm);
  const Wall known = walls_[side_];
  // A post reads further than a wall.
  const bool clear = walls_.clearOfPosts(side_);
  const bool mayBePost = side_ && known == Wall::Open;
  const int8_t furthest = mayBePost ? kPostBeyond : side_ || tries_ ? kEchoSlack : kClearAhead;
  seemsFar_ = off < -kFarForAWall;
  seemsNear_ = off > kPostBeyond;
  if (!wallMm_ || off < -furthest || mayBeWallsEnd(nearerMm)) {
    // With a rough heading, what answers from beyond may be the end of any wall.
    const bool beyond = !tries_ && wallMm_ && off < -kEchoSlack && !walls_.headingIsRough();
    if (beyond) walls_.fix(side_, nearerMm, false);
    // A wall that should be there is looked for widely. The way ahead is made sure of.
    if (++tries_ < (known == Wall::Closed ? 5 : side_ || beyond ? 1 : 3)) return find();
    // Then the robot has turned further from a side wall than the servo can follow.
    if (side_ && known == Wall::Closed) {
      correctByEdge(side_ * (kSideLookDeg + kStepDeg), -side_, kMissedNoiseDeg);
      walls_.loosen(kLeftMm, kSureMm);
    }
    // A known wall that was sought only to steer by is no reading, if it does not answer.
    return conclude(walls_.due(side_) ? Wall::Open : Wall::Unknown);
  }
  foundDeg_ = ranger_.lookDeg();
  // A wall that is found well aside shows a spin that went wrong, unless a gyro measured it.
  // If it reads long, only its end has answered.
  if (!kHasGyro && tries_ && known == Wall::Closed && !seemsFar_) {
    walls_.loosen(kHeadingRad, foundDeg_ - walls_.squareDeg(side_));
  }
  // A drift that the filter did not foresee comes from a heading that it has wrong.
  if (!kHasGyro && side_ && abs(off) > kPostBeyond) walls_.loosen(kHeadingRad, off / 2);
  step_ = Step::Take;
  edges_ = 0;
  // The edge also tells a post from a wall.
  const bool suspect = (seemsFar_ || tries_) && clear && known != Wall::Closed;
  if (!suspect && !givesHeading(side_)) return;
  // First on the side away from the nearer post.
  const bool postToLeft = tries_ ? tries_ % 2 : walls_.placeMm(kLeftMm) > 0;
  beginEdge(side_ ? -side_ : postToLeft ? -1 : 1);
}

// If the robot has turned away from a side wall, only the wall's end answers. That reads long, and
// its edge is where the wall's would be if the robot stood square.
bool ServoScanner::mayBeWallsEnd(int16_t nearerMm) const {
  if (!side_ || !seemsFar_ || !walls_.closed(side_)) return false;
  const bool looksForward = tries_ && tries_ % 2 == (side_ < 0);
  return looksForward || (walls_.headingIsRough() && !walls_.mayHaveDrifted(nearerMm));
}

void ServoScanner::beginEdge(int8_t way) {
  way_ = way;
  step_ = Step::FirstPing;
  const int16_t deg = tries_ ? foundDeg_ : walls_.squareDeg(side_) + way * (beamDeg() - kStepDeg);
  ranger_.look(ServoWalls::reachable(deg), false);
}

void ServoScanner::edge() {
  const int16_t longerMm = ranger_.heardMm() - wallMm_;
  const int16_t sameMm = walls_.clearOfPosts(side_) ? kSameWallMm : kWallsEndMm;
  const bool heard = ranger_.heardMm() && longerMm < sameMm && longerMm > -kFaintMm;
  const int8_t deg = ranger_.lookDeg();
  // An echo is lost now and then, which would pass for the edge.
  pingedAgain_ = !heard && !pingedAgain_ && step_ != Step::Inward;
  if (pingedAgain_) return;
  if (step_ == Step::FirstPing) step_ = heard ? Step::Outward : Step::Inward;
  const int8_t stepDeg = step_ == Step::Outward ? way_ * kStepDeg : -way_ * kStepDeg;
  const int16_t pastDeg = way_ * (deg - foundDeg_);
  int8_t edgeDeg = deg - stepDeg / 2;
  if (heard == (step_ == Step::Outward)) {
    if (pastDeg >= 0 && pastDeg < kFurthestEdgeDeg && abs(deg + stepDeg) <= kWidestLookDeg) {
      return ranger_.look(deg + stepDeg, false);
    }
    edgeDeg = kNoEdge;
  }
  step_ = Step::Take;
  if (side_) return weighEdgeAside(edgeDeg);
  if (edges_++) return weighEdgesAhead(edgeDeg);
  firstEdgeDeg_ = edgeDeg;
  beginEdge(-way_);
}

// A post sounds like a wall that faces it, but it stands well to one side.
void ServoScanner::weighEdgeAside(int8_t deg) {
  const int8_t postDeg = seemsFar_ ? kPostAsideDeg * 3 / 5 : kPostAsideDeg;
  const bool post = deg != kNoEdge && !walls_.closed(side_) && lateDeg(deg, way_) > postDeg;
  post ? conclude(Wall::Open) : weighEdge(deg, way_);
}

// A post's echo is faint, so it is lost sooner to both sides than a wall's. Anything else that is
// as faint, or is nearly straight ahead, is in the way but says nothing of the heading.
void ServoScanner::weighEdgesAhead(int8_t lastDeg) {
  if (lastDeg != kNoEdge && firstEdgeDeg_ != kNoEdge && (seemsFar_ || tries_)) {
    const uint8_t widthDeg = abs(lastDeg - firstEdgeDeg_);
    const int8_t leftDeg = (lastDeg + firstEdgeDeg_) / 2 - walls_.squareDeg(0);
    const bool faint = widthDeg < beamDeg() * 5 / 3 - kStepDeg / 2;
    const uint8_t asideDeg = abs(leftDeg);
    const bool post =
        faint ? asideDeg > kPostAsideDeg / 2 && !seemsNear_ : asideDeg > kPostAsideDeg && seemsFar_;
    if (post && !walls_.closed(0)) return walls_.fixByPost(leftDeg, wallMm_), conclude(Wall::Open);
    if (faint || !givesHeading(0)) return;
  }
  weighEdge(firstEdgeDeg_, -way_);
  weighEdge(lastDeg, way_);
}

void ServoScanner::weighEdge(int8_t deg, int8_t way) {
  if (deg == kNoEdge) return;
  const int8_t late = lateDeg(deg, way);
  // Near a wall's end, that may answer for some degrees more.
  const uint8_t doubtDeg = late > 0 && !walls_.clearOfPosts(side_) ? late : 0;
  // An edge that no such echo explains, and that is far from its place, shows a wrong heading.
  if (!kHasGyro && !doubtDeg && abs(late) > 4 * kEdgeNoiseDeg) walls_.loosen(kHeadingRad, late / 3);
  correctByEdge(deg, way, kEdgeNoiseDeg + doubtDeg * 2 / 3);
}

OUT_OF_LINE int8_t ServoScanner::beamDeg() const {
  return clamp(estimate_[kBeamEdgeRad] * (1 / kDegree), 0, 60);
}

// By how much the sonar swung further than expected before it lost the echo.
OUT_OF_LINE int8_t ServoScanner::lateDeg(int8_t deg, int8_t way) const {
  return -way * degOf(innovationOfEdge(deg, way), 99);
}

// The heading's innovation, if a sonar that swings that way loses the wall at that angle.
float ServoScanner::innovationOfEdge(int8_t deg, int8_t way) const {
  return radOf(side_ * 90 - deg) + scaled(way, estimate_[kBeamEdgeRad]) + estimate_[kSensorAimRad] -
         estimate_[kHeadingRad];
}

void ServoScanner::correctByEdge(int8_t deg, int8_t way, uint8_t noiseDeg) {
  estimate_.correct({kHeadingRad, float(-way), kBeamEdgeRad, kSensorAimRad},
                    innovationOfEdge(deg, way), radOf(noiseDeg));
}

void ServoScanner::take() {
  conclude(Wall::Closed);
  const int16_t nearerMm = walls_.nearerMm(side_, wallMm_);
  // Alone and far beyond its line, what stands ahead is furniture outside the maze.
  if (!side_ && !walls_.hasSideWall() && walls_.percentOfCell(nearerMm) < -kEchoSlack) {
    return walls_.distrustAhead();
  }
  // No echo comes early, or later than a post's. One that does shows that the robot is elsewhere.
  const int16_t surpriseMm =
      nearerMm > 0 ? nearerMm - 3 * ServoWalls::kNoiseMm : -nearerMm - walls_.mmOf(2 * kPostBeyond);
  if (surpriseMm > 0) walls_.loosen(ServoWalls::axisOf(side_), surpriseMm);
  walls_.fix(side_, nearerMm, false);
}

void ServoScanner::conclude(Wall found) {
  if (found != Wall::Unknown && walls_.clearOfPosts(side_)) walls_.record(side_, found);
  looked_ |= ServoWalls::bitOf(side_);
  step_ = Step::Choose;
}
