// What the clock's interrupt and the three kinds of sensing ask of each other.
#pragma once
#include <Arduino.h>

#include "../core/hal.h"

// A pin as a register and a mask, because an interrupt has no time for digitalWrite.
struct FastPin {
  volatile uint8_t* input;  // PINx, which DDRx and PORTx follow
  uint8_t mask;

  static FastPin of(uint8_t pin);
  bool high() const { return *input & mask; }
  void makeOutput(bool output) const { input[1] = output ? input[1] | mask : input[1] & ~mask; }
  void set(bool high) const { input[2] = high ? input[2] | mask : input[2] & ~mask; }
};

// Everything below is called with interrupts off.
namespace encoders {
void start(const Settings& settings);
void stop();
void sample(Inputs& inputs);
}  // namespace encoders

namespace adc {
void startPulsing(const Settings& settings);
void stopPulsing();
void onBeat(bool tickEnded);
void sample(Inputs& inputs);
}  // namespace adc

namespace sonar {
void stop();
void onTick();
void sample(Inputs& inputs);
}  // namespace sonar
