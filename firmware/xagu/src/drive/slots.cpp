#include "odometer.h"

#if HAS_PART(ODOMETER, SLOTS)

// A comparator chatters while an edge goes by, for longer the slower it goes. So a level counts as
// left only once it has been seen for a third as long as the one before, within these samples.
constexpr uint8_t kLeastHeld = 2, kMostHeld = 8;
// A wheel that creeps over an edge chatters for longer than that. So edges count as travel only up
// to this many times what the motors' model expects.
constexpr float kFastest = 2;
constexpr float kStalledMm = 70;  // with no edge; a sluggish start owes a third of that

void Slots::begin(const Settings& settings) {
  hal::startSlots(settings);
  for (uint8_t side = 0; side < 2; ++side) {
    Disc& disc = discs_[side];
    disc = {0, 0, 0, disc.counts, 0, 0, bool(hal::slotLevels(side) & 1), false};
  }
}

float Slots::travelMm(const Settings& settings, uint8_t side, float askedMm, int16_t volts) {
  Disc& disc = discs_[side];
  const float pitchMm = settings.wheels[side].mmPerCount, stepMm = fabsf(askedMm);
  if (volts && (volts < 0) != disc.backward) {
    disc.backward = volts < 0;
    disc.pastMm = pitchMm - disc.pastMm;
    disc.needed = 0;  // the disc may stand on an edge
  }
  float mm = -disc.pastMm;
  add(disc.pastMm, stepMm);
  add(disc.quietMm, stepMm);
  disc.creditMm = lesser(disc.creditMm, pitchMm) + kFastest * stepMm;
  const uint8_t levels = hal::slotLevels(side);
  for (uint8_t age = kPulsesPerTick; age--;) {
    if ((levels >> age & 1) == disc.level) {
      disc.held += disc.held < 3 * kMostHeld;
    } else if (disc.held >= disc.needed) {
      disc.needed = disc.held < 3 * kLeastHeld ? kLeastHeld : disc.held / 3;
      disc.held = 1;
      disc.level = !disc.level;
      disc.counts += disc.backward ? -1 : 1;
      if (disc.creditMm <= 0) continue;
      add(disc.creditMm, -pitchMm);
      disc.pastMm = scaled(2 * age + 1, stepMm) * (0.5f / kPulsesPerTick);  // from mid-beat
      disc.quietMm = 0;
      mm += pitchMm;
    }
  }
  disc.pastMm = lesser(disc.pastMm, pitchMm);
  mm += disc.pastMm;
  return disc.backward ? -mm : mm;
}

bool Slots::stalled(uint8_t side) const { return discs_[side].quietMm > kStalledMm; }

#endif
