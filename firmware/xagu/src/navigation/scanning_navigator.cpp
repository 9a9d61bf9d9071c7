#include "scanning_navigator.h"

void ScanningNavigator::halt() {
  count_ = 0;
  phase_ = Phase::Begin;
  scanner_.halt();
}

// A scan has many phases in each cell, so the next one begins in the same tick.
void ScanningNavigator::tick() {
  Phase before;
  do {
    before = phase_;
    phase_ = run();
  } while (phase_ != before && phase_ >= Phase::MakeRoom);
}

ScanningNavigator::Phase ScanningNavigator::run() {
  switch (phase_) {
    case Phase::Begin:
      entered_ = 0;
      if (queue_[0].step.isSegment()) return block(), phase_;  // this robot takes no curves
      if (!scanner_.beginLeg(leg(), quarters_)) return phase_;
      if (quarters_) return Phase::MakeRoom;
      break;
    case Phase::MakeRoom: {
      if (!scanner_.makeRoom()) return phase_;
      const int8_t way = quarters_ > 0 ? 1 : -1;
      scanner_.beginSpin(way, quarters_);
      estimate_.rotateFrame(way);
      quarters_ -= way;
      return Phase::Spin;
    }
    case Phase::Spin:
      if (!motion_.spin(0, !quarters_ && scanner_.leavesAfterSpin())) return phase_;
      scanner_.beginLook();
      return Phase::Look;
    case Phase::Look:
      if (!scanner_.look(quarters_)) return phase_;
      if (quarters_) return Phase::MakeRoom;
      break;
    case Phase::Drive: break;
  }
  return drive();
}

ScanningNavigator::Phase ScanningNavigator::drive() {
  switch (scanner_.drive(*this)) {
    case DriveEvent::None: break;
    case DriveEvent::LeftCell:
      leaveCell(scanner_.packed());
      estimate_.enterNextCell();
      scanner_.enterNextCell();
      break;
    case DriveEvent::ScanDue: quarters_ = scanner_.beginScan(); return Phase::MakeRoom;
    case DriveEvent::Stopped: endLeg(scanner_.packed(), legGoesOn()); return Phase::Begin;
  }
  return Phase::Drive;
}
