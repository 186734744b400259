#pragma once

#include <vector>

#include "model/deployment.hpp"

namespace mscsim::records {

/// An offset that moves slowly to and fro between 0 and 1. Records of different paths often come in a repeating
/// pattern, and a plain count of turns would lock on to it: every second record is always of the same input. Added to
/// the count, this keeps it within one of exact, and gives each place in any pattern its share of the turns.
class Dither {
 public:
  /// Those of different `start` move at different speeds, and so are independent.
  explicit Dither(double start);
  /// Returns the change in the offset, which is less than a fifteenth of `turns`.
  double advance(double turns);

 private:
  double cycle_;
  double turns_a_cycle_;
};

/// Deals records to replicas in proportion to their shares, never off by more than a batch or two.
class Partitioner {
 public:
  Partitioner() = default;
  /// Partitioners of different `turn` start at different replicas, so that they do not all pick the same one at once.
  Partitioner(const Replicas& replicas, int turn);

  /// The replica whose turn it is, or `none` if there is no replica.
  [[nodiscard]] int next() const { return next_; }
  /// Turns dither by up to `slack` records.
  void dealt(double records, double slack = 0) {
    Hand& hand = hands_[next_];
    hand.due += (records + (slack > 0 ? slack * hand.dither.advance(records / slack) : 0)) / hand.share;
    choose();
  }

 private:
  struct Hand {
    double share;
    double due;  ///< The number of records dealt to all at which its turn comes.
    Dither dither;
  };
  void choose();

  std::vector<Hand> hands_;
  int next_ = none;
};

}  // namespace mscsim::records
