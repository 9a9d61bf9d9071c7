// Contacts: walls stop the body and rub on it, and each new touch is counted.
#pragma once
#include "arena.h"
#include "chassis.h"

namespace world {

constexpr double kWallFriction = 0.4;
constexpr double kSinkMm = 0.02;  // left in a contact, so that it lasts from step to step
constexpr double kClearMm = 2;    // a new contact is counted only after a gap this wide
constexpr double kLookoutMm = 20;
constexpr double kTailCosine = 0.866;  // a wall within 30 degrees of straight behind
constexpr double kSquaringMmS = 150;
constexpr double kRestingMm = 15;

// In the body's frame.
struct Touch {
  Vec point, normal;
  double depthMm, pressing, rubbing;  // the last two are impulses
};

struct Touches {
  static constexpr int kMost = 8;
  Touch all[kMost];
  int count = 0;
  double gapMm = kLookoutMm;

  void consider(Vec point, Vec normal, double mm) {
    gapMm = lesser(gapMm, mm);
    if (mm < 0 && count < kMost) all[count++] = {point, normal, -mm, 0, 0};
  }
  Touch* begin() { return all; }
  Touch* end() { return all + count; }
};

inline Vec nearestOn(const Box& box, Vec point) {
  const Vec local = into(box.along, point - box.centre);
  const Vec nearest = {clamp(local.x, -box.halfLengthMm, box.halfLengthMm),
                       clamp(local.y, -box.halfWidthMm, box.halfWidthMm)};
  return point + outOf(box.along, nearest - local);
}

inline void cornerOnBox(const Hull& hull, const Chassis& chassis, Vec corner, const Box& box,
                        Touches& touches) {
  const Vec point = inMaze(chassis, corner), away = point - nearestOn(box, point);
  if (const double mm = length(away)) {
    const Vec normal = into(chassis.facing, away * (1 / mm));
    return touches.consider(corner - normal * hull.roundingMm, normal, mm - hull.roundingMm);
  }
  // It is inside, and leaves by the nearest face that it can have come in by.
  const Face* exit = nullptr;
  double heightMm = -HUGE_VAL;
  for (const Face& face : box.faces) {
    const double mm = dot(point - face.edges[0].place, face.normal);
    const bool open = face.lengthMm > 0 && dot(chassis.place - point, face.normal) > 0;
    if (open && mm > heightMm) exit = &face, heightMm = mm;
  }
  if (exit && heightMm > -kLookoutMm) {
    touches.consider(corner, into(chassis.facing, exit->normal), heightMm - hull.roundingMm);
  }
}

inline void edgeOnHull(const Hull& hull, Vec point, Touches& touches) {
  if (dot(point, point) > square(hull.reachMm + touches.gapMm + 1)) return;
  double heightMm = -HUGE_VAL;
  Vec inward = {};
  for (int corner = 0; corner < hull.cornerCount; ++corner) {
    const Vec side = hull.corners[(corner + 1) % hull.cornerCount] - hull.corners[corner];
    const Vec normal = leftOf(side) * (1 / length(side));
    const double mm = dot(hull.corners[corner] - point, normal);
    if (mm > heightMm) inward = normal, heightMm = mm;
  }
  touches.consider(point, inward, heightMm);
}

inline void findTouches(const Hull& hull, const Chassis& chassis, const Arena& arena,
                        Touches& touches) {
  const double nearMm = hull.reachMm + kLookoutMm;
  const auto meet = [&](const Box& box) {
    if (length(nearestOn(box, chassis.place) - chassis.place) > nearMm) return;
    for (int corner = 0; corner < hull.cornerCount; ++corner) {
      cornerOnBox(hull, chassis, hull.corners[corner], box, touches);
    }
    if (hull.cornerCount == 1) return;
    for (const Face& face : box.faces) {
      if (face.lengthMm <= 0) continue;
      edgeOnHull(hull, into(chassis.facing, face.edges[0].place - chassis.place), touches);
    }
  };
  const Vec low = chassis.place - Vec{nearMm, nearMm}, high = chassis.place + Vec{nearMm, nearMm};
  const int64_t east = nearestLine(arena.columns, high.x), north = nearestLine(arena.rows, high.y);
  for (int64_t x = nearestLine(arena.columns, low.x) - 1; x <= east; ++x) {
    for (int64_t y = nearestLine(arena.rows, low.y) - 1; y <= north; ++y) {
      boxesAt(arena, x, y, kOwnSlots, meet);
    }
  }
  furniture(arena, meet);
}

inline void rest(Hull& hull, const Chassis& chassis) {
  hull.resting = true;
  hull.restPlace = chassis.place;
}

// Every touch counts, but for the tail where it was put down or while it is squaring up.
inline void countContacts(Hull& hull, const Chassis& chassis, Touches& touches) {
  const Vec moved = chassis.place - hull.restPlace;
  if (dot(moved, chassis.facing) > kClearMm || length(moved) > kRestingMm) hull.resting = false;
  if (touches.gapMm > kClearMm) hull.touching = false;
  for (const Touch& touch : touches) {
    const bool tail = touch.normal.x > kTailCosine;
    const bool gentle = length(chassis.velocity) < kSquaringMmS && !hull.touching;
    if (tail && hull.squaringUp && gentle) rest(hull, chassis);
    if (tail && hull.resting) continue;
    hull.contacts += !hull.touching;
    hull.touching = true;
  }
}

inline void meetWalls(Hull& hull, const Chassis& chassis, const Arena& arena, Touches& touches) {
  const double fastestMmS =
      fabs(chassis.velocity.x) + fabs(chassis.velocity.y) +
      fabs(chassis.turnRadS) * (hull.reachMm + length(rigidOf(chassis).centre));
  hull.freeMm -= fastestMmS * kStepS;
  if (hull.freeMm > 0) return;
  findTouches(hull, chassis, arena, touches);
  countContacts(hull, chassis, touches);
  // Near a wall it looks often enough to notice when it has come clear.
  hull.freeMm = hull.touching || hull.resting ? lesser(touches.gapMm, 0.2) : touches.gapMm;
}

inline void relax(Touch& touch, Rigid& body) {
  const double outMmS = greater(touch.depthMm - kSinkMm, 0) * (0.1 / kStepS);
  const double lackMmS = outMmS - dot(body.velocityAt(touch.point), touch.normal);
  const double pressing =
      greater(touch.pressing + lackMmS / body.mobility(touch.point, touch.normal), 0);
  body.push(touch.point, touch.normal * (pressing - touch.pressing));
  touch.pressing = pressing;

  const Vec along = leftOf(touch.normal);
  const double most = kWallFriction * pressing, mmS = dot(body.velocityAt(touch.point), along);
  const double rubbing =
      clamp(touch.rubbing - mmS / body.mobility(touch.point, along), -most, most);
  body.push(touch.point, along * (rubbing - touch.rubbing));
  touch.rubbing = rubbing;
}

// A corner that was set down on the far side of a thin wall touches nothing, but is not free.
inline void findPiercings(const Hull& hull, const Chassis& chassis, const Arena& arena,
                          Touches& touches) {
  for (const Vec* corner = hull.corners; corner < hull.corners + hull.cornerCount; ++corner) {
    const double mm = length(*corner);
    if (!mm) continue;
    const Vec way = outOf(chassis.facing, *corner * (1 / mm));
    const Hit hit = cast(arena, chassis.place, way, mm);
    if (!hit.box) continue;
    const Vec normal = hit.face->normal;
    touches.consider(*corner, into(chassis.facing, normal), (mm - hit.mm) * dot(way, normal));
  }
}

// As a hand does it: at rest, and beside any wall that is in the way.
inline void putDown(Hull& hull, Chassis& chassis, const Arena& arena) {
  chassis.facing = unit(chassis.headingRad);
  halt(chassis);
  for (int tries = 0; tries < 16; ++tries) {
    Touches touches;
    findTouches(hull, chassis, arena, touches);
    if (!touches.count) findPiercings(hull, chassis, arena, touches);
    if (!touches.count) break;
    chassis.place = inMaze(chassis, touches.all[0].normal * (touches.all[0].depthMm + 1e-3));
  }
  hull.freeMm = 0;
  hull.touching = false;
  rest(hull, chassis);
}

}  // namespace world
