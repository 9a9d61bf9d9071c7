#include "walls.h"

#include <string.h>

namespace {

constexpr int8_t kVotesToDecide = 2;  // so that one outlier decides nothing
constexpr int8_t kNoCell = 100;
constexpr uint8_t kLooksToFault = 4;
constexpr float kSquareRad = 14 * kDegree;
// Readings from one spot share their error, so only a new spot is new evidence.
constexpr float kFixSpacingMm = 7;
constexpr float kPostSlackMm = 6;
// Infrared falls off as if from this far behind the lens.
constexpr float kLensDepthMm = 13;
// A sonar hears a wall for this share of its range past the wall's end.
constexpr float kSonarSpread = 0.3f;

// Shares of a cell.
constexpr float kMidWall = 0.29f;  // either side of a wall's middle, clear of the posts
constexpr float kSideSlack = 0.26f;
constexpr float kEdgeSlack = 0.33f;
constexpr float kInfraredReach = 0.64f;  // from how far short of the centre a front wall shows
constexpr float kSonarReach = 0.4f;      // any sooner, and the posts answer

}  // namespace

void Walls::begin() {
  obstructedLooks_ = oneEyedLooks_ = 0;
  forgetAll();
}

void Walls::forgetAll() {
  for (Flank& flank : flanks_) flank = {kFixSpacingMm, 0, 0, 0, kNoCell};
  edgeNoiseMm_ = 0;
  enterNextCell();
}

void Walls::forgetVotes() { memset(ballots_, 0, sizeof ballots_); }

void Walls::enterNextCell() {
  forgetVotes();
  for (Flank& flank : flanks_) {
    flank.fixedCell = flank.fixedCell == 0 ? -1 : kNoCell;
    flank.lastSpotMm -= settings_.cellMm;
  }
  estimate_.renew(kFrontWallError, sonar() ? 0.01f : 0.08f);
  sinceFrontFixMm_ = kFixSpacingMm;
  hasFrontSkew_ = false;
}

void Walls::look(const Eyes& eyes, float gainedMm, bool turning) {
  // A tick has time for one heavy sum, so the three walls and the spreading take turns. A wall's
  // end jumps the queue. Echoes are rare enough not to wait.
  turn_ = (turn_ + 1) % 4;
  mayFix_ = sonar() ? 0xFF : turn_ < kFront ? 1 << kLeft | 1 << kRight : 1 << turn_;
  if (turn_ == 3) {
    estimate_.spread();
  } else if (edgeNoiseMm_ > 0) {
    estimate_.correct({kAlongMm, -edgeSlant_, kLeftMm, kNothing}, edgeSurpriseMm_, edgeNoiseMm_);
    edgeNoiseMm_ = mayFix_ = 0;
  }
  if (turning) return;
  const bool square = fabsf(estimate_[kHeadingRad]) < kSquareRad;
  const float lateMm = gainedMm * eyes.ageTicks();
  sinceFrontFixMm_ += fabsf(gainedMm);
  for (uint8_t eye = kLeft; eye <= kRight; ++eye) {
    flanks_[eye].sinceFixMm += fabsf(gainedMm);
    if (eyes.fresh(eye)) lookAside(eye, eyes.rangeMm(eye), estimate_[kAlongMm] - lateMm, square);
  }
  if (eyes.fresh(kFront)) lookAhead(eyes, estimate_[kAlongMm] - lateMm, square);
}

void Walls::lookAside(uint8_t eye, float rangeMm, float alongMm, bool square) {
  const SensorSettings& sensor = settings_.sensors[eye];
  const float cellMm = settings_.cellMm, heading = estimate_[kHeadingRad];
  // A sonar hears the nearest point of a wall, whichever way it points.
  const float side = eye == kLeft ? 1 : -1;
  const float aimForward = sonar() ? 0 : sensor.aimForward - heading * sensor.aimLeft;
  const float aimLeft = sonar() ? side : sensor.aimLeft + heading * sensor.aimForward;
  const float gapMm =
      side * faceMm() - estimate_[kLeftMm] - sensor.leftMm - heading * sensor.forwardMm;
  const float expectedMm = gapMm / aimLeft;
  const float leverMm = sensor.forwardMm + expectedMm * aimForward;
  const float spotMm = alongMm + leverMm - heading * sensor.leftMm;
  const bool near = rangeMm < expectedMm + kSideSlack * cellMm;

  const int8_t cell = spotMm < -cellMm / 2 ? -1 : spotMm > cellMm / 2;
  const bool midWall = fabsf(spotMm - cell * cellMm) < kMidWall * cellMm;
  if (midWall && cell == 0) vote(eye, near);
  if (!square) return;
  watchForWallEnd(eye, rangeMm, spotMm, near);

  Flank& flank = flanks_[eye];
  if (!near || !(mayFix_ >> eye & 1) || flank.sinceFixMm < kFixSpacingMm) return;
  const Quantity offset = eye == kLeft ? kLeftWallMm : kRightWallMm;
  if (midWall && flank.fixedCell != cell) {
    estimate_.renew(offset, sonar() ? 3.5f : 6);
    flank.fixedCell = cell;
  }
  // A post fills only part of the beam, so it can say that it is too close but never too far.
  const bool onlyPost = seen(eye) == Seen::Open && glimpsed(kFront) != Seen::Closed;
  if (!midWall && (!onlyPost || rangeMm > expectedMm - kPostSlackMm)) return;
  flank.sinceFixMm = 0;
  const float surprise = gapMm - rangeMm * aimLeft + (midWall ? estimate_[offset] : 0);
  estimate_.correct({kLeftMm, leverMm, kHeadingRad, midWall ? offset : kNothing}, surprise,
                    midWall ? 2 : kPostSlackMm);
}

// Walls end at posts, so a range that falls away tells how far along the robot is.
void Walls::watchForWallEnd(uint8_t eye, float rangeMm, float spotMm, bool near) {
  Flank& flank = flanks_[eye];
  const float cellMm = settings_.cellMm;
  const float postMm = spotMm < 0 ? -cellMm / 2 : cellMm / 2;
  float endMm = postMm + settings_.wallMm / 2;
  // A beam is half past the end when it has half the light, whatever the wall's colour.
  const float halfLitMm = 1.414f * (flank.wallRangeMm + kLensDepthMm) - kLensDepthMm;
  const bool gone = sonar() ? !near : rangeMm > halfLitMm;
  if (flank.wallRangeMm > 0 && gone) {
    float share = 0.5f;
    if (sonar()) {
      endMm += kSonarSpread * flank.wallRangeMm;
    } else {
      const float before = 1 / squared(flank.lastRangeMm + kLensDepthMm);
      share = (before - 1 / squared(halfLitMm + kLensDepthMm)) /
              (before - 1 / squared(rangeMm + kLensDepthMm));
    }
    const float stepMm = spotMm - flank.lastSpotMm;
    const float surprise = endMm - (flank.lastSpotMm + share * stepMm);
    if (stepMm > 0 && fabsf(surprise) < kEdgeSlack * cellMm) {
      edgeSurpriseMm_ = surprise;
      // A slanted beam finds the end later from nearer the wall, so two ends give the offset too.
      edgeSlant_ = sonar() ? 0 : settings_.sensors[eye].aimForward / settings_.sensors[eye].aimLeft;
      edgeNoiseMm_ = (sonar() ? 9 : 2.5f) + 0.35f * stepMm;
    }
    flank.wallRangeMm = 0;
  } else if (near &&
             (flank.wallRangeMm > 0 || (spotMm < endMm && rangeMm < flank.lastRangeMm + 2))) {
    // It follows a wall that drifts away, but not the plunge at its end.
    const float driftMm = 0.15f * fabsf(spotMm - flank.lastSpotMm);
    flank.wallRangeMm =
        flank.wallRangeMm > 0 ? lesser(rangeMm, flank.wallRangeMm + driftMm) : rangeMm;
  }
  flank.lastRangeMm = rangeMm;
  flank.lastSpotMm = spotMm;
}

void Walls::lookAhead(const Eyes& eyes, float alongMm, bool square) {
  const SensorSettings& left = settings_.sensors[kFront];
  const uint8_t rightEye = sonar() ? kFront : kFrontRight;
  const SensorSettings& right = settings_.sensors[rightEye];
  const float leftMm = eyes.rangeMm(kFront) * left.aimForward;
  const float rightMm = eyes.rangeMm(rightEye) * right.aimForward;
  const float rangeMm = (leftMm + rightMm) / 2, cellMm = settings_.cellMm;
  const float expectedMm = faceMm() - alongMm - (left.forwardMm + right.forwardMm) / 2;

  const bool obstructed = rangeMm < 0.25f * cellMm && rangeMm < expectedMm - 0.45f * cellMm;
  persists(obstructedLooks_, obstructed, kLooksToFault);
  if (alongMm < -(sonar() ? kSonarReach : kInfraredReach) * cellMm) return;
  const bool closed = rangeMm < 1.08f * expectedMm + kSideSlack * cellMm;
  // The front pair face the same wall, so one cannot find it while the other sees nothing.
  const bool oneBlind = lesser(leftMm, rightMm) < 0.4f * cellMm && rangeMm > 2 * cellMm;
  persists(oneEyedLooks_, oneBlind, kLooksToFault);
  vote(kFront, closed || oneBlind);
  if (!square || seen(kFront) != Seen::Closed || !closed) return;

  hasFrontSkew_ = !sonar() && fabsf(alongMm) < kFixSpacingMm;
  if (hasFrontSkew_) {
    const float spanMm = left.leftMm - right.leftMm + rangeMm * (left.aimLeft - right.aimLeft);
    frontSkewRad_ = (left.forwardMm + leftMm - right.forwardMm - rightMm) / spanMm;
  }
  if (!(mayFix_ >> kFront & 1) || sinceFrontFixMm_ < kFixSpacingMm) return;
  sinceFrontFixMm_ = 0;
  const float depthMm = expectedMm + kLensDepthMm;
  const float surprise = expectedMm + estimate_[kFrontWallError] * depthMm - rangeMm;
  estimate_.correct({kAlongMm, -depthMm, kFrontWallError, kNothing}, surprise,
                    2 + (sonar() ? 0.01f : 0.05f) * depthMm);
}

void Walls::squareUp() {
  const float surprise = frontSkewRad_ - estimate_[kHeadingRad];
  if (hasFrontSkew_) estimate_.correct(Measure::only(kHeadingRad), surprise, 2.5f * kDegree);
  hasFrontSkew_ = false;
}

void Walls::vote(uint8_t eye, bool closed) {
  Ballot& ballot = ballots_[eye];
  ballot.latest = closed ? Seen::Closed : Seen::Open;
  const int8_t votes = ballot.votes + (closed ? 1 : -1);
  if (votes < -kVotesToDecide || votes > kVotesToDecide) return;
  ballot.votes = votes;
  if (votes == kVotesToDecide || votes == -kVotesToDecide) ballot.seen = ballot.latest;
}

void Walls::takeSilenceAheadAsOpen() {
  Ballot& ahead = ballots_[kFront];
  if (ahead.latest != Seen::Closed && ahead.votes <= 0) ahead.latest = ahead.seen = Seen::Open;
}

bool Walls::worthWaiting() const { return sonar() ? !complete() : seen(kFront) == Seen::Nothing; }

bool Walls::complete() const {
  for (const Ballot& ballot : ballots_) {
    if (ballot.seen == Seen::Nothing) return false;
  }
  return true;
}

uint8_t Walls::packed() const {
  return uint8_t(seen(kLeft)) | uint8_t(seen(kFront)) << 2 | uint8_t(seen(kRight)) << 4;
}

Fault Walls::fault() const {
  if (oneEyedLooks_ >= kLooksToFault) return Fault::FrontSensor;
  // Half a cell at two and a half standard deviations: it can no longer say which cell it is in.
  const float tooUnsureMm = 0.2f * settings_.cellMm;
  const bool inCorridor = fabsf(estimate_[kLeftMm]) < faceMm() &&
                          (hasEncoders(settings_) || !estimate_.unsureOf(kLeftMm, tooUnsureMm));
  return inCorridor && obstructedLooks_ < kLooksToFault ? Fault::None : Fault::Lost;
}
