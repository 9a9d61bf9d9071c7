#include "numbers.h"

void add(float& sum, float more) { sum += more; }

float clamp(float value, float low, float high) { return lesser(greater(value, low), high); }

float within(float value, float limit) { return lesser(greater(value, -limit), limit); }

bool persists(uint8_t& ticks, bool condition, uint8_t limit) {
  if (!condition) ticks = 0;
  if (condition && ticks < limit) ++ticks;
  return ticks >= limit;
}
