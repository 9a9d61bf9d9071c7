#include "estimate.h"

namespace {

// Variances that grow with each mm rolled or each radian turned.
constexpr float kAlongPerMm = 0.01f;
constexpr float kLeftPerMm = 0.005f;
constexpr float kHeadingPerMm = squared(0.25f * kDegree) / 180;
constexpr float kHeadingPerRad = squared(0.6f * kDegree);
constexpr float kPlacePerRad = 4;
constexpr float kWallSlantPerMm = 0.04f;
// Past this many standard deviations, a measurement is believed less the more it surprises.
constexpr float kOutlier = 2.5f;

}  // namespace

void Estimate::begin() {
  renew(kAlongMm, 8);
  renew(kLeftMm, 5);
  renew(kHeadingRad, 2 * kDegree);
  renew(kVeerRadPerMm, 0.01f / settings_.trackMm);
  renew(kTurnError, 0.02f);
  renew(kDistanceError, 0.008f);
  values_[kAlongMm] = settings_.tailMm - (settings_.cellMm - settings_.wallMm) / 2;
}

float Estimate::advance(Travel travel, float curvature) {
  const float mm = travel.forward * (1 + values_[kDistanceError]);
  const float countedRad = 2 * travel.turn / settings_.trackMm;
  const float heading = values_[kHeadingRad];
  // In a spin the heading may be anything, but then there is next to no forward travel.
  const float gainedMm = mm * cosf(heading) * (1 + curvature * values_[kLeftMm]);
  const float bentRad = curvature * gainedMm;
  const float turnedRad = countedRad * (1 + values_[kTurnError]) + mm * values_[kVeerRadPerMm];
  values_[kAlongMm] += gainedMm;
  values_[kLeftMm] += mm * sinf(heading + (turnedRad - bentRad) / 2);
  values_[kHeadingRad] += turnedRad - bentRad;

  couple(kAlongMm, kDistanceError, mm);
  couple(kLeftMm, kHeadingRad, mm);
  couple(kHeadingRad, kVeerRadPerMm, mm);
  couple(kHeadingRad, kTurnError, countedRad);
  couple(kAlongMm, kLeftMm, bentRad);
  couple(kLeftMm, kAlongMm, -bentRad);

  const float rolled = fabsf(mm), turned = fabsf(countedRad);
  covariance(kAlongMm, kAlongMm) += kAlongPerMm * rolled + kPlacePerRad * turned;
  covariance(kLeftMm, kLeftMm) += kLeftPerMm * rolled + kPlacePerRad * turned;
  covariance(kHeadingRad, kHeadingRad) += kHeadingPerMm * rolled + kHeadingPerRad * turned;
  covariance(kLeftWallMm, kLeftWallMm) += kWallSlantPerMm * rolled;
  covariance(kRightWallMm, kRightWallMm) += kWallSlantPerMm * rolled;
  return gainedMm;
}

void Estimate::turnFrame(int8_t quarters) {
  values_[kHeadingRad] -= quarters * kQuarterTurnRad;
  for (uint8_t turn = quarters & 3; turn; --turn) {
    const float along = values_[kAlongMm];
    values_[kAlongMm] = values_[kLeftMm];
    values_[kLeftMm] = -along;
    // Three shears make a quarter turn.
    couple(kAlongMm, kLeftMm, 1);
    couple(kLeftMm, kAlongMm, -1);
    couple(kAlongMm, kLeftMm, 1);
  }
}

void Estimate::correct(const Term* terms, uint8_t count, float surprise, float noise) {
  if (!settings_.wallCorrection) return;
  float shared[kQuantities] = {};
  for (uint8_t i = 0; i < kQuantities; ++i) {
    for (uint8_t t = 0; t < count; ++t) {
      shared[i] += covariance(i, terms[t].quantity) * terms[t].weight;
    }
  }
  float variance = squared(noise);
  for (uint8_t t = 0; t < count; ++t) variance += shared[terms[t].quantity] * terms[t].weight;
  const float trust = 1 / greater(variance, squared(surprise * (1 / kOutlier)));
  for (uint8_t i = 0; i < kQuantities; ++i) {
    const float gain = shared[i] * trust;
    values_[i] += gain * surprise;
    for (uint8_t j = 0; j <= i; ++j) covariance(i, j) -= gain * shared[j];
  }
}

void Estimate::renew(Quantity quantity, float spread) {
  values_[quantity] = 0;
  for (uint8_t other = 0; other < kQuantities; ++other) covariance(quantity, other) = 0;
  covariance(quantity, quantity) = squared(spread);
}

float& Estimate::covariance(uint8_t a, uint8_t b) {
  return covariances_[a > b ? a * (a + 1) / 2 + b : b * (b + 1) / 2 + a];
}

// The error of `target` has gained `weight` times the error of `source`.
void Estimate::couple(Quantity target, Quantity source, float weight) {
  if (weight == 0) return;
  const float before = covariance(target, source);
  for (uint8_t other = 0; other < kQuantities; ++other) {
    if (other != target) covariance(target, other) += weight * covariance(source, other);
  }
  covariance(target, target) += weight * (before + covariance(target, source));
}
