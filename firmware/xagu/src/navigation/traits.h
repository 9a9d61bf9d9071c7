// What the robot can do, as it follows from the traits of its range sensor and its odometer.
#pragma once
#include "../drive/odometer.h"
#include "../sensing/ranger.h"

constexpr bool kCurves = kRanger.narrowBeams;           // it can turn without stopping
constexpr bool kLearnsGrid = kRanger.measuresDistance;  // the width of each row and column
static_assert(!(kCurves && kLearnsGrid), "a curve is planned for cells of one size");
constexpr bool kScans = kRanger.scan != Scan::Never;
// Wide beams find an opening too late for a planned curve, but in time to round the corner. An Uno
// or a Nano has flash for that or for a gyro. Profile.arc_mm_s on the host has the same rule.
constexpr bool kRoundsCorners =
    !kCurves && !kScans && !kOdometer.drifts && !(kHasGyro && kShortOfFlash);
constexpr bool kScansByTurning = kRanger.scan == Scan::ByTurning;
constexpr bool kSensesTurns = kOdometer.counts || kHasGyro;
// Nothing measures the robot's heading while it drives.
constexpr bool kDrivesBlind = kScansByTurning && !kSensesTurns;
// How far skidding tyres answer to steering depends on the floor, so that must be measured.
constexpr bool kSteers = kSensesTurns || !(kDrivesBlind || kSkids);
