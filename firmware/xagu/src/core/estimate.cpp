#include "estimate.h"

namespace {

// Variances that grow with each mm rolled or each radian turned.
constexpr struct Drift {
  Quantity quantity;
  float perMm, perRad;
} kDrifts[] = {
    {kAlongMm, 0.01f, 4},
    {kLeftMm, 0.005f, 4},
    {kHeadingRad, squared(0.25f * kDegree) / 180, squared(0.6f * kDegree)},
    {kLeftWallMm, 0.04f, 0},  // a wall that stands askew
    {kRightWallMm, 0.04f, 0},
};
// Past this many standard deviations, a measurement is believed less the more it surprises.
constexpr float kOutlier = 2.5f;

void turnLeft(float& along, float& left) {
  const float wasAlong = along;
  along = left;
  left = -wasAlong;
}

}  // namespace

void Estimate::begin() {
  renew(kAlongMm, 8);
  renew(kLeftMm, 5);
  renew(kHeadingRad, 2 * kDegree);
  renew(kVeerRadPerMm, 0.01f / settings_.trackMm);
  renew(kTurnError, 0.02f);
  renew(kDistanceError, 0.025f);
  values_[kAlongMm] = settings_.tailMm - (settings_.cellMm - settings_.wallMm) / 2;
}

float Estimate::advance(Travel travel, float curvature) {
  const float mm = travel.forward * (1 + values_[kDistanceError]);
  const float countedRad = 2 * travel.turn / settings_.trackMm;
  // The heading is large only in a spin, where there is next to no forward travel.
  const float heading = within(values_[kHeadingRad], 0.5f);
  const float gainedMm = mm * (1 - squared(heading) / 2 + curvature * values_[kLeftMm]);
  const float bentRad = curvature * gainedMm;
  const float turnedRad = countedRad * (1 + values_[kTurnError]) + mm * values_[kVeerRadPerMm];
  values_[kAlongMm] += gainedMm;
  values_[kLeftMm] += mm * (heading + (turnedRad - bentRad) / 2);
  values_[kHeadingRad] += turnedRad - bentRad;

  unspread_.mm += mm;
  unspread_.countedRad += countedRad;
  unspread_.bentRad += bentRad;
  return gainedMm;
}

void Estimate::spread() {
  couple(kAlongMm, kDistanceError, unspread_.mm);
  couple(kHeadingRad, kVeerRadPerMm, unspread_.mm);
  couple(kHeadingRad, kTurnError, unspread_.countedRad);
  couple(kLeftMm, kHeadingRad, unspread_.mm);
  couple(kAlongMm, kLeftMm, unspread_.bentRad);
  couple(kLeftMm, kAlongMm, -unspread_.bentRad);
  for (const Drift& drift : kDrifts) {
    covariance(drift.quantity, drift.quantity) +=
        drift.perMm * fabsf(unspread_.mm) + drift.perRad * fabsf(unspread_.countedRad);
  }
  unspread_ = {};
}

void Estimate::turnFrame(int8_t quarters) {
  values_[kHeadingRad] -= quarters * kQuarterTurnRad;
  for (uint8_t turn = quarters & 3; turn; --turn) {
    turnLeft(values_[kAlongMm], values_[kLeftMm]);
    for (uint8_t other = kHeadingRad; other < kQuantities; ++other) {
      turnLeft(covariance(kAlongMm, other), covariance(kLeftMm, other));
    }
    turnLeft(covariance(kAlongMm, kAlongMm), covariance(kLeftMm, kLeftMm));
    covariance(kLeftMm, kLeftMm) *= -1;
    covariance(kAlongMm, kLeftMm) *= -1;
  }
}

void Estimate::correct(const Measure& measure, float surprise, float noise) {
  if (!settings_.wallCorrection) return;
  float shared[kQuantities];
  for (uint8_t i = 0; i < kQuantities; ++i) {
    shared[i] = covariance(i, measure.of) + covariance(i, measure.also) * measure.weight;
    if (measure.less != kNothing) shared[i] -= covariance(i, measure.less);
  }
  float variance = squared(noise) + shared[measure.of] + shared[measure.also] * measure.weight;
  if (measure.less != kNothing) variance -= shared[measure.less];
  const float trust = 1 / greater(variance, squared(surprise * (1 / kOutlier)));
  float* next = covariances_;
  for (uint8_t i = 0; i < kQuantities; ++i) {
    const float gain = shared[i] * trust;
    values_[i] += gain * surprise;
    for (uint8_t j = 0; j <= i; ++j) *next++ -= gain * shared[j];
  }
}

void Estimate::renew(Quantity quantity, float spread) {
  values_[quantity] = 0;
  for (uint8_t other = 0; other < kQuantities; ++other) covariance(quantity, other) = 0;
  covariance(quantity, quantity) = squared(spread);
}

float& Estimate::covariance(uint8_t a, uint8_t b) {
  const uint8_t row = a > b ? a : b, column = a > b ? b : a;
  return covariances_[uint8_t(uint8_t(row * (row + 1)) / 2 + column)];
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
