// Ray casts against walls and furniture. A wall is listed at each corner of the grid that is the
// nearest to some part of it. Furniture may stand anywhere, so all of it is always examined.
#pragma once
#include "maths.h"

namespace world {

constexpr int kOwnSlots = 3;  // a corner's post, east wall and north wall: each box once
constexpr int kAllSlots = 5;

// Where the next line, east or north if `way` is 1, becomes the nearer. The outermost have no next.
inline double borderMm(const Lines& lines, int64_t line, int way) {
  const int64_t next = line + way;
  return next < 0 || next >= lines.count ? way * HUGE_VAL : (lines.mm[line] + lines.mm[next]) / 2;
}

inline int64_t nearestLine(const Lines& lines, double mm) {
  const int64_t last = lines.count - 1;
  int64_t line = clamp(mm / lines.mm[last] * last + 0.5, 0, last);
  while (mm < borderMm(lines, line, -1)) --line;
  while (mm > borderMm(lines, line, 1)) ++line;
  return line;
}

template <class Visit>
void furniture(const Arena& arena, Visit visit) {
  for (int64_t box = arena.boxCount - arena.furnitureCount; box < arena.boxCount; ++box) {
    visit(arena.boxes[box]);
  }
}

template <class Visit>
void boxesAt(const Arena& arena, int64_t column, int64_t row, int slots, Visit visit) {
  if (column < 0 || row < 0 || column >= arena.columns.count || row >= arena.rows.count) return;
  const Corner& corner = arena.corners[row * arena.columns.count + column];
  for (int slot = 0; slot < slots; ++slot) {
    if (corner.boxes[slot]) visit(arena.boxes[corner.boxes[slot] - 1]);
  }
}

// Where a line enters and leaves a box. It misses if it leaves first.
struct Span {
  double enterMm, leaveMm;
  int face;  // by which it enters
};

inline Span spanOf(const Box& box, Vec origin, Vec way) {
  const Vec from = into(box.along, origin - box.centre), step = into(box.along, way);
  const double perX = 1 / (step.x ? step.x : 1e-12), perY = 1 / (step.y ? step.y : 1e-12);
  const double x = -from.x * perX, halfX = box.halfLengthMm * fabs(perX);
  const double y = -from.y * perY, halfY = box.halfWidthMm * fabs(perY);
  const int face = x - halfX > y - halfY ? (perX < 0 ? 0 : 2) : (perY < 0 ? 1 : 3);
  return {greater(x - halfX, y - halfY), lesser(x + halfX, y + halfY), face};
}

struct Hit {
  double mm;
  const Box* box;  // null if there is nothing within reach
  const Face* face;
};

inline Hit cast(const Arena& arena, Vec origin, Vec way, double reachMm) {
  Hit hit = {reachMm, nullptr, nullptr};
  int64_t column = nearestLine(arena.columns, origin.x), row = nearestLine(arena.rows, origin.y);
  const int east = way.x < 0 ? -1 : 1, north = way.y < 0 ? -1 : 1;
  const double perX = 1 / greater(fabs(way.x), 1e-12), perY = 1 / greater(fabs(way.y), 1e-12);
  const auto meet = [&](const Box& box) {
    const Span span = spanOf(box, origin, way);
    if (span.enterMm < span.leaveMm && span.enterMm >= 0 && span.enterMm < hit.mm) {
      hit = {span.enterMm, &box, &box.faces[span.face]};
    }
  };
  furniture(arena, meet);
  for (;;) {
    boxesAt(arena, column, row, kAllSlots, meet);
    const double toColumnMm = fabs(borderMm(arena.columns, column, east) - origin.x) * perX;
    const double toRowMm = fabs(borderMm(arena.rows, row, north) - origin.y) * perY;
    if (!(lesser(toColumnMm, toRowMm) < hit.mm)) return hit;
    toColumnMm < toRowMm ? column += east : row += north;
  }
}

// How far a line from beside a corner runs on inside boxes other than `own`.
inline double buriedMm(const Arena& arena, const Box& own, Vec origin, Vec way) {
  const int64_t column = nearestLine(arena.columns, origin.x),
                row = nearestLine(arena.rows, origin.y);
  double mm = 0;
  const auto pass = [&](const Box& box) {
    const Span span = spanOf(box, origin, way);
    if (&box != &own && span.enterMm <= mm) mm = greater(mm, span.leaveMm);
  };
  for (double before = -1; mm > before;) {
    before = mm;
    boxesAt(arena, column, row, kAllSlots, pass);
    furniture(arena, pass);
  }
  return mm;
}

inline Face exposedFace(const Arena& arena, const Box& box, Vec normal, double depthMm,
                        double halfMm) {
  constexpr double kHairMm = 0.05;
  Face face = {normal, 2 * halfMm, {}};
  for (int end = 0; end < 2; ++end) {
    const Vec inward = leftOf(normal) * (end ? -1 : 1);
    const Vec tip = box.centre + normal * depthMm - inward * halfMm;
    const double hiddenMm = buriedMm(arena, box, tip + (normal + inward) * kHairMm, inward);
    Edge& edge = face.edges[end];
    edge.place = tip + inward * hiddenMm;
    if (hiddenMm) edge.wingMm = buriedMm(arena, box, edge.place + normal * kHairMm, normal);
    edge.free = !hiddenMm && !buriedMm(arena, box, tip - (normal + inward) * kHairMm, -inward);
    face.lengthMm -= hiddenMm;
  }
  return face;
}

// How far a point is outside the maze's outer wall, in cells. Inside it is negative.
inline double cellsOutside(const Arena& arena, Vec point) {
  const auto past = [](const Lines& lines, double mm) {
    return greater(-mm, mm - lines.mm[lines.count - 1]);
  };
  return greater(past(arena.columns, point.x), past(arena.rows, point.y)) / arena.cellMm;
}

// Works out, once, what can be seen of each box.
inline void survey(Arena& arena) {
  for (Box* box = arena.boxes; box < arena.boxes + arena.boxCount; ++box) {
    const double halves[] = {box->halfLengthMm, box->halfWidthMm};
    Vec normal = box->along;
    for (int side = 0; side < 4; ++side, normal = leftOf(normal)) {
      box->faces[side] = exposedFace(arena, *box, normal, halves[side % 2], halves[1 - side % 2]);
    }
  }
}

}  // namespace world
