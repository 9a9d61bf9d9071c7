// An ATmega328P on libsimavr, with its pins wired to arrays that Python fills in from the world.
// Where simavr is kinder than the chip, this follows the datasheet or measures the difference.
#include <math.h>
#include <simavr/avr_adc.h>
#include <simavr/avr_ioport.h>
#include <simavr/avr_uart.h>
#include <simavr/sim_avr.h>
#include <simavr/sim_io.h>
#include <stdlib.h>
#include <string.h>

namespace {

constexpr int kPins = 22, kDigitalPins = 20, kChannels = 8, kNoPin = 255;
constexpr double kHz = 16e6;
constexpr avr_io_addr_t kGpior0 = 0x3E, kMcusr = 0x54;

// These three are mirrored in chip.py.
struct Encoder {
  double quarters, toQuarters;  // where it is, and will be at the end of the slice
  int32_t clockPin, bPin, xorClocked;
};

struct Wires {
  Encoder encoders[2];
  double steady[kChannels], lit[kChannels], flicker[kChannels];  // in ADC counts
  double noise, flickerHz;
  int32_t emitterPins[kChannels];
  int32_t triggerMask, triggeredPin;
  int32_t sentCount;
  uint8_t outputs[kPins];  // mean level, 0 to 255
  uint8_t sent[256];
};

struct Gauges {
  uint64_t cycle, worstTickCycles, longestMaskedCycles, litCycles;
};

struct Chip;
struct Pin {
  Chip* chip;
  int number;
  uint64_t roseAt, pulseCycles;
  bool high;
};

struct Chip {
  Wires wires;
  Gauges gauges;
  avr_t* avr;
  Pin pins[kDigitalPins];
  long steps[2];
  uint64_t tickBeganAt, maskedAt;
  uint8_t waiting[4096];
  size_t waitingFrom, waitingTo;
  bool uartFull, booted;
  unsigned seed;
};

char portOf(int pin) { return pin < 8 ? 'D' : pin < 14 ? 'B' : 'C'; }
int bitOf(int pin) { return pin < 8 ? pin : pin < 14 ? pin - 8 : pin - 14; }
avr_irq_t* irqOf(Chip* chip, int pin) {
  return avr_io_getirq(chip->avr, AVR_IOCTL_IOPORT_GETIRQ(portOf(pin)), bitOf(pin));
}
avr_irq_t* uartIrq(Chip* chip, int which) {
  return avr_io_getirq(chip->avr, AVR_IOCTL_UART_GETIRQ('0'), which);
}

// simavr shows phase-correct PWM on no pin, so the duty is read from the timer's registers.
uint8_t outputOf(const Chip* chip, int pin) {
  static const struct {
    int pin, control, connect, compare;
  } timers[] = {
      {6, 0x44, 0x80, 0x47}, {5, 0x44, 0x20, 0x48}, {9, 0x80, 0x80, 0x88}, {10, 0x80, 0x20, 0x8A}};
  const uint8_t* data = chip->avr->data;
  const int direction = 0x24 + 3 * (portOf(pin) - 'B');
  if (!(data[direction] >> bitOf(pin) & 1)) return 0;
  for (const auto& timer : timers) {
    if (timer.pin == pin && data[timer.control] & timer.connect) return data[timer.compare];
  }
  return data[direction + 1] >> bitOf(pin) & 1 ? 255 : 0;
}

void showStep(Chip* chip, int side) {
  const Encoder& encoder = chip->wires.encoders[side];
  const bool a = (chip->steps[side] + 1) & 2, b = chip->steps[side] & 2;
  avr_raise_irq(irqOf(chip, encoder.bPin), b);
  avr_raise_irq(irqOf(chip, encoder.clockPin), encoder.xorClocked ? a != b : a);
}

// Makes one edge if the wheel has got that far, and returns the cycle of the next.
uint64_t turnEncoder(Chip* chip, int side, uint64_t from, uint64_t until) {
  const Encoder& encoder = chip->wires.encoders[side];
  const double span = encoder.toQuarters - encoder.quarters;
  long& step = chip->steps[side];
  const long last = floor(encoder.toQuarters);
  if (step == last || encoder.clockPin == kNoPin) return until;
  const double share = (step + (last > step) - encoder.quarters) / span;
  const uint64_t at = from + fmin(fmax(share, 0), 0.999) * (until - from);
  if (at > chip->avr->cycle) return at;
  step += last > step ? 1 : -1;
  showStep(chip, side);
  return chip->avr->cycle;
}

void onPin(avr_irq_t*, uint32_t value, void* param) {
  Pin& pin = *static_cast<Pin*>(param);
  Chip& chip = *pin.chip;
  if (bool(value) == pin.high) return;
  pin.high = value;
  if (value) {
    pin.roseAt = chip.avr->cycle;
    return;
  }
  const uint64_t cycles = chip.avr->cycle - pin.roseAt;
  if (chip.wires.triggerMask >> pin.number & 1 && cycles >= 10e-6 * kHz) {
    chip.wires.triggeredPin = pin.number;
  }
  if (pin.number == chip.wires.emitterPins[0]) chip.gauges.litCycles = cycles;
}

avr_cycle_count_t onEcho(avr_t*, avr_cycle_count_t when, void* param) {
  Pin& pin = *static_cast<Pin*>(param);
  const uint64_t cycles = pin.pulseCycles;
  pin.pulseCycles = 0;
  avr_raise_irq(irqOf(pin.chip, pin.number), cycles != 0);
  return cycles ? when + cycles : 0;
}

// The chip samples as a conversion starts, so every input is set then and not touched after.
void onConversion(avr_irq_t*, uint32_t, void* param) {
  Chip& chip = *static_cast<Chip*>(param);
  const Wires& wires = chip.wires;
  const int channel = chip.avr->data[0x7C] % kChannels;
  const int emitter = wires.emitterPins[channel];
  double counts = wires.steady[channel];
  if (emitter != kNoPin) {
    counts += wires.lit[channel] * outputOf(&chip, emitter) / 255;
    counts += wires.flicker[channel] * sin(2 * M_PI * wires.flickerHz * chip.avr->cycle / kHz);
    counts += wires.noise * sqrt(12) * (rand_r(&chip.seed) / double(RAND_MAX) - 0.5);
  }
  for (int input = 0; input < kChannels; ++input) {
    avr_irq_t* irq = avr_io_getirq(chip.avr, AVR_IOCTL_ADC_GETIRQ, input);
    avr_raise_irq(irq, fmin(fmax(counts + 0.5, 0), 1023) * 5000 / 1023);
  }
}

void onSent(avr_irq_t*, uint32_t byte, void* param) {
  Wires& wires = static_cast<Chip*>(param)->wires;
  if (wires.sentCount < int(sizeof wires.sent)) wires.sent[wires.sentCount++] = byte;
}

void onFlow(avr_irq_t* irq, uint32_t value, void* param) {
  if (value) static_cast<Chip*>(param)->uartFull = irq->irq == UART_IRQ_OUT_XOFF;
}

void onTickMark(avr_t* avr, avr_io_addr_t, uint8_t value, void* param) {
  Chip& chip = *static_cast<Chip*>(param);
  const uint64_t cycles = avr->cycle - chip.tickBeganAt;
  if (!value && cycles > chip.gauges.worstTickCycles) chip.gauges.worstTickCycles = cycles;
  chip.tickBeganAt = avr->cycle;
  chip.booted = true;
}

void gauge(Chip* chip) {
  const avr_t* avr = chip->avr;
  Gauges& gauges = chip->gauges;
  if (!avr->sreg[S_I] && chip->booted) {
    const uint64_t masked = avr->cycle - chip->maskedAt;
    if (masked > gauges.longestMaskedCycles) gauges.longestMaskedCycles = masked;
  } else {
    chip->maskedAt = avr->cycle;
  }
}

}  // namespace

extern "C" {

Chip* chip_new(const uint8_t* flash, uint32_t length, uint32_t seed) {
  Chip* chip = static_cast<Chip*>(calloc(1, sizeof(Chip)));
  avr_global_logger_set([](avr_t*, const int, const char*, va_list) {});
  avr_t* avr = chip->avr = avr_make_mcu_by_name("atmega328p");
  avr_init(avr);
  avr->frequency = kHz;
  avr->vcc = avr->avcc = avr->aref = 5000;
  memcpy(avr->flash, flash, length);
  avr->codeend = avr->flashend;
  chip->seed = seed;

  uint32_t flags = 0;  // by default it prints, and sleeps when polled
  avr_ioctl(avr, AVR_IOCTL_UART_SET_FLAGS('0'), &flags);
  avr_irq_register_notify(uartIrq(chip, UART_IRQ_OUTPUT), onSent, chip);
  avr_irq_register_notify(uartIrq(chip, UART_IRQ_OUT_XON), onFlow, chip);
  avr_irq_register_notify(uartIrq(chip, UART_IRQ_OUT_XOFF), onFlow, chip);
  avr_irq_t* conversion = avr_io_getirq(avr, AVR_IOCTL_ADC_GETIRQ, ADC_IRQ_OUT_TRIGGER);
  avr_irq_register_notify(conversion, onConversion, chip);
  avr_register_io_write(avr, kGpior0, onTickMark, chip);
  for (int pin = 0; pin < kDigitalPins; ++pin) {
    chip->pins[pin] = {chip, pin, 0, 0, false};
    avr_irq_register_notify(irqOf(chip, pin), onPin, &chip->pins[pin]);
  }
  return chip;
}

void chip_free(Chip* chip) {
  avr_terminate(chip->avr);
  free(chip);
}

Gauges* chip_gauges(Chip* chip) { return &chip->gauges; }
uint8_t* chip_ram(Chip* chip) { return chip->avr->data; }
uint8_t* chip_flash(Chip* chip) { return chip->avr->flash; }

// As if by the reset pin. `address` is 0, or the bootloader's.
void chip_reset(Chip* chip, uint32_t address) {
  const uint64_t cycle = chip->avr->cycle;
  avr_reset(chip->avr);
  chip->avr->cycle = cycle;
  chip->avr->pc = address;
  chip->avr->data[kMcusr] = 2;
  chip->booted = chip->uartFull = false;
  chip->waitingFrom = chip->waitingTo = 0;
  for (int pin = 0; pin < kDigitalPins; ++pin) avr_raise_irq(irqOf(chip, pin), 0);
  for (int side = 0; side < 2; ++side) {
    if (chip->wires.encoders[side].clockPin != kNoPin) showStep(chip, side);
  }
}

void chip_receive(Chip* chip, const uint8_t* data, uint32_t length) {
  while (length-- && chip->waitingTo - chip->waitingFrom < sizeof chip->waiting) {
    chip->waiting[chip->waitingTo++ % sizeof chip->waiting] = *data++;
  }
}

void chip_echo(Chip* chip, uint32_t pin, uint32_t afterUs, uint32_t forUs) {
  chip->pins[pin].pulseCycles = forUs * (kHz / 1e6);
  avr_cycle_timer_register(chip->avr, afterUs * (kHz / 1e6), onEcho, &chip->pins[pin]);
}

// Runs the slice from cycle `from` to `until`. It returns early when a sonar is triggered.
void chip_run(Chip* chip, uint64_t from, uint64_t until) {
  avr_t* avr = chip->avr;
  chip->wires.triggeredPin = kNoPin;
  while (avr->cycle < until && chip->wires.triggeredPin == kNoPin) {
    while (chip->waitingFrom != chip->waitingTo && !chip->uartFull) {
      const uint8_t byte = chip->waiting[chip->waitingFrom++ % sizeof chip->waiting];
      avr_raise_irq(uartIrq(chip, UART_IRQ_INPUT), byte);
    }
    const uint64_t left = turnEncoder(chip, 0, from, until),
                   right = turnEncoder(chip, 1, from, until);
    const uint64_t next = left < right ? left : right;
    do {
      if (avr_run(avr) > cpu_Sleeping) avr->cycle = until;  // it has crashed, and time goes on
      gauge(chip);
    } while (avr->cycle < next && chip->wires.triggeredPin == kNoPin);
  }
  chip->gauges.cycle = avr->cycle;
  for (int pin = 0; pin < kDigitalPins; ++pin) chip->wires.outputs[pin] = outputOf(chip, pin);
}
}
