// Points and directions on the floor: x is ahead, and y to the left.
#pragma once
#include "numbers.h"

struct Vec {
  float x, y;

  float operator[](uint8_t axis) const { return axis ? y : x; }
};

// On the AVR these take less flash as calls.
__attribute__((noinline)) Vec unit(float rad);
// x and y are in a frame whose x axis is `facing`.
__attribute__((noinline)) Vec outOf(const Vec& facing, float x, float y);
__attribute__((noinline)) void add(Vec& sum, Vec more);
// From the nearest multiple of `period`.
__attribute__((noinline)) float wrapped(float value, float period);
