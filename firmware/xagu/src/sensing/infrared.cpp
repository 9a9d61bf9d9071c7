#include "infrared.h"

#if HAS_PART(XAGU_INFRARED)

namespace {

constexpr uint8_t kCurvePoints = sizeof kCurveMm;

float rangeOfLight(const SensorSettings& sensor, int16_t light) {
  const float faintness = 1 / sqrtf((light < 1 ? 1 : light) * (1.f / kPulsesPerTick));
  uint8_t far = 1;
  while (far < kCurvePoints - 1 && faintness > sensor.faintness[far]) ++far;
  const float share =
      (faintness - sensor.faintness[far - 1]) / (sensor.faintness[far] - sensor.faintness[far - 1]);
  return kCurveMm[far - 1] + share * (kCurveMm[far] - kCurveMm[far - 1]);
}

}  // namespace

void Infrared::begin(const Settings& settings) {
  takePins(settings);
  rangeMm_[kFront] = rangeMm_[kFrontRight] = kCurveMm[kCurvePoints - 1];
  hal::startEmitters(settings);
}

void Infrared::read(const Settings& settings) {
  fresh_ = 0xFF;
  turn_ = turn_ == kFront ? kFrontRight : kFront;  // a tick has no time for both
  for (uint8_t beam = 0; beam < kBeams; ++beam) {
    raw_[beam] = hal::light(beam);
    if (beam < kFront || beam == turn_)
      rangeMm_[beam] = rangeOfLight(settings.sensors[beam], raw_[beam]);
  }
}

#endif
