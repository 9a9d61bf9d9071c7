#include "firmata.h"

#include "../numbers.h"

namespace firmata {
namespace {

constexpr uint8_t kQuietTicks = 3;
constexpr uint8_t kUntilEndSysex = 0xFF;

uint8_t dataBytes(uint8_t command) {
  if (command == kStartSysex) return kUntilEndSysex;
  if (command >= kReportAnalog && command < kAnalogMessage) return 1;
  return command < kStartSysex || command == kSetPinMode || command == kSetPinValue ? 2 : 0;
}

}  // namespace

OUT_OF_LINE bool Parser::feed(uint8_t byte) {
  const bool afterQuiet = quietTicks_ >= kQuietTicks;
  quietTicks_ = 0;
  if (reset_ == Reset::Suspected) reset_ = byte & 0x80 ? Reset::Certain : Reset::None;

  if (byte == kEndSysex) {
    const bool complete = open_ && message.command == kStartSysex && message.length;
    open_ = false;
    inStep_ = true;
    return complete;
  }
  if (byte & 0x80) {
    inStep_ = afterQuiet || (inStep_ && !open_);
    message.command = byte;
    message.length = 0;
    message.trusted = inStep_;
    if (byte == kSystemReset && inStep_ && reset_ == Reset::None) reset_ = Reset::Suspected;
  } else if (open_ && message.length < sizeof message.data) {
    message.data[message.length++] = byte;
  } else {
    open_ = inStep_ = false;
    return false;
  }
  open_ = message.length < dataBytes(message.command);
  return !open_;
}

void Parser::tick() {
  if (persists(quietTicks_, true, kQuietTicks) && reset_ == Reset::Suspected) {
    reset_ = Reset::Certain;
  }
}

bool Parser::takeReset() {
  if (reset_ != Reset::Certain) return false;
  reset_ = Reset::None;
  return true;
}

}  // namespace firmata
