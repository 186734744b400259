#include "runtime/fluid/record_log.hpp"

namespace mscsim {

void RecordLog::advance(double now) {
  if (now == since_ && now < due_) return;
  const double end = tail(now);
  head_ = lagging() ? std::min(end, head_ + (outflow_ + loss_) * (now - since_)) : end;
  if (now >= due_ && due_at_boundary_) head_ = pieces_.size() > 1 ? pieces_[1].start : end;
  since_ = now;
  drop_passed();
  plan();
}

void RecordLog::drop_passed() {
  const double end = tail(since_);
  const double rounding = 1e-9 + 1e-14 * end;
  while (pieces_.size() > 1 && head_ + rounding >= pieces_[1].start) {
    pieces_.pop_front();
    head_ = std::max(head_, pieces_[0].start);
  }
  if (pieces_.size() > 1 || head_ + rounding < end) return;
  head_ = end;
  pieces_[0] = {end, since_, pieces_[0].rate, pieces_[0].ages};
}

void RecordLog::cut(double rate, const Ages& ages) {
  const Piece piece{tail(since_), since_, rate, ages};
  if (piece.start == pieces_.back().start) pieces_.pop_back();
  pieces_.push_back(piece);
  drop_passed();
  plan();
}

bool RecordLog::same(const Line& a, const Line& b) const {
  return !visibly_differs(a.at(since_), b.at(since_)) && !visibly_differs(a.slope, b.slope);
}

bool RecordLog::keeps(const Course& before) const {
  const Course now = course();
  return now.inflow == before.inflow && now.loss_rate == before.loss_rate && now.lagging == before.lagging &&
         same(now.waiting, before.waiting) && same(now.ages.mean, before.ages.mean) &&
         same(now.ages.oldest, before.ages.oldest);
}

void RecordLog::write_at(double rate, const Ages& ages) {
  const Ages& known = pieces_.back().ages;
  if (rate != inflow() || !same(ages.mean, known.mean) || !same(ages.oldest, known.oldest)) cut(rate, ages);
}

void RecordLog::read_at(double rate) {
  outflow_ = fits(rate, inflow()) && fits(inflow(), rate) ? inflow() : rate;
  plan();
}

double RecordLog::mark() {
  cut(inflow(), pieces_.back().ages);
  return pieces_.back().start;
}

void RecordLog::skip_to(double position) {
  head_ = std::max(head_, position);
  drop_passed();
  plan();
}

void RecordLog::plan() {
  loss_ = 0;
  due_ = infinity;
  due_at_boundary_ = false;
  if (!lagging()) return;
  const Piece& piece = pieces_.front();
  if (retention_ < infinity && outflow_ < piece.rate) {
    const Line age = ages_from(head_).oldest;
    if (age.value >= retention_ - (1e-7 + 1e-13 * since_)) {
      loss_ = piece.rate - outflow_;
    } else {
      due_ = since_ + (retention_ - age.value) / age.slope;
    }
  }
  const bool last = pieces_.size() == 1;
  const double closing = (loss_ > 0 ? piece.rate : outflow_) - (last ? piece.rate : 0);
  if (closing <= 0) return;
  const double boundary = since_ + ((last ? tail(since_) : pieces_[1].start) - head_) / closing;
  due_at_boundary_ = boundary <= due_;
  due_ = std::min(due_, boundary);
}

Line RecordLog::waiting_from(double position) const {
  if (!reached(position)) return {since_, tail(since_) - position, inflow()};
  if (!lagging()) return {since_, 0, 0};
  return {since_, tail(since_) - head_, inflow() - (loss_ > 0 ? pieces_.front().rate : outflow_)};
}

Ages RecordLog::ages_from(double position) const {
  const Ages fresh{{since_, 0, 0}, {since_, 0, 0}};
  if (!reached(position)) {
    const Piece& piece = *std::ranges::lower_bound(pieces_, position, {}, &Piece::start);
    if (piece.rate == 0) return fresh;
    return ages_in(piece, piece.time, 0);
  }
  if (!lagging()) return fresh;
  const Piece& piece = pieces_.front();
  const double written = std::min(since_, piece.time + (head_ - piece.start) / piece.rate);
  return ages_in(piece, written, loss_ > 0 ? 1 : outflow_ / piece.rate);
}

Ages RecordLog::ages_in(const Piece& piece, double written, double pace) const {
  const auto aged = [&](const Line& age) {
    return Line{since_, since_ - written + age.at(written), 1 - pace * (1 - age.slope)};
  };
  return {aged(piece.ages.mean), aged(piece.ages.oldest)};
}

}  // namespace mscsim
