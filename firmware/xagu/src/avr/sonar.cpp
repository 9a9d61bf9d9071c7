// Fires one HC-SR04 at a time, and times its echo by pin-change interrupt.
#include <util/atomic.h>
#include <util/delay.h>

#include "sensing.h"

namespace {

uint8_t nextTriggerPin = kNoPin, nextEchoPin;
FastPin echo = {&PINB, 0};
uint16_t roseAtUs, echoUs;

}  // namespace

void hal::ping(const SensorSettings& sonar) {
  ATOMIC_BLOCK(ATOMIC_RESTORESTATE) {
    nextTriggerPin = sonar.outputPin;
    nextEchoPin = sonar.inputPin;
  }
}

void sonar::stop() {
  PCICR = PCMSK0 = PCMSK1 = PCMSK2 = 0;
  nextTriggerPin = kNoPin;
}

void sonar::onTick() {
  if (nextTriggerPin == kNoPin || nextEchoPin >= kDigitalPins) return;
  const FastPin trigger = FastPin::of(nextTriggerPin);
  trigger.set(true);
  stop();
  echo = FastPin::of(nextEchoPin);
  echoUs = kEchoNotBegun;
  *digitalPinToPCMSK(nextEchoPin) = echo.mask;
  PCICR = _BV(digitalPinToPCICRbit(nextEchoPin));
  _delay_us(10);  // the shortest trigger that the part accepts
  trigger.set(false);
}

void sonar::sample(Inputs& inputs) { inputs.echoUs = echoUs; }

ISR(PCINT0_vect) {
  const uint16_t nowUs = micros();
  if (echo.high() && echoUs == kEchoNotBegun) {
    roseAtUs = nowUs;
    echoUs = kEchoNotEnded;
  } else if (!echo.high() && echoUs == kEchoNotEnded) {
    echoUs = nowUs - roseAtUs;
  }
}
ISR(PCINT1_vect, ISR_ALIASOF(PCINT0_vect));
ISR(PCINT2_vect, ISR_ALIASOF(PCINT0_vect));
