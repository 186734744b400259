#pragma once

#include <deque>
#include <vector>

#include "model/deployment.hpp"

namespace mscsim::records {

/// A record, or a batch of them that travels and is served as one.
struct Parcel {
  double records = 1;  ///< A whole number.
  double offered = 0;  ///< When its source was offered it.
  double network = 0;  ///< Seconds spent on the network so far,
  double waiting = 0;  ///< and as backlog or lag.
  double added = 0;    ///< Fixed delays of engines and brokers, which add to its latency without holding it up.
};

/// A first-in, first-out store of any number of records, in bounded memory. Once it is long, neighbours of up to
/// 0.2 % of its records are kept as one run, and their times are interpolated.
class ParcelStore {
 public:
  void push(const Parcel& parcel);
  /// Up to `most` records from the front. The store must not be empty.
  Parcel take(double most);
  /// Moves in everything from `other`, keeping the oldest in front.
  void absorb(ParcelStore& other);

  [[nodiscard]] bool empty() const { return runs_.empty(); }
  [[nodiscard]] double records_offered_since(double time) const;
  /// The records that `take` would return.
  [[nodiscard]] double next_size(double most) const { return std::min(most, runs_.front().first.records); }
  /// When the record in front was offered; infinity if there is none.
  [[nodiscard]] double oldest() const;

 private:
  /// `first.records` records, whose times run evenly from those of `first` to those of `last`.
  struct Run {
    Parcel first;
    Parcel last;
  };
  void compact();

  std::deque<Run> runs_;
  double records_ = 0;
};

/// An offset that moves slowly to and fro between 0 and 1. Records of different paths often come in a repeating
/// pattern, and a plain count of turns would lock on to it: every second record is always of the same input. Added to
/// the count, this keeps it within one of exact, and gives each place in any pattern its share of the turns.
class Sway {
 public:
  /// Those of different `start` move at different speeds, and so are independent.
  explicit Sway(double start);
  /// Returns the change in the offset, which is less than a fifteenth of `turns`.
  double advance(double turns);

 private:
  double cycle_;
  double turns_a_cycle_;
};

/// Deals records to replicas in proportion to their shares, never off by more than a parcel or two.
class Dealer {
 public:
  Dealer() = default;
  /// Dealers of different `turn` start at different replicas, so that they do not all pick the same one at once.
  Dealer(const Replicas& replicas, int turn);

  /// The replica whose turn it is, or `none` if there is no replica.
  [[nodiscard]] int next() const { return next_; }
  /// Turns sway by up to `slack` records.
  void dealt(double records, double slack = 0) {
    if (hands_.size() == 1) return;
    Hand& hand = hands_[next_];
    hand.due += (records + (slack > 0 ? slack * hand.sway.advance(records / slack) : 0)) / hand.share;
    choose();
  }

 private:
  struct Hand {
    double share;
    double due;  ///< The number of records dealt to all at which its turn comes.
    Sway sway;
  };
  void choose();

  std::vector<Hand> hands_;
  int next_ = none;
};

}  // namespace mscsim::records
