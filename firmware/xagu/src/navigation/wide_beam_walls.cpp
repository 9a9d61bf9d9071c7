#include "wide_beam_walls.h"

constexpr int8_t kNoCell = 100;
constexpr float kClearOfPosts = 0.44f;  // of a cell, either side of a wall's middle
constexpr float kHeardPastEnd = 0.3f;   // of its range: a half-beam of 17 degrees
constexpr float kWallEndNoiseMm = 13;   // that half-beam varies, and walls are cut long or short
constexpr float kJointNoiseMm = 10;     // where walls meet, one may stand 20 mm proud or short
// Of what a range is longer than expected. A slanted wall or a wall's end reads long, never short.
// But a robot that cannot measure its turns may really be veering off the wall, and must notice.
constexpr float kFaintNoise = kSensesTurns ? 0.7f : 0.35f;
constexpr float kStepNoise = 0.35f;  // of the step between two readings, with the end anywhere

// Echoes from beyond the cell.
constexpr uint8_t kFurthestLine = 3;  // of the grid; a beam is wider than a cell there
constexpr float kFarGateMm = 30;      // an echo further from any line has bounced
constexpr float kFarNoiseMm = 3;
constexpr float kFarSquareRad = 9 * kDegree;  // at more of a slant, corners answer before the wall
// Of a cell. A line whose place has a larger sigma cannot be told from furniture outside the maze.
constexpr float kVaguestLine = 0.09f;
// Of what a wall's end adds to a range. An end may be anywhere, and a wall may really be an end.
constexpr float kEndNoise = 0.4f, kNoEndNoise = 0.1f;

void WideBeamWalls::forget() {
  for (Side& side : sides_) side = {0, 0, 0, kNoCell, 0};
  endNoiseMm_ = 0;
}

void WideBeamWalls::enterNextCell() {
  for (Side& side : sides_) {
    side.fixedCell = side.fixedCell == 0 ? -1 : kNoCell;
    side.lastSpotMm -= estimate_.sizeMm(kAlongMm);
  }
  endLine_ = -1;
}

bool WideBeamWalls::fixByEnd() {
  if (!(endNoiseMm_ > 0)) return false;
  estimate_.correct(Measurement::only(kAlongMm).toLine(endLine_), endInnovationMm_, endNoiseMm_);
  endNoiseMm_ = 0;
  return true;
}

Wall WideBeamWalls::look(uint8_t beam, float rangeMm, float lateMm, bool mayFix) {
  const SensorSettings& sensor = settings_.sensors[beam];
  const float cellMm = estimate_.sizeMm(kAlongMm), heading = estimate_[kHeadingRad];
  const float sign = beam == kLeft ? 1 : -1;
  const float gapMm = sign * estimate_.faceMm(kLeftMm) - estimate_[kLeftMm] - sensor.leftMm -
                      heading * sensor.forwardMm;
  const float expectedMm = gapMm * sign;
  const float spotMm = estimate_[kAlongMm] - lateMm + sensor.forwardMm - heading * sensor.leftMm;
  const bool near = rangeMm < expectedMm + wallSlackMm(settings_.cellMm, estimate_, kLeftMm);

  const int8_t cell = spotMm < -cellMm / 2 ? -1 : spotMm > cellMm / 2;
  const float offMiddleMm = fabsf(spotMm - cell * cellMm);
  const bool votes = offMiddleMm < kMidWall * cellMm && cell == 0;
  const Wall wall = !votes ? Wall::Unknown : near ? Wall::Closed : Wall::Open;
  if (!isSquare(estimate_)) return wall;
  Side& side = sides_[beam];
  watchForWallEnd(side, rangeMm, spotMm, near);

  if (kOdometer.drifts && !near && fabsf(heading) < kFarSquareRad) {
    fixByFarWall(beam, cell, rangeMm, expectedMm, cellMm / 2 - offMiddleMm);
  }
  if (!near || !mayFix) return wall;
  const StateIndex offset = beam == kLeft ? kLeftWallMm : kRightWallMm;
  const bool onWall = offMiddleMm < kClearOfPosts * cellMm;
  if (onWall && (side.fixedCell != cell || side.fixedLine)) {
    estimate_.reset(offset, kRanger.sideSigmaMm);
    side.fixedCell = cell;
    side.fixedLine = 0;
  }
  const float innovation = gapMm - rangeMm * sign + (onWall ? estimate_[offset] : 0);
  const Measurement measurement = {kLeftMm, sensor.forwardMm, kHeadingRad,
                                   onWall ? offset : kNoState};
  const float faintMm = kFaintNoise * greater(-sign * innovation, 0);
  estimate_.correct(measurement.toLine(sign), innovation,
                    (onWall ? kRangeNoiseMm : kJointNoiseMm) + faintMm);
  return wall;
}

// Across open ground, whatever echoes from the side stands on a further line of the grid.
void WideBeamWalls::fixByFarWall(uint8_t beam, int8_t cell, float rangeMm, float expectedMm,
                                 float toPostMm) {
  Side& side = sides_[beam];
  const StateIndex offset = beam == kLeft ? kLeftWallMm : kRightWallMm;
  const float sign = beam == kLeft ? 1 : -1;
  const Span beyond = estimate_.lineBeyond(kLeftMm, sign, rangeMm - expectedMm);
  const int8_t line = beyond.cells;
  const float wallMm = expectedMm + beyond.mm;
  const float endAddsMm = squared(toPostMm) / (2 * wallMm);
  float longMm = rangeMm - wallMm - (side.fixedLine == line ? sign * estimate_[offset] : 0);
  const bool end = longMm > endAddsMm / 2;
  if (beyond.sigmaMm > kVaguestLine * settings_.cellMm) return;
  if (line < 1 || line > kFurthestLine || fabsf(longMm - end * endAddsMm) > kFarGateMm) return;
  if (side.fixedCell != cell || side.fixedLine != line) {
    estimate_.reset(offset, kRanger.sideSigmaMm + kRanger.frontSigma * wallMm + beyond.sigmaMm);
    side.fixedCell = cell;
    side.fixedLine = line;
    longMm = rangeMm - wallMm;
  }
  const Measurement measurement = {kLeftMm, settings_.sensors[beam].forwardMm, kHeadingRad, offset};
  estimate_.correct(measurement.toLine(sign), -sign * (longMm - end * endAddsMm),
                    kFarNoiseMm + (end ? kEndNoise : kNoEndNoise) * endAddsMm);
}

// Walls end at posts, so a range that falls away tells how far along the robot is.
void WideBeamWalls::watchForWallEnd(Side& side, float rangeMm, float spotMm, bool near) {
  const float cellMm = estimate_.sizeMm(kAlongMm), stepMm = spotMm - side.lastSpotMm;
  const int8_t line = spotMm < 0 ? -1 : 1;
  const float endMm = (line * cellMm + settings_.wallMm) / 2;
  if (side.wallRangeMm > 0 && !near) {
    const float innovation =
        endMm + kHeardPastEnd * side.wallRangeMm - (side.lastSpotMm + 0.5f * stepMm);
    if (stepMm > 0 && fabsf(innovation) < kEdgeSlack * cellMm) {
      endInnovationMm_ = innovation;
      endLine_ = line;
      endNoiseMm_ = kWallEndNoiseMm + kStepNoise * stepMm;
    }
    side.wallRangeMm = 0;
  } else if (near && (side.wallRangeMm > 0 ||
                      (spotMm < endMm && rangeMm < side.lastRangeMm + kRangeNoiseMm))) {
    // The range follows a wall that drifts away, but not the plunge at its end.
    const float driftedMm = side.wallRangeMm + kSteepestDrift * fabsf(stepMm);
    side.wallRangeMm = side.wallRangeMm > 0 ? lesser(rangeMm, driftedMm) : rangeMm;
  }
  side.lastRangeMm = rangeMm;
  side.lastSpotMm = spotMm;
}
