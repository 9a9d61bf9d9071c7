#include "numbers.h"

void add(float& sum, float more) { sum += more; }

float clamp(float value, float low, float high) { return lesser(greater(value, low), high); }

float within(float value, float limit) { return lesser(greater(value, -limit), limit); }

float scaled(int16_t count, float each) { return count * each; }

float radOf(int16_t deg) { return scaled(deg, kDegree); }

int16_t whole(float value, int16_t limit) { return within(value, limit); }

int8_t degOf(float rad, int8_t limitDeg) { return whole(rad * (1 / kDegree), limitDeg); }

uint8_t byteOf(float value) { return clamp(value, 0, 255); }

uint8_t nearestByte(float value) { return byteOf(value + 0.5f); }

bool persists(uint8_t& ticks, bool condition, uint8_t limit) {
  if (!condition) ticks = 0;
  if (condition && ticks < limit) ++ticks;
  return ticks >= limit;
}

Vec unit(float rad) { return {cosf(rad), sinf(rad)}; }

Vec outOf(const Vec& facing, float x, float y) {
  return {facing.x * x - facing.y * y, facing.y * x + facing.x * y};
}

// A float this large has no bits left for a fraction. The library's rounding is far longer.
float rounded(float value) { return (value + 12582912.f) - 12582912.f; }

float wrapped(float value, float period) { return value - period * rounded(value / period); }
