#include "test_move.h"

constexpr uint16_t kLongestNudgeTicks = 20000000 / kTickUs;  // 20 s: three slow turns
constexpr uint8_t kSettleTicks = ticksIn(300);               // more than any motor's lag
constexpr uint8_t kLongestLookTicks = ticksIn(2000);
constexpr int8_t kWidestLookDeg = 100;
constexpr float kHeldMm = 18;  // a nudge gives up before Wheels reports a stall

void TestMove::begin(const Frame& command) {
  number_ = command.number;
  nudging_ = command.type == Type::Nudge;
  doneMm_ = speedMmS_ = 0;
  looking_ = command.type == Type::Look;
  if (looking_) {
    const int16_t deg = command.look.angleDeg;
    ranger_.look(deg > kWidestLookDeg    ? kWidestLookDeg
                 : deg < -kWidestLookDeg ? -kWidestLookDeg
                                         : deg,
                 true);
    ticksLeft_ = kRanger.scan == Scan::ByServo ? kLongestLookTicks : 1;
    return;
  }
  if (nudging_) {
    nudge_ = command.nudge;
  } else {
    power_ = command.power;
  }
  ticksLeft_ = nudging_ ? kLongestNudgeTicks : power_.ticks + 1;
}

bool TestMove::tick(bool hostSilent) {
  // A look turns no wheel, and would leave an old range if a radio's drop-out cut it short.
  if (!--ticksLeft_ || (looking() ? ranger_.looked() : hostSilent) || (nudging_ && !nudge())) {
    halt();
    motion_.halt();
  } else if (!nudging_ && !looking()) {
    motion_.applyVolts(power_.volts[0], power_.volts[1]);
  }
  return running();
}

bool TestMove::nudge() {
  if (!kHasFeedback) return false;
  const float lengthMm = fabsf(nudge_.forwardMm) + fabsf(nudge_.turnMm);
  const float leftMm = lengthMm - doneMm_;
  if (!(leftMm > 0.2f)) {
    if (ticksLeft_ > kSettleTicks) ticksLeft_ = kSettleTicks;
    if (wheels_.settled()) return false;
  }
  const float topMmS = lesser(nudge_.speedMmS, motion_.approachMmS(leftMm, 0));
  speedMmS_ = kCurves && nudge_.launchMmS2 ? lesser(topMmS, speedMmS_ + nudge_.launchMmS2 * kTickS)
                                           : motion_.ramp(speedMmS_, topMmS);
  add(doneMm_, speedMmS_ * kTickS);
  const float perS = speedMmS_ / lengthMm;
  wheels_.drive({nudge_.forwardMm * perS, nudge_.turnMm * perS});
  return !wheels_.errorExceeds(kHeldMm);
}
