// All that the core asks of a chip. src/avr does it with registers, and the physics simulator
// with arrays. Nothing here waits, and a pin that does not exist is ignored.
#pragma once
#include "protocol.h"

constexpr uint8_t kDigitalPins = 20;
constexpr uint8_t kPins = 22;
constexpr uint8_t kFirstAnalogPin = 14;
constexpr uint8_t kEyes = 4;

constexpr uint16_t kEchoNotBegun = 0;
constexpr uint16_t kEchoNotEnded = 0xFFFF;

// What the pins said during the last tick.
struct Inputs {
  int16_t counts[2];     // encoder edges, up when A leads; they wrap
  int16_t light[kEyes];  // lit minus dark, summed over the tick's pulses
  uint16_t echoUs;       // of the last ping
};

inline bool hasEncoders(const Settings& settings) {
  return settings.encoderKind != EncoderKind::None;
}

namespace hal {

void makeInput(uint8_t pin, bool pullUp);
void write(uint8_t pin, bool high);  // makes the pin an output
void pwm(uint8_t pin, uint8_t duty);
bool read(uint8_t pin);
uint16_t analog(uint8_t pin);  // the latest of a scan that never stops

void startSensing(const Settings& settings);
void stopSensing();
void sample(Inputs& inputs);
void ping(const SensorSettings& sonar);  // fires as the next tick begins

uint8_t sendRoom();
void send(uint8_t byte);

}  // namespace hal
