// Small helpers for numbers and vectors, and the length of a tick.
#pragma once
#include <math.h>
#include <stdlib.h>

#include "flash.h"
#include "link/protocol.h"

constexpr float kTickS = kTickUs * 1e-6f;
constexpr float kQuarterTurnRad = 1.5707963f;
constexpr float kDegree = kQuarterTurnRad / 90;

constexpr uint8_t ticksIn(uint16_t ms) { return ms * 1000UL / kTickUs; }
constexpr float squared(float value) { return value * value; }

inline float lesser(float a, float b) { return fminf(a, b); }
inline float greater(float a, float b) { return fmaxf(a, b); }
OUT_OF_LINE void add(float& sum, float more);

// Not-a-number comes out as `low`, so the result is always safe to convert to an integer.
OUT_OF_LINE float clamp(float value, float low, float high);
OUT_OF_LINE float within(float value, float limit);

// Conversions between floats and whole numbers. Each takes less flash as a call than written out.
OUT_OF_LINE float scaled(int16_t count, float each);
OUT_OF_LINE float radOf(int16_t deg);
// These stay within their limits. All but the last round toward zero.
OUT_OF_LINE int16_t whole(float value, int16_t limit);
OUT_OF_LINE int8_t degOf(float rad, int8_t limitDeg);
OUT_OF_LINE uint8_t byteOf(float value);
OUT_OF_LINE uint8_t nearestByte(float value);

// Counts the ticks for which `condition` has held, and is true once they reach `limit`.
bool persists(uint8_t& ticks, bool condition, uint8_t limit);

// A point or a direction on the floor: x is ahead, and y to the left.
struct Vec {
  float x, y;
};

OUT_OF_LINE Vec unit(float rad);
// Rotates (x, y) out of a frame whose x axis is `facing`.
OUT_OF_LINE Vec outOf(const Vec& facing, float x, float y);
inline void shift(Vec& point, Vec by) { add(point.x, by.x), add(point.y, by.y); }
float rounded(float value);
// The offset from the nearest multiple of `period`.
OUT_OF_LINE float wrapped(float value, float period);
