// One chain of conversions a beat, each started by the interrupt of the one before:
//   four dark readings, emitters on, two of the general scan while they settle, four lit, off.
// That lights the emitters for about 0.35 ms in every 2 ms. They share a reservoir capacitor, so
// another pattern would change every reading. Without infrared, only the scan runs.
#include <util/atomic.h>

#include "sensing.h"

namespace {

constexpr uint8_t kChannels = 8;
constexpr uint8_t kFirstScan = kEyes, kFirstLit = kFirstScan + 2, kSteps = kFirstLit + kEyes;

uint16_t scanned[kChannels];
uint8_t scanning;
uint8_t step = kSteps;
bool pulsing;
uint8_t channels[kEyes];
FastPin emitters[kEyes];
// Five pulses span one cycle of mains lighting's 100 Hz, so its flicker cancels in the sum.
int16_t summing[kEyes], summed[kEyes];

// Inlined, so that the interrupt need not save every register.
inline __attribute__((always_inline)) void light(bool on) {
  for (const FastPin& emitter : emitters) emitter.set(on);
}

inline __attribute__((always_inline)) void convert() {
  const uint8_t channel = step < kFirstScan  ? channels[step]
                          : step < kFirstLit ? scanning
                                             : channels[step - kFirstLit];
  ADMUX = _BV(REFS0) | channel;
  ADCSRA = _BV(ADEN) | _BV(ADSC) | _BV(ADIE) | _BV(ADPS2) | _BV(ADPS1);  // 52 us
}

}  // namespace

void adc::startPulsing(const Settings& settings) {
  for (uint8_t eye = 0; eye < kEyes; ++eye) {
    channels[eye] = uint8_t(settings.sensors[eye].inputPin - kFirstAnalogPin) % kChannels;
    emitters[eye] = FastPin::of(settings.sensors[eye].outputPin);
    summing[eye] = summed[eye] = 0;
  }
  step = kSteps;
  pulsing = true;
}

void adc::stopPulsing() {
  if (pulsing) light(false);
  pulsing = false;
  step = kSteps;
}

void adc::onBeat(bool tickEnded) {
  if (tickEnded) {
    memcpy(summed, summing, sizeof summed);
    memset(summing, 0, sizeof summing);
  }
  step = pulsing ? 0 : kFirstScan;
  convert();
}

void adc::sample(Inputs& inputs) { memcpy(inputs.light, summed, sizeof summed); }

uint16_t hal::analog(uint8_t pin) {
  uint16_t value = 0;
  ATOMIC_BLOCK(ATOMIC_RESTORESTATE) { value = scanned[uint8_t(pin - kFirstAnalogPin) % kChannels]; }
  return value;
}

ISR(ADC_vect) {
  const uint16_t value = ADC;
  if (step < kFirstScan) {
    summing[step] -= value;
  } else if (step < kFirstLit) {
    scanned[scanning] = value;
    scanning = (scanning + 1) % kChannels;
  } else if (step < kSteps) {
    summing[step - kFirstLit] += value;
  } else {
    return;
  }
  ++step;
  if (step < (pulsing ? kSteps : kFirstLit)) convert();
  if (pulsing && (step == kFirstScan || step == kSteps)) light(step == kFirstScan);
}
