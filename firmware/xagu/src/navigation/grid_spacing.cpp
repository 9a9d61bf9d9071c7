#include "grid_spacing.h"

// All in percent of a cell.
constexpr uint8_t kNarrowest = 75, kWidest = kNarrowest + 63;
constexpr uint8_t kStripVariance = 3 * 3;    // of rows that are laid out by eye
constexpr uint8_t kGuessVariance = 10 * 10;  // of the usual cell, until a row has been measured
constexpr uint8_t kLoosestSigma = 3;
constexpr float kLoosestVariance = squared(kLoosestSigma + 0.5f);
// The walls have told something if they leave less than this share of a new row's variance.
constexpr float kLearned = 0.7f;

// Of a measured row, against the guess. The chip has no instruction to divide at run time.
constexpr uint8_t weightOf(uint8_t sigma) {
  return kGuessVariance / (kStripVariance + sigma * sigma);
}

void GridSpacing::begin(float cellMm) {
  *this = {};
  percentMm_ = cellMm / 100;
  percentPerMm_ = 1 / percentMm_;
  average();
}

OUT_OF_LINE void GridSpacing::record(int8_t way, float mm, float variance) {
  variance *= squared(percentPerMm_);
  if (variance > lesser(kLearned * (kStripVariance + usualVariance_), kLoosestVariance)) return;
  Strip& strip = strips_[indexOf(way, 0)];
  strip.percent = uint8_t(clamp(mm * percentPerMm_ + 0.5f, kNarrowest, kWidest)) - kNarrowest;
  strip.sigma = variance < 1 ? 1 : variance < 4 ? 2 : kLoosestSigma;  // its root, rounded up
}

void GridSpacing::average() {
  uint16_t weights = 1, sum = 100 - kNarrowest;
  for (const Strip& strip : strips_) {
    if (!strip.sigma) continue;
    const uint8_t weight = strip.sigma == 1   ? weightOf(1)
                           : strip.sigma == 2 ? weightOf(2)
                                              : weightOf(kLoosestSigma);
    weights += weight;
    sum += weight * strip.percent;
  }
  const float share = 1.f / weights;
  usual_ = kNarrowest + scaled(sum, share);
  usualVariance_ = kGuessVariance * share;
}

float GridSpacing::correlation() const {
  const bool measured = strips_[indexOf(0, 0)].sigma || strips_[indexOf(1, 0)].sigma;
  return measured ? 0 : usualVariance_ / (kStripVariance + usualVariance_);
}

uint8_t GridSpacing::indexOf(int8_t way, uint8_t cells) const {
  const uint8_t heading = facing_ + way, axis = heading & 1;
  return axis * kStrips + uint8_t(place_[axis] + (heading & 2 ? -cells : cells)) % kStrips;
}

// Adds rows, from the one `first` cells along `way`, for as long as that brings it nearer to `mm`.
Span GridSpacing::span(int8_t way, uint8_t first, uint8_t mostCells, float mm) const {
  const float wanted = mm * percentPerMm_;
  float sum = 0;
  uint8_t cells = 0, unknown = 0, variance = 0;
  for (; cells < mostCells; ++cells) {
    const Strip strip = strips_[indexOf(way, first + cells)];
    const float percent = strip.sigma ? kNarrowest + strip.percent : usual_;
    if (sum + percent * 0.5f > wanted) break;
    sum += percent;
    unknown += !strip.sigma;
    variance += strip.sigma ? strip.sigma * strip.sigma : kStripVariance;
  }
  const float sigma = sqrtf(variance + scaled(uint8_t(unknown * unknown), usualVariance_));
  return {cells, sum * percentMm_, sigma * percentMm_};
}
