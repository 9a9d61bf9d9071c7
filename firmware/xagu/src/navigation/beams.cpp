#include "beams.h"

namespace {

constexpr Fine kDepth = Ranger::kDepthMm * kMm;
constexpr Fine kFurthest = 115 * kMm;    // beyond, a wall's colour matters more than its place
constexpr Fine kLongestStep = 45 * kMm;  // of a spot in a tick; more is a jump to another line
constexpr Ratio kOnWall = 0.38f * kOne;  // of a cell, either side of a wall's middle

// A wall's error is a share of its reach: its gap, and this much for where it stands.
constexpr Fine kStanding = 30 * kMm;
constexpr float kWallSpread = 0.11f, kWallNoise = 0.03f;

constexpr Ratio kRootSlope =
    0.57f * kOne;  // of range against the cosine of incidence, at about 30 degrees

constexpr Fine kEndSlack = 40 * kMm;
constexpr Fine kLatestStart = 20 * kMm;  // past where it expects the end, as a near post shows late
constexpr Fine kEndNoise = 1.3f * kMm;   // as a wall's end is placed
constexpr Ratio kAimNoise = kOne / 32;   // and as the beam is aimed, by 2 degrees
constexpr Ratio kDrift = 0.08f * kOne;   // of a wall's range a mm, as it stands askew
constexpr Ratio kLearning = kOne / 16;   // from each end, of how late they show

}  // namespace

void Beams::begin() {
  cell_ = fine(settings_.cellMm);
  face_ = fine(faceMm(settings_));
  for (uint8_t beam = kLeft; beam <= kRight; ++beam) {
    const SensorSettings& sensor = settings_.sensors[beam];
    Flank& flank = flanks_[beam];
    flank.lens[0] = fine(sensor.forwardMm), flank.lens[1] = fine(sensor.leftMm);
    flank.aim[0] = ratio(sensor.aimForward), flank.aim[1] = ratio(sensor.aimLeft);
  }
}

void Beams::forget() {
  for (Flank& flank : flanks_) flank.wall = flank.endNoise = 0, flank.onWall = false;
}

bool Beams::fixByEnd() {
  Flank& flank = flanks_[!flanks_[kLeft].endNoise];
  if (!flank.endNoise) return false;
  const Quantity along = Quantity(!flank.across);
  const float beforeMm = estimate_[along];
  estimate_.correct({along, plain(flank.perAcross), flank.across, kNothing, inMm(flank.perRad)},
                    inMm(flank.endSurprise), inMm(flank.endNoise));
  flank.endNoise = 0;
  // The two ends of a corridor come together, and the second must not correct the same error.
  Flank& other = flanks_[kRight];
  if (other.across == flank.across) other.endSurprise -= fine(estimate_[along] - beforeMm);
  return true;
}

void Beams::notePose(float lateMm) {
  facing_[0] = ratio(estimate_.facing().x), facing_[1] = ratio(estimate_.facing().y);
  const Fine late = fine(lateMm);
  for (uint8_t axis = 0; axis < 2; ++axis) {
    const Fine now = fine(wrapped(estimate_[Quantity(axis)], settings_.cellMm));
    place_[axis] = now - times(late, facing_[axis]);
  }
}

OUT_OF_LINE void Beams::turn(const int16_t* onBody, int16_t* inMaze) const {
  inMaze[0] = times(onBody[0], facing_[0]) - times(onBody[1], facing_[1]);
  inMaze[1] = times(onBody[0], facing_[1]) + times(onBody[1], facing_[0]);
}

OUT_OF_LINE Wall Beams::look(uint8_t beam, float rangeMm, float lateMm, bool mayFix) {
  if (beam == kLeft) notePose(lateMm);
  Flank& flank = flanks_[beam];
  const Fine cell = cell_, face = face_, range = fine(rangeMm);
  Fine lens[2];
  Ratio aim[2];
  turn(flank.lens, lens), turn(flank.aim, aim);
  const Quantity across = Quantity(size(aim[1]) > size(aim[0])), along = Quantity(!across);
  // Lengths across are taken the way that it looks, to the next face that is turned toward it.
  const int8_t way = aim[across] < 0 ? -1 : 1, turning = across ? way : -way;
  const Ratio squareness = size(aim[across]), lack = kOne - squareness;
  const Ratio secant = kOne + lack + times(lack, lack) / 5 * 7;  // to 0.5 %, as far as 45 degrees
  const Ratio slant = times(aim[along], secant);
  const Fine gap = folded(face - cell / 2 - way * (place_[across] + lens[across]), cell) + cell / 2;
  const Fine slide = times(gap, slant), lever = lens[along] + slide;
  const Fine spot = folded(place_[along] + lever, cell), expected = times(gap, secant);
  // The curve was measured at the slant of a corridor's wall, and light goes as its cosine.
  const Fine beyond =
      range + times(range + kDepth, times(squareness - size(flank.aim[1]), kRootSlope)) - expected;
  const Fine slack = times(cell, kWallSlack * kOne);
  const bool near = beyond < slack, inSight = near && range < kFurthest;

  Fine step = folded(spot - flank.spot, cell);
  const Fine receded = expected - flank.expected;
  if (across != flank.across || size(step) > kLongestStep || size(receded) > kLongestStep) {
    flank.wall = flank.endNoise = step = 0;
    flank.onWall = false;
  }
  if (flank.wall) flank.wall += receded;
  flank.across = across, flank.spot = spot, flank.expected = expected;
  flank.perAcross = -way * slant;
  flank.perRad = -turning * (way * lens[across] + gap + times(lever, slant));
  watchForEnd(flank, range, step, folded((step < 0 ? -spot : spot) + face, cell), inSight);

  // A spot beyond a post may lie behind the wall that leaves that post.
  const bool onWall = inSight && beyond > -slack && size(spot) < times(cell, kOnWall) &&
                      size(spot - slide) < cell / 2;
  const Quantity error = Quantity(kLeftWallMm + beam);
  if (onWall && !flank.onWall) estimate_.renew(error, kWallSpread);
  flank.onWall = onWall;
  if (onWall && mayFix && size(spot - flank.fixedSpot) > Fine(Ranger::kFixSpacingMm * kMm)) {
    flank.fixedSpot = spot;
    const float reachMm = inMm(gap + kStanding);
    estimate_.correct({across, -reachMm, error, kNothing, inMm(across ? lever : -lever)},
                      inMm(-way * times(beyond, squareness)) + estimate_[error] * reachMm,
                      kWallNoise * reachMm);
  }
  const bool inCell = size(fine(estimate_[kAlongMm]) + lever) < times(cell, kMidWall * kOne);
  if (!inCell) return Wall::Unknown;
  return near ? Wall::Closed : Wall::Open;
}

// A beam is half past a wall's end when it has half the light, whatever the wall's colour.
OUT_OF_LINE void Beams::watchForEnd(Flank& flank, Fine range, Fine step, Fine pastEnd, bool near) {
  const Fine before = flank.range, stride = size(step);
  flank.range = range;
  if (!flank.wall) {
    if (!near || !step || pastEnd > kLatestStart || range > before + Fine(kRangeNoiseMm * kMm))
      return;
    flank.wall = range;
  }
  // It follows a wall that drifts away, but not the plunge at its end.
  flank.wall += times(stride, kDrift);
  if (range < flank.wall) flank.wall = range;
  const Ratio nearness = over(flank.wall + kDepth, range + kDepth),
              light = times(nearness, nearness);
  if (light < kOne / 2) {
    const Fine since = times(stride, over(kOne / 2 - light, flank.light - light));
    const Fine early = since - pastEnd + flank.late;
    if (size(early) < kEndSlack) {
      flank.endSurprise = step < 0 ? -early : early;
      flank.endNoise = kEndNoise + times(flank.wall, kAimNoise);
      flank.late -= times(early, kLearning);
    }
    flank.wall = 0;
  }
  flank.light = light;
}
