// Remembers the width of each row and column of the maze, as the Kalman filter has measured it.
// They are counted from where the robot was armed, so the maze may extend any way from there.
#pragma once
#include "../numbers.h"

// A distance across whole rows or columns.
struct Span {
  uint8_t cells;
  float mm, sigmaMm;
};

// A `way` is in quarter turns to the left of the filter's frame: 0 is ahead, and -1 to the right.
class GridSpacing {
 public:
  // Forgets every width. `cellMm` may be a guess.
  void begin(float cellMm);
  void rotate(int8_t quarters) { facing_ += quarters; }
  void step(int8_t cells) { place_[facing_ & 1] += facing_ & 2 ? -cells : cells; }
  // Keeps the size of the robot's cell along `way`, if the walls have told anything of it.
  void record(int8_t way, float mm, float variance);
  // Averages the known widths, to give those of all other rows and columns.
  void average();

  float cellMm() const { return usual_ * percentMm_; }
  // The size of the robot's cell along `way`.
  Span size(int8_t way) const { return span(way, 0, 1, INFINITY); }
  // Between the errors of that cell's length and width.
  float correlation() const;
  // From the robot's cell to the line of the grid that is nearest to `mm` beyond it.
  Span lineBeyond(int8_t way, float mm) const { return span(way, 1, kFurthestLine, mm); }

 private:
  // A larger maze shares entries between rows that are this far apart, and learns them again.
  static constexpr uint8_t kStrips = 16;
  static constexpr uint8_t kFurthestLine = 12;

  // A row or a column, in one byte, as RAM is short. Percents are of the cell given to `begin`.
  struct Strip {
    uint8_t percent : 6;  // over the narrowest
    uint8_t sigma : 2;    // in percent, or 0 if it has not been measured
  };

  uint8_t indexOf(int8_t way, uint8_t cells) const;
  Span span(int8_t way, uint8_t first, uint8_t mostCells, float mm) const;

  float percentMm_, percentPerMm_, usual_, usualVariance_;
  Strip strips_[2 * kStrips];
  uint8_t place_[2], facing_;
};
