// Answers Firmata's standard queries, a few bytes at a time so that nothing waits on the line.
#pragma once
#include "pins.h"

class Queries {
 public:
  void note(const firmata::Message& message);
  // False if there was nothing to send. While it is true, an answer may be half out.
  bool answer(const Pins& pins);

 private:
  static constexpr uint8_t kBacklog = 4;

  void answerPin(uint8_t query);

  uint8_t waiting_[kBacklog] = {};
  uint8_t count_ = 0;
  uint8_t askedPin_ = 0;
  uint8_t nextPin_ = 0;
};
