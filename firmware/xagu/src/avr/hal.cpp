// Pins and the serial line, through the Arduino core.
#include <util/atomic.h>

#include "sensing.h"

namespace {

// D0 and D1 belong to the serial line, whatever a profile says.
bool usable(uint8_t pin) { return pin >= 2 && pin < kDigitalPins; }

void setTimer1Clock(uint8_t select) { TCCR1B = (TCCR1B & ~7) | select; }

}  // namespace

void hal::makeInput(uint8_t pin, bool pullUp) {
  if (!usable(pin)) return;
  pinMode(pin, pullUp ? INPUT_PULLUP : INPUT);
  digitalWrite(pin, pullUp);  // ends any PWM
}

void hal::write(uint8_t pin, bool high) {
  if (!usable(pin)) return;
  digitalWrite(pin, high);
  pinMode(pin, OUTPUT);
}

void hal::pwm(uint8_t pin, uint8_t duty) {
  if (usable(pin) && digitalPinToTimer(pin) != TIMER2A && digitalPinToTimer(pin) != TIMER2B) {
    analogWrite(pin, duty);
  }
}

bool hal::read(uint8_t pin) { return FastPin::of(pin).high(); }

void hal::startSensing(const Settings& settings) {
  for (const SensorSettings& sensor : settings.sensors) {
    makeInput(sensor.inputPin, false);
    write(sensor.outputPin, false);
  }
  makeInput(settings.batteryPin, false);
  if (settings.fastPwm) setTimer1Clock(_BV(CS10));
  ATOMIC_BLOCK(ATOMIC_RESTORESTATE) { encoders::start(settings); }
  if (settings.sensorKind != SensorKind::Infrared) return;
  ATOMIC_BLOCK(ATOMIC_RESTORESTATE) { adc::startPulsing(settings); }
}

void hal::stopSensing() {
  setTimer1Clock(_BV(CS11) | _BV(CS10));
  ATOMIC_BLOCK(ATOMIC_RESTORESTATE) {
    encoders::stop();
    adc::stopPulsing();
    sonar::stop();
  }
}

void hal::sample(Inputs& inputs) {
  ATOMIC_BLOCK(ATOMIC_RESTORESTATE) {
    encoders::sample(inputs);
    adc::sample(inputs);
    sonar::sample(inputs);
  }
}

uint8_t hal::sendRoom() { return Serial.availableForWrite(); }

void hal::send(uint8_t byte) { Serial.write(byte); }
