#include "estimate.h"

#include "flash.h"

namespace {

// How unsure each quantity starts, and how its variance grows with each mm rolled and each
// radian turned.
struct Doubt {
  float spread, perMm, perRad;
};
constexpr uint8_t kDoubts = kRightWallMm + 1;
const Doubt kDoubtsByOdometry[2][kDoubts] IN_FLASH = {
    // By the motor model. Its errors wander as the battery drains.
    {
        {8, 0.1f, 15},
        {9, 0.02f, 15},
        {4 * kDegree, squared(0.8f * kDegree) / 180, squared(1.6f * kDegree)},
        {2.5e-4f, squared(1e-5f) / 300, 0},
        {0.025f, 0, squared(0.001f)},
        {0.04f, squared(0.002f) / 300, 0},
        {0, 0.04f, 0},  // a wall that stands askew
        {0, 0.04f, 0},
    },
    // By encoders.
    {
        {8, 0.01f, 4},
        {5, 0.005f, 4},
        {2 * kDegree, squared(0.25f * kDegree) / 180, squared(0.6f * kDegree)},
        {1.2e-4f, 0, 0},
        {0.02f, 0, 0},
        {0.025f, 0, 0},
        {0, 0.04f, 0},
        {0, 0.04f, 0},
    },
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
  for (uint8_t i = 0; i < kDoubts; ++i) {
    renew(Quantity(i), fromFlash(kDoubtsByOdometry[hasEncoders(settings_)][i]).spread);
  }
  values_[kAlongMm] = settings_.startMm;
}

float Estimate::advance(Travel travel, float curvature) {
  const float mm = travel.forward * (1 + values_[kDistanceError]);
  const float countedRad = 2 * travel.turn / settings_.trackMm;
  // The heading is large only in a spin, where there is next to no forward travel.
  const float heading = within(values_[kHeadingRad], 0.5f);
  const float gainedMm = mm * (1 - squared(heading) / 2 + curvature * values_[kLeftMm]);
  const float bentRad = curvature * gainedMm;
  const float turnedRad = countedRad * (1 + turnError()) + mm * values_[kVeerRadPerMm];
  values_[kAlongMm] += gainedMm;
  values_[kLeftMm] += mm * (heading + (turnedRad - bentRad) / 2);
  values_[kHeadingRad] += turnedRad - bentRad;

  unspread_.mm += mm;
  unspread_.countedRad += countedRad;
  unspread_.bentRad += bentRad;
  return gainedMm;
}

// Motors that run fast go too far and turn too far alike. Encoders tell the two apart.
float Estimate::turnError() const {
  return values_[kTurnError] + (hasEncoders(settings_) ? 0 : values_[kDistanceError]);
}

void Estimate::spread() {
  couple(kAlongMm, kDistanceError, unspread_.mm);
  couple(kHeadingRad, kVeerRadPerMm, unspread_.mm);
  couple(kHeadingRad, kTurnError, unspread_.countedRad);
  if (!hasEncoders(settings_)) couple(kHeadingRad, kDistanceError, unspread_.countedRad);
  couple(kLeftMm, kHeadingRad, unspread_.mm);
  couple(kAlongMm, kLeftMm, unspread_.bentRad);
  couple(kLeftMm, kAlongMm, -unspread_.bentRad);
  for (uint8_t i = 0; i < kDoubts; ++i) {
    const Doubt doubt = fromFlash(kDoubtsByOdometry[hasEncoders(settings_)][i]);
    covariance(i, i) +=
        doubt.perMm * fabsf(unspread_.mm) + doubt.perRad * fabsf(unspread_.countedRad);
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
