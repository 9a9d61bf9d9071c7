// `xagu flash` writes this file from the profile's baud rate.
#pragma once
constexpr unsigned long kBaud = 115200;
