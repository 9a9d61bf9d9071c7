#include "beams.h"

namespace {

constexprT float kEndNoiseMm = TUNE(2, 3.5f);  // as a wall's end is placed, and the beam aimed
constexprT float kNoiseMm = TUNE(3, 2.5f);
constexprT float kSpreadMm = TUNE(4, 6);
constexprT float kDrift = TUNE(5, 0.15f);
constexprT float kOnWall = TUNE(6, 0.33f);
constexprT float kFurthestMm = TUNE(7, 125);  // beyond, a wall's colour matters more than its place
constexprT float kEndSlackMm = TUNE(8, 40);
constexprT float kLongestStepMm = 45;  // of a spot in a tick; more is a jump to another line

float lightAt(float rangeMm) { return 1 / squared(rangeMm + Ranger::kDepthMm); }

}  // namespace

void Beams::forget() {
  for (Flank& flank : flanks_) flank.wallMm = 0, flank.onWall = flank.ended = false;
}

void Beams::enterNextCell() {
  for (Flank& flank : flanks_) flank.spot.alongMm -= settings_.cellMm;
}

bool Beams::fixByEnd() {
  Flank& flank = flanks_[!flanks_[kLeft].ended];
  if (!flank.ended) return false;
  flank.ended = false;
  const Spot& spot = flank.spot;
  const Quantity along = Quantity(!spot.across);
  const float beforeMm = estimate_[along];
  estimate_.correct({along, spot.slant, spot.across, kNothing, spot.perRad}, flank.endSurpriseMm,
                    kEndNoiseMm);
  // The two ends of a corridor come together, and the second must not correct the same error.
  Flank& other = flanks_[kRight];
  if (other.spot.across == spot.across) other.endSurpriseMm -= estimate_[along] - beforeMm;
  return true;
}

Wall Beams::look(uint8_t beam, float rangeMm, float lateMm, bool mayFix) {
  const SensorSettings& sensor = settings_.sensors[beam];
  const float cellMm = settings_.cellMm;
  const Vec lens = outOf(estimate_.facing(), sensor.forwardMm - lateMm, sensor.leftMm);
  const Vec aim = outOf(estimate_.facing(), sensor.aimForward, sensor.aimLeft);
  const Quantity across = Quantity(fabsf(aim.y) > fabsf(aim.x)), along = Quantity(!across);
  const float squareness = aim[across], slant = aim[along] / squareness;
  // To the next face that is turned toward it.
  const float halfMm = copysignf(cellMm / 2, squareness);
  const float faceAtMm = copysignf(faceMm(settings_), squareness);
  const float gapMm = wrapped(faceAtMm - halfMm - estimate_[across] - lens[across], cellMm) + halfMm;
  const float leverMm = lens[along] + gapMm * slant, spotMm = estimate_[along] + leverMm;
  const float turning = across ? 1 : -1;
  // The curve was measured at the slant of a corridor's wall, and light goes as its cosine.
  const float depthMm = rangeMm + Ranger::kDepthMm;
  const float readMm = rangeMm + depthMm * (fabsf(squareness / sensor.aimLeft) - 1) / 2;
  const float surprise = gapMm - readMm * squareness;
  const bool near = (squareness > 0 ? -surprise : surprise) < kWallSlack * 0.87f * cellMm;

  Flank& flank = flanks_[beam];
  float stepMm = spotMm - flank.spot.alongMm;
  if (across != flank.spot.across || fabsf(stepMm) > kLongestStepMm) {
    flank.wallMm = stepMm = 0;
    flank.onWall = flank.ended = false;
  }
  flank.spot = {across, spotMm, -slant, -turning * (lens[across] + gapMm + slant * leverMm)};
  const bool inSight = near && rangeMm < kFurthestMm;
  watchForEnd(flank, rangeMm, stepMm, inSight);

  // A spot beyond a post may lie behind the wall that leaves that post.
  const float offMiddleMm = wrapped(spotMm, cellMm);
  const bool onWall = inSight && fabsf(offMiddleMm) < kOnWall * cellMm &&
                      fabsf(surprise) < kWallSlack * cellMm &&
                      fabsf(offMiddleMm - gapMm * slant) < cellMm / 2;
  const Quantity offset = beam == kLeft ? kLeftWallMm : kRightWallMm;
  if (onWall && !flank.onWall) estimate_.renew(offset, kSpreadMm);
  flank.onWall = onWall;
  if (onWall && mayFix && fabsf(spotMm - flank.fixedMm) > Ranger::kFixSpacingMm) {
    flank.fixedMm = spotMm;
    estimate_.correct({across, turning * leverMm, kHeadingRad, offset},
                      surprise + estimate_[offset], kNoiseMm);
  }
  return fabsf(spotMm) > kMidWall * cellMm ? Wall::Unknown : near ? Wall::Closed : Wall::Open;
}

// A beam is half past a wall's end when it has half the light, whatever the wall's colour.
void Beams::watchForEnd(Flank& flank, float rangeMm, float stepMm, bool near) {
  const float cellMm = settings_.cellMm;
  const float pastEndMm = wrapped(flank.spot.alongMm + copysignf(faceMm(settings_), stepMm), cellMm);
  const float halfLitMm = 1.414f * flank.wallMm + 0.414f * Ranger::kDepthMm;
  if (flank.wallMm > 0 && rangeMm > halfLitMm) {
    const float after = lightAt(rangeMm);
    const float since = (lightAt(halfLitMm) - after) / (lightAt(flank.lastMm) - after);
    flank.endSurpriseMm = lesser(since, 1) * stepMm - pastEndMm;
    flank.ended = fabsf(flank.endSurpriseMm) < kEndSlackMm;
    flank.wallMm = 0;
  } else if (flank.wallMm > 0) {
    // It follows a wall that drifts away, but not the plunge at its end.
    flank.wallMm = lesser(rangeMm, flank.wallMm + kDrift * fabsf(stepMm));
  } else if (near && pastEndMm * stepMm < 0 && rangeMm < flank.lastMm + kRangeNoiseMm) {
    flank.wallMm = rangeMm;
  }
  flank.lastMm = rangeMm;
}
