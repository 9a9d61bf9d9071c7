// Echoes of a 40 kHz sonar burst. A face is a mirror, an edge scatters as a knife edge does,
// and an inside corner sends sound back the way that it came. The nearest echo that spreading, the
// air and the beam leave above the receiver's threshold is the one that is heard.
#pragma once
#include "arena.h"

namespace world {

constexpr double kWavelengthMm = 8.6;
constexpr double kSoundReachMm = 4000;
constexpr double kLimitAtMm = 300;  // where a sonar's limit angle holds
constexpr double kWidest = 1.2;     // of that angle: past this, not even the nearest wall is heard

// By how much a wall that is square on beats the threshold.
inline double marginDb(double mm) {
  constexpr double kSpareDb = 6, kAbsorbedDbPerMm = 2 * 1.3e-3;
  return kSpareDb + 20 * log10(kSoundReachMm / mm) + kAbsorbedDbPerMm * (kSoundReachMm - mm);
}

// The amplitude from a reflector so wide, over that from a whole wall: its share of a Fresnel zone.
inline double aperture(double widthMm, double mm) {
  return lesser(widthMm / sqrt(kWavelengthMm * mm / 2), 1);
}

// The same for an edge, by how much further it is than the plane of its face.
inline double knifeEdge(double furtherMm) {
  const double v = 2 * sqrt(2 * greater(furtherMm, 0) / kWavelengthMm);
  return 0.5 / sqrt(1 + 1.3 * v + 4.93 * v * v);
}

struct Echo {
  double mm, levelDb;  // at kSoundReachMm, there is none
};

class Listener {
 public:
  Listener(const Arena& arena, Vec origin, Vec aim, double limitRad, bool straySound)
      : arena_(arena),
        origin_(origin),
        aim_(aim),
        limitRad_(limitRad),
        cone_(unit(lesser(kWidest * limitRad, kPi / 2))),
        straySound_(straySound) {}

  Echo listen() {
    search(origin_, aim_);
    if (!straySound_) return best_;
    // A second bounce goes and returns by way of one wall, as if from the sonar's image in it.
    for (int ray = -1; ray <= 1; ++ray) {
      const Hit hit = cast(arena_, origin_, outOf(aim_, unit(ray * 0.6 * limitRad_)), best_.mm);
      if (!hit.box || hit.face == mirror_.face) continue;
      mirror_ = hit;
      const Vec onMirror = hit.face->edges[0].place;
      search(onMirror + mirrored(origin_ - onMirror), mirrored(aim_));
    }
    return best_;
  }

 private:
  Vec mirrored(Vec way) const {
    return way - mirror_.face->normal * (2 * dot(way, mirror_.face->normal));
  }

  // Ring by ring of corners, until all that is left is further than an echo already heard.
  void search(Vec source, Vec axis) {
    source_ = source;
    axis_ = axis;
    const int64_t column = nearestLine(arena_.columns, source.x);
    const int64_t row = nearestLine(arena_.rows, source.y);
    const int64_t rings = greater(arena_.columns.count, arena_.rows.count);
    for (int64_t ring = 0; ring < rings && (ring - 1.7) * arena_.narrowestMm < best_.mm; ++ring) {
      const int64_t lastY = lesser(ring, arena_.rows.count - 1 - row);
      for (int64_t y = greater(-ring, -row); y <= lastY; ++y) {
        for (int64_t x = -ring; x <= ring; x += y == ring || y == -ring ? 1 : 2 * ring) {
          boxesAt(arena_, column + x, row + y, kOwnSlots, [&](const Box& box) { hear(box); });
        }
      }
    }
    furniture(arena_, [&](const Box& box) { hear(box); });
  }

  void hear(const Box& box) {
    const Vec centre = into(axis_, box.centre - source_);
    const double radiusMm = box.halfLengthMm + box.halfWidthMm;
    if (fabs(centre.y) * cone_.x - centre.x * cone_.y > radiusMm) return;
    if (centre.x < -radiusMm || centre.x - radiusMm > best_.mm) return;
    if (box.round) return hearRound(box);
    for (const Face& face : box.faces) hear(face, box.reflectivity);
  }

  // A cylinder answers from every side, more faintly than a wall because it spreads the sound.
  void hearRound(const Box& box) {
    const double radiusMm = hypot(box.halfLengthMm, box.halfWidthMm);
    const double share = radiusMm / length(box.centre - source_);
    const Vec to = (box.centre - source_) * (1 - share);
    if (share < 1 && inBeam(to)) consider(to, box.reflectivity * sqrt(share));
  }

  void hear(const Face& face, double reflectivity) {
    const Vec from = into(face.normal, source_ - face.edges[0].place);
    const double heightMm = from.x;
    if (face.lengthMm <= 0 || heightMm <= 0 || heightMm >= best_.mm) return;
    const Vec foot = face.normal * -heightMm;
    if (from.y >= 0 && from.y <= face.lengthMm && inBeam(foot)) {
      consider(foot, reflectivity * aperture(face.lengthMm, heightMm));
    }
    for (int end = 0; end < 2; ++end) {
      const Edge& edge = face.edges[end];
      const Vec to = edge.place - source_;
      if (!(edge.free || straySound_) || !inBeam(to)) continue;
      const double mm = length(to), inwardMm = end ? face.lengthMm - from.y : from.y;
      const double scattered = lesser(knifeEdge(mm - heightMm), aperture(face.lengthMm, mm));
      const double mouthMm = 2 * lesser(face.lengthMm * heightMm, edge.wingMm * inwardMm) / mm;
      consider(to, reflectivity * greater(scattered * heightMm / mm, aperture(mouthMm, mm)));
    }
  }

  bool inBeam(Vec to) const {
    const Vec local = into(axis_, to);
    return fabs(local.y) * cone_.x < local.x * cone_.y && dot(to, to) < square(best_.mm);
  }

  void consider(Vec to, double amplitude) {
    const double mm = length(to);
    if (!isClear(to * (1 / mm), mm)) return;
    if (mirror_.box) amplitude *= 0.7 * square(lesser(mirror_.box->reflectivity, 1));
    // A transducer's beam is flat on top, and falls steeply towards its first null.
    const double off = atan2(fabs(cross(axis_, to)), dot(axis_, to)) / limitRad_;
    const double beamDb = marginDb(kLimitAtMm) * off * off * off;
    const double levelDb = marginDb(mm) + 20 * log10(amplitude) - beamDb;
    if (levelDb > 0) best_ = {mm, levelDb};
  }

  bool isClear(Vec way, double mm) const {
    constexpr double kShortMm = 2;  // of the target, so that its own walls do not hide it
    Vec from = origin_;
    if (mirror_.box) {
      const Hit bounce = cast(arena_, origin_, mirrored(way), mm - kShortMm);
      if (bounce.face != mirror_.face) return false;
      from = source_ + way * (bounce.mm + 0.01);
      mm -= bounce.mm;
    }
    return !cast(arena_, from, way, mm - kShortMm).box;
  }

  const Arena& arena_;
  const Vec origin_, aim_;
  const double limitRad_;
  const Vec cone_;
  const bool straySound_;
  Vec source_ = {}, axis_ = {};  // the sonar, or its image
  Hit mirror_ = {};
  Echo best_ = {kSoundReachMm, 0};
};

}  // namespace world
