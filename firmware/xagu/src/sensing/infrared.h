// Four pulsed infrared sensors: one slanting to each side, and a pair ahead.
#pragma once
#include "ranges.h"

class Infrared : public Ranges {
 public:
  static constexpr uint8_t kSecondFront = kFrontRight;
  static constexpr float kAgeTicks = 0.5f;          // a reading is the mean over a tick
  static constexpr bool kRare = false;              // so the walls take turns for their fixes
  static constexpr bool kSeesBesideItself = false;  // its side beams look into the next cell
  static constexpr bool kLooksRound = false;
  static constexpr bool kLosesSlantedWalls = false;
  static constexpr float kFrontReach = 0.64f;  // of a cell; from further a dull wall is too faint
  static constexpr bool kRangesPosts = false;
  // Readings from one spot share their error, so only a new spot is new evidence.
  static constexpr float kFixSpacingMm = 7;
  static constexpr int16_t kLeastSeen = 8 * kPulsesPerTick;  // well above the noise
  static constexpr float kDepthMm = 13;         // light falls off as if from behind the lens
  static constexpr float kSideSpreadMm = 6;     // a wall's place, and its colour
  static constexpr float kFrontSpread = 0.13f;  // a wall's colour, and a fall-off off the curve
  static constexpr float kFrontNoise = 0.12f;   // as that fall-off bends the range on the way in

  void begin(const Settings& settings);
  void end() { hal::stopEmitters(); }
  void read(const Settings& settings);
  // A blind sensor looks like open space.
  Fault fault() const { return Fault::None; }
};
