#include "servo_walls.h"

namespace {

constexpr float kFarNoise = 0.035f;  // far off, it may be a wall's end
// A dash hears many echoes of one wall. They share its error, so each counts for less.
constexpr float kPassingNoiseMm = 15, kPassingDoubt = 2;
constexpr float kSpeedOfSoundSigma = 0.01f;
constexpr float kVagueMm = 45;  // the sigma of position at which a far echo may fit the wrong line
constexpr int16_t kNoEchoMm = 1000;  // off the grid, until something far ahead has answered
// Lines of the grid beyond the cell. In a long corridor, nothing else measures the distance.
constexpr uint8_t kFurthest = 2, kFurthestAhead = 7;
constexpr float kStartCellSigma = 0.025f;  // of a cell

float noiseMm(const Span& line, bool passing) {
  const float farMm = greater(kFarNoise * line.mm, line.sigmaMm);
  return passing ? kPassingNoiseMm + kPassingDoubt * farMm : ServoWalls::kNoiseMm + farMm;
}

}  // namespace

void ServoWalls::begin() {
  const ServoSettings& servo = settings_.servo;
  estimate_.reset(kSensorAimRad, servo.doubtDeg * kDegree);
  estimate_.reset(kBeamEdgeRad, servo.doubtDeg * kDegree);
  estimate_.addNoise(kBeamEdgeRad, servo.beamDeg * kDegree, 0);
  // The warm-up has faced every side of this cell, so the cell in the settings is no mere guess.
  for (uint8_t size = kLengthMm; size <= kWidthMm; ++size) {
    estimate_.correct(Measurement::only(StateIndex(size)), 0, kStartCellSigma * settings_.cellMm);
  }
  memset(believed_, 0, sizeof believed_);
  rotate(0);
}

void ServoWalls::enterNextCell() {
  memset(believed_, 0, sizeof believed_);
  believed_[2] = Wall::Open;
  beginReport();
}

void ServoWalls::rotate(int8_t quarters) {
  Wall before[4];
  memcpy(before, believed_, sizeof before);
  for (uint8_t i = 0; i < 4; ++i) believed_[i] = before[(i + quarters) & 3];
  due_ = bitOf(0);
  offGridMm_ = kNoEchoMm;
  beginReport();
}

void ServoWalls::expect(uint8_t known) {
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

void ServoWalls::record(int8_t side, Wall wall) {
  believed_[side & 3] = wall;
  packed_ = (packed_ & ~(3 << shiftOf(side))) | uint8_t(wall) << shiftOf(side);
  waive(side);
}

float ServoWalls::sonarCells() const {
  return (estimate_[kAlongMm] + settings_.sensors[kFront].forwardMm) / settings_.cellMm;
}

int8_t ServoWalls::squareDeg(int8_t side) const {
  return side * 90 -
         int8_t(within((estimate_[kHeadingRad] - estimate_[kSensorAimRad]) * (1 / kDegree), 35));
}

float ServoWalls::nearerMm(int8_t side, int16_t rangeMm) const {
  const SensorSettings& shaft = settings_.sensors[kFront];
  const float towardMm =
      side ? side * (estimate_[kLeftMm] + shaft.leftMm + shaft.forwardMm * estimate_[kHeadingRad])
           : estimate_[kAlongMm] + shaft.forwardMm;
  return estimate_.faceMm(axisOf(side)) - towardMm - (rangeMm + settings_.servo.armMm);
}

void ServoWalls::fix(int8_t side, float echoNearerMm, bool passing) {
  const StateIndex axis = axisOf(side);
  const int8_t sign = side < 0 ? -1 : 1;
  const Span line = estimate_.lineBeyond(axis, sign, -echoNearerMm);
  if (!side && line.cells) return fixByFarEcho(line, echoNearerMm, passing);
  // An echo from a little beyond the wall ahead is that wall's, as the scan has decided.
  const float innovation = echoNearerMm + line.mm;
  const float offMm = side ? fabsf(innovation) : innovation;
  if (line.cells > kFurthest || offMm > kEchoSlack * settings_.cellMm) return;
  const float leverMm = side ? settings_.sensors[kFront].forwardMm : 0;
  estimate_.correct(Measurement{axis, leverMm, kHeadingRad, kNoState}.toLine(sign),
                    sign * innovation, noiseMm(line, passing));
}

// What answers from far ahead may be furniture, so only its first echo counts as a line. The later
// ones measure how far the robot went.
void ServoWalls::fixByFarEcho(const Span& line, float echoNearerMm, bool passing) {
  const float beforeMm = nearerMm(0, 0), rangeMm = beforeMm - echoNearerMm;
  const float offLineMm = echoNearerMm + line.mm, cellMm = estimate_.cellMm();
  const float furtherMm = wrapped(offLineMm - offGridMm_, cellMm);
  const bool heardBefore = offGridMm_ != kNoEchoMm && fabsf(furtherMm) < kEchoSlack * cellMm;
  const Measurement toLine = Measurement::only(kAlongMm).toLine(1);
  if (estimate_.unsureOf(kAlongMm, kVagueMm)) {
    // The robot may mistake the line. But the scale of its dashes also corrects those behind it.
    const float goneMm = firstRangeMm_ - rangeMm;
    if (heardBefore && goneMm > 0 && goneMm < 2 * cellMm) {
      if (goneMm < cellMm / 2) return;
      estimate_.correct(Measurement::only(kDistanceError), furtherMm / goneMm,
                        kPassingNoiseMm / goneMm);
      offGridMm_ = kNoEchoMm;
      return;
    }
  } else if (heardBefore && fabsf(furtherMm) < 1.5f * kVagueMm) {
    return estimate_.correct(toLine, furtherMm, 2 * kPassingNoiseMm + kSpeedOfSoundSigma * line.mm);
  } else if (line.cells <= kFurthestAhead && fabsf(offLineMm) < kEchoSlack * cellMm) {
    estimate_.correct(toLine, offLineMm, noiseMm(line, passing));
  }
  offGridMm_ = offLineMm + nearerMm(0, 0) - beforeMm;
  firstRangeMm_ = rangeMm;
}
