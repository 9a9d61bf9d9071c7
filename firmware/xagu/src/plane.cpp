#include "plane.h"

Vec unit(float rad) { return {cosf(rad), sinf(rad)}; }

Vec outOf(const Vec& facing, float x, float y) {
  return {facing.x * x - facing.y * y, facing.y * x + facing.x * y};
}

// A float this large has no bits left for a fraction. The library's rounding is far longer.
float rounded(float value) { return (value + 12582912.f) - 12582912.f; }

float wrapped(float value, float period) { return value - period * rounded(value / period); }
