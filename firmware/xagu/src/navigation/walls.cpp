#include "walls.h"

#include <string.h>

namespace {

constexpr bool kHasFlanks = !Ranger::kLooksRound;
constexpr int8_t kVotesToDecide = 2;  // so that one outlier decides nothing
constexpr uint8_t kLooksToFault = 4;
constexpr float kDullestWall = 1.07f + Ranger::kFrontSpread;  // times its range

// Echoes from beyond the cell.
constexpr float kGridDoubt = 1.5f;    // successive echoes of one wall share their error
constexpr float kNearestLine = 0.6f;  // of a cell; nearer, a wall's end is out of the beam

// Shares of a cell.
constexpr float kJointSlack = 0.07f;     // further off than expected, it may be a joint
constexpr float kNoJointsHeard = 0.12f;  // short of the centre: from here they are out of its beam
constexpr float kTooNear = 0.25f;        // for something ahead that it has no room to stop for
constexpr float kFarTooSoon = 0.45f;     // for that to be the wall which it expects
// Half a cell at two and a half standard deviations: it can no longer say which cell it is in.
constexpr float kTooUnsure = 0.2f;

}  // namespace

void Walls::begin(float spinLagRad) {
  if (Ranger::kLooksRound) fading_.begin(settings_.reckoning.beamRad, spinLagRad);
  flanks_.begin();
  obstructedLooks_ = halfBlindLooks_ = 0;
  forgetAll();
}

OUT_OF_LINE void Walls::forgetAll() {
  if (kHasFlanks) flanks_.forget();
  enterNextCell();
}

void Walls::forgetVotes() { memset(ballots_, 0, sizeof ballots_); }

void Walls::enterNextCell() {
  forgetVotes();
  if (kHasFlanks) flanks_.enterNextCell();
  estimate_.renew(kFrontWallError, Ranger::kFrontSpread);
  sinceFrontFixMm_ = Ranger::kFixSpacingMm;
}

void Walls::takeTurn() {
  if (++turn_ == kFront + 1 + Estimate::kStages) turn_ = 0;
  mayFix_ = Ranger::kRare ? 0xFF : 1 << turn_;
  if (turn_ > kFront) {
    estimate_.growCovariance(turn_ - kFront - 1);
  } else if (!kCurves && kHasFlanks && flanks_.fixByEnd()) {
    mayFix_ = 0;
  }
}

void Walls::look(const Ranger& ranger, float gainedMm, Course course) {
  // A tick has time for one heavy sum, so the three walls and the covariance take turns. A wall's
  // end jumps the queue. Echoes are rare enough not to wait.
  mayFix_ = 0;
  if (!estimate_.settle() && !(kCurves && flanks_.fixByEnd())) takeTurn();
  if (Ranger::kLooksRound) fading_.listen(ranger);
  if (kCurves)
    aheadMm_ = clamp(greater(ranger.rangeMm(kFront), ranger.rangeMm(kFrontRight)), 0, 255);
  if (course == Course::Spin) return;
  const bool square = isSquare(estimate_), straight = !kCurves || course == Course::Straight;
  const float lateMm = gainedMm * Ranger::kAgeTicks;
  add(sinceFrontFixMm_, fabsf(gainedMm));
  for (uint8_t beam = kLeft; beam <= kRight && kHasFlanks; ++beam) {
    if (!ranger.fresh(beam)) continue;
    const Wall wall = flanks_.look(beam, ranger.rangeMm(beam), lateMm, mayFix_ >> beam & 1);
    if (wall != Wall::Unknown && straight) vote(beam, wall == Wall::Closed);
  }
  if (ranger.fresh(kFront) && straight) lookAhead(ranger, estimate_[kAlongMm] - lateMm, square);
}

void Walls::lookAhead(const Ranger& ranger, float alongMm, bool square) {
  const SensorSettings& left = settings_.sensors[kFront];
  const uint8_t rightBeam = Ranger::kSecondFront;
  const SensorSettings& right = settings_.sensors[rightBeam];
  const float leftMm = ranger.rangeMm(kFront) * left.aimForward;
  const float rightMm = ranger.rangeMm(rightBeam) * right.aimForward;
  const float rangeMm = (leftMm + rightMm) / 2, cellMm = settings_.cellMm;
  const float expectedMm = faceMm(settings_) - alongMm - (left.forwardMm + right.forwardMm) / 2;

  const bool obstructed =
      rangeMm < kTooNear * cellMm && rangeMm < expectedMm - kFarTooSoon * cellMm;
  persists(obstructedLooks_, obstructed, kLooksToFault);
  const bool closed = rangeMm < kDullestWall * expectedMm + kWallSlack * cellMm;
  const bool inReach = alongMm > -Ranger::kFrontReach * cellMm;
  // The joint of two side walls lies where a wall ahead would, but further off for being aside.
  const bool mayBeJoint = Ranger::kRangesPosts && alongMm < -kNoJointsHeard * cellMm &&
                          rangeMm > expectedMm + kJointSlack * cellMm;
  if ((Odometer::kDrifts || Ranger::kLooksRound) && square && (!inReach || !closed || mayBeJoint)) {
    fixByGrid(rangeMm, expectedMm);
  }
  if (!inReach) return;
  if (closed && mayBeJoint) {
    ballots_[kFront].latest = Wall::Closed;  // reason enough to stop, and to look from nearer
    return;
  }
  // The front pair face the same wall, so one cannot find it while the other sees nothing.
  const bool oneBlind = lesser(leftMm, rightMm) < 0.4f * cellMm && rangeMm > 2 * cellMm;
  persists(halfBlindLooks_, oneBlind, kLooksToFault);
  vote(kFront, closed || oneBlind);
  if (!square || seen(kFront) != Wall::Closed || !closed) return;

  if (Ranger::kLooksRound) frontMm_ = ranger.raw(kFront);
  if (!(mayFix_ >> kFront & 1) || sinceFrontFixMm_ < Ranger::kFixSpacingMm) return;
  sinceFrontFixMm_ = 0;
  const float depthMm = expectedMm + Ranger::kDepthMm;
  const float surprise = expectedMm + estimate_[kFrontWallError] * depthMm - rangeMm;
  estimate_.correct({kAlongMm, -depthMm, kFrontWallError, kNothing}, surprise,
                    kRangeNoiseMm + Ranger::kFrontNoise * depthMm);
}

// Whatever echoes from ahead stands on a line of the grid: a wall, or a wall's end to one side.
void Walls::fixByGrid(float rangeMm, float expectedMm) {
  const float cellMm = settings_.cellMm;
  if (rangeMm < kNearestLine * cellMm) return;
  const float asideMm =
      squared(faceMm(settings_)) / (4 * rangeMm);  // half of what a wall's end adds
  const float offMm = expectedMm + asideMm - rangeMm;
  const float surprise = wrapped(offMm, cellMm);
  const float noiseMm = kGridDoubt * (kPostSlackMm + asideMm + Ranger::kFrontSpread * rangeMm);
  if (fabsf(surprise) < kWallSlack * cellMm) {
    estimate_.correct(Measure::only(kAlongMm), surprise, noiseMm);
  }
}

void Walls::turn(int8_t quarters) {
  if (Ranger::kLooksRound && seen(kFront) == Wall::Closed) fading_.leave(quarters, frontMm_);
  estimate_.turnFrame(quarters);
}

void Walls::vote(uint8_t beam, bool closed) {
  Ballot& ballot = ballots_[beam];
  ballot.latest = closed ? Wall::Closed : Wall::Open;
  const int8_t votes = ballot.votes + (closed ? 1 : -1);
  if (votes < -kVotesToDecide || votes > kVotesToDecide) return;
  ballot.votes = votes;
  if (votes == kVotesToDecide || votes == -kVotesToDecide) ballot.seen = ballot.latest;
}

void Walls::takeSilenceAheadAsOpen() {
  Ballot& ahead = ballots_[kFront];
  if (ahead.latest != Wall::Closed && ahead.votes <= 0) ahead.latest = ahead.seen = Wall::Open;
}

bool Walls::worthWaiting() const {
  return Ranger::kSeesBesideItself ? !complete() : seen(kFront) == Wall::Unknown;
}

bool Walls::complete() const {
  for (uint8_t beam = kLeft; beam <= kFront; ++beam) {
    if (seen(beam) == Wall::Unknown && settings_.sensors[beam].inputPin != kNoPin) return false;
  }
  return true;
}

uint8_t Walls::packed() const {
  return uint8_t(seen(kLeft)) | uint8_t(seen(kFront)) << 2 | uint8_t(seen(kRight)) << 4;
}

Fault Walls::fault(float leftMm) const {
  if (halfBlindLooks_ >= kLooksToFault) return Fault::FrontSensor;
  const float tooUnsureMm = kTooUnsure * settings_.cellMm;
  const bool inCorridor =
      fabsf(leftMm) < faceMm(settings_) &&
      !(Odometer::kDrifts && !Ranger::kLooksRound && estimate_.unsureOf(kLeftMm, tooUnsureMm));
  return inCorridor && obstructedLooks_ < kLooksToFault ? Fault::None : Fault::Lost;
}
