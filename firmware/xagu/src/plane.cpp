#include "plane.h"

Vec unit(float rad) { return {cosf(rad), sinf(rad)}; }

Vec outOf(const Vec& facing, float x, float y) {
  return {facing.x * x - facing.y * y, facing.y * x + facing.x * y};
}

void add(Vec& sum, Vec more) { sum.x += more.x, sum.y += more.y; }

float wrapped(float value, float period) { return value - period * floorf(value / period + 0.5f); }
