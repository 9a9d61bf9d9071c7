// The UART, with a ring each way. The core's Serial does the same in four times the flash.
#pragma once
#include <stdint.h>

void startSerial();
bool takeByte(uint8_t& byte);
