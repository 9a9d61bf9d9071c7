#include "numbers.h"

float clamp(float value, float low, float high) {
  return value > low ? lesser(value, high) : low;
}

bool persists(uint8_t& ticks, bool condition, uint8_t limit) {
  if (!condition) ticks = 0;
  if (condition && ticks < limit) ++ticks;
  return ticks >= limit;
}
