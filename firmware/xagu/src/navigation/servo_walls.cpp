#include "servo_walls.h"

namespace {

constexpr uint8_t kFarNoiseShare = 28;  // one part in this; far off, it may be a wall's end
// A dash hears many echoes of one wall. They share its error, so each counts for less.
constexpr uint8_t kPassingNoiseMm = 15, kPassingDoubt = 2;
constexpr uint8_t kPostNoiseMm = 20;
constexpr uint8_t kCrookedMm = 20;  // by which a wall that stands askew may read long
constexpr int8_t kDegPerSine = 60;  // up to 35 degrees
constexpr uint8_t kVagueMm = 60;    // the sigma of place at which a far echo may fit the wrong line
constexpr uint8_t kSameEchoMm = 65;  // from where the last was, while the place is not vague
constexpr int16_t kNoEchoMm = 1000;  // off the grid, until something far ahead has answered
// Lines of the grid beyond the cell. In a long corridor, nothing else measures the distance.
constexpr uint8_t kFurthest = 2, kFurthestAhead = 7;
constexpr float kRoughRad = 6.5f * kDegree;  // a little under half of the narrowest beam
constexpr float kStartCellSigma = 0.025f;    // of a cell

}  // namespace

void ServoWalls::begin() {
  const ServoSettings& servo = settings_.servo;
  const float doubtRad = radOf(servo.doubtDeg);
  estimate_.reset(kSensorAimRad, doubtRad);
  estimate_.reset(kBeamEdgeRad, doubtRad);
  estimate_.set(kBeamEdgeRad, radOf(servo.beamDeg));
  // The warm-up has faced every side of this cell, so the cell in the settings is no mere guess.
  for (uint8_t size = kLengthMm; size <= kWidthMm; ++size) {
    estimate_.correct(Measurement::only(StateIndex(size)), 0, kStartCellSigma * settings_.cellMm);
  }
  memset(believed_, 0, sizeof believed_);
  rotate(0);
}

void ServoWalls::enterNextCell() {
  --farCells_;
  memcpy(lastCell_, believed_, sizeof believed_);
  memset(believed_, 0, sizeof believed_);
  believed_[2] = Wall::Open;
  beginReport();
}

void ServoWalls::returnToLastCell() {
  memcpy(believed_, lastCell_, sizeof believed_);
  due_ = 0;
}

OUT_OF_LINE void ServoWalls::rotate(int8_t quarters) {
  Wall before[4];
  memcpy(before, believed_, sizeof before);
  for (uint8_t i = 0; i < 4; ++i) believed_[i] = before[(i + quarters) & 3];
  due_ = bitOf(0);
  offGridMm_ = kNoEchoMm;
  beginReport();
}

OUT_OF_LINE void ServoWalls::expect(uint8_t known) {
  due_ = bitOf(0);
  for (int8_t side = -1; side <= 1; ++side) {
    const Wall wall = Wall((known >> shiftOf(side) & 3) % 3);
    if (wall == Wall::Unknown) {
      doubt(side);
    } else {
      believed_[side & 3] = wall;
    }
  }
}

bool ServoWalls::hasWallAfter(int8_t quarters) const {
  for (int8_t side = quarters - 1; side <= quarters + 1; ++side) {
    if (closed(side)) return true;
  }
  return false;
}

OUT_OF_LINE bool ServoWalls::due(int8_t side) const { return due_ & bitOf(side); }

OUT_OF_LINE void ServoWalls::doubt(int8_t side) { due_ |= bitOf(side); }

OUT_OF_LINE void ServoWalls::record(int8_t side, Wall wall) {
  believed_[side & 3] = wall;
  packed_ = (packed_ & ~(3 << shiftOf(side))) | uint8_t(wall) << shiftOf(side);
  waive(side);
}

OUT_OF_LINE int16_t ServoWalls::placeMm(StateIndex axis) const {
  return whole(estimate_[axis], 9999);
}

OUT_OF_LINE int8_t ServoWalls::headingDeg() const { return degOf(estimate_[kHeadingRad], 99); }

OUT_OF_LINE bool ServoWalls::unsureOf(StateIndex state, float sigma) const {
  return estimate_.unsureOf(state, sigma);
}

OUT_OF_LINE bool ServoWalls::unsureOfHeading(uint8_t sigmaDeg) const {
  return unsureOf(kHeadingRad, radOf(sigmaDeg));
}

OUT_OF_LINE bool ServoWalls::headingIsRough() const { return unsureOf(kHeadingRad, kRoughRad); }

OUT_OF_LINE bool ServoWalls::unsureOfPlace(StateIndex axis, uint8_t sigmaMm) const {
  return unsureOf(axis, sigmaMm);
}

OUT_OF_LINE int8_t ServoWalls::percentOfCell(int16_t mm) const {
  return whole(scaled(mm, 100) / settings_.cellMm, 120);
}

OUT_OF_LINE int16_t ServoWalls::mmOf(int8_t percentOfCell) const {
  return whole(scaled(percentOfCell, settings_.cellMm) * 0.01f, 9999);
}

OUT_OF_LINE int8_t ServoWalls::sonarPercent() const {
  return percentOfCell(placeMm(kAlongMm) + int16_t(settings_.sensors[kFront].forwardMm));
}

OUT_OF_LINE bool ServoWalls::clearOfPosts(int8_t side) const {
  return !side || abs(sonarPercent()) < kClearOfPosts;
}

OUT_OF_LINE int8_t ServoWalls::squareDeg(int8_t side) const {
  return side * 90 - degOf(estimate_[kHeadingRad] - estimate_[kSensorAimRad], 35);
}

OUT_OF_LINE int16_t ServoWalls::nearerMm(int8_t side, int16_t rangeMm) const {
  const SensorSettings& shaft = settings_.sensors[kFront];
  const int16_t shaftMm =
      side ? shaft.leftMm + shaft.forwardMm * estimate_[kHeadingRad] : shaft.forwardMm;
  const int16_t sonarMm = placeMm(axisOf(side)) + shaftMm, faceMm = estimate_.faceMm(axisOf(side));
  return faceMm - (side < 0 ? -sonarMm : sonarMm) - (rangeMm + settings_.servo.armMm);
}

OUT_OF_LINE bool ServoWalls::mayHaveDrifted(int16_t nearerMm) const {
  return unsureOfPlace(kLeftMm, abs(nearerMm + kCrookedMm) / 2);
}

OUT_OF_LINE void ServoWalls::loosen(StateIndex state, int16_t sigma) {
  estimate_.addNoise(state, 0, squared(scaled(sigma, state == kHeadingRad ? kDegree : 1)));
}

OUT_OF_LINE void ServoWalls::fix(int8_t side, int16_t echoNearerMm, bool passing) {
  const Span line = estimate_.lineBeyond(axisOf(side), side < 0 ? -1 : 1, -echoNearerMm);
  const int16_t lineMm = line.mm, sigmaMm = line.sigmaMm, slantMm = lineMm / kFarNoiseShare;
  const int16_t farMm = sigmaMm > slantMm ? sigmaMm : slantMm;
  const int16_t noiseMm = passing ? kPassingNoiseMm + kPassingDoubt * farMm : kNoiseMm + farMm;
  if (!side && line.cells) return fixByFarEcho(line.cells, echoNearerMm, lineMm, noiseMm);
  // An echo from a little beyond the wall ahead is that wall's, as the scan has decided.
  const int16_t offLineMm = echoNearerMm + lineMm;
  if (line.cells > kFurthest || percentOfCell(side ? abs(offLineMm) : offLineMm) > kEchoSlack)
    return;
  correct(side, offLineMm, noiseMm);
}

// A post is in line with a side wall. It answers only if the robot is heading far off its course.
void ServoWalls::fixByPost(int8_t leftDeg, int16_t rangeMm) {
  const int8_t side = leftDeg > 0 ? 1 : -1;
  const int16_t offLineMm = nearerMm(side, abs(leftDeg) * rangeMm / kDegPerSine);
  loosen(kLeftMm, offLineMm / 3);
  correct(side, offLineMm, kPostNoiseMm, rangeMm);
}

// `aheadMm` is how far ahead of the sonar the echo comes from.
OUT_OF_LINE void ServoWalls::correct(int8_t side, int16_t offLineMm, int16_t noiseMm,
                                     int16_t aheadMm) {
  const int8_t sign = side < 0 ? -1 : 1;
  const float leverMm = side ? settings_.sensors[kFront].forwardMm + aheadMm : 0;
  estimate_.correct(Measurement{axisOf(side), leverMm, kHeadingRad, kNoState}.toLine(sign),
                    sign * offLineMm, noiseMm);
}

// What answers from far ahead may be furniture, so only its first echo counts as a line. The later
// ones measure how far the robot went.
void ServoWalls::fixByFarEcho(uint8_t cells, int16_t echoNearerMm, int16_t lineMm,
                              int16_t noiseMm) {
  const int16_t beforeMm = nearerMm(0, 0), rangeMm = beforeMm - echoNearerMm;
  const int16_t offLineMm = echoNearerMm + lineMm, furtherMm = offLineMm - offGridMm_;
  const int16_t goneMm = firstRangeMm_ - rangeMm, slackMm = mmOf(kEchoSlack);
  const bool vague = !kOdometer.counts && unsureOfPlace(kAlongMm, kVagueMm);
  if (cells == farCells_ && abs(furtherMm) < (vague ? slackMm : kSameEchoMm)) {
    if (!vague) return correct(0, furtherMm, kPassingNoiseMm + lineMm / 50);
    // The robot may mistake the line. But the scale of its dashes also corrects those behind it.
    if (goneMm > 0 && goneMm < 7 * slackMm) {
      if (goneMm < 2 * slackMm) return;
      const float perMm = 1.f / goneMm;
      offGridMm_ = kNoEchoMm;
      return estimate_.correct(Measurement::only(kDistanceError), scaled(furtherMm, perMm),
                               kPassingNoiseMm * perMm);
    }
  } else if (!vague && cells <= kFurthestAhead && abs(offLineMm) < slackMm) {
    // The further it is from its line, the likelier it is to be furniture.
    correct(0, offLineMm, noiseMm + offLineMm / 8 * offLineMm / 10);
  }
  offGridMm_ = offLineMm + nearerMm(0, 0) - beforeMm;
  farCells_ = cells;
  if (!kOdometer.counts) firstRangeMm_ = rangeMm;  // needed only while the place is vague
}
