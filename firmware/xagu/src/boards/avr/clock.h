// Timer2 beats five times a tick. Each beat samples the sensors, and the fifth ends the tick.
#pragma once

// Those that make PWM, as the Arduino core has them. Interrupts are then on.
void startTimers();
void startClock();
// True once for each tick that has ended.
bool takeTick();
