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
  pieces_[0] = {end, since_, pieces_[0].rate, pieces_[0].age};
}

void RecordLog::cut(double rate, const Line& age) {
  const Piece piece{tail(since_), since_, rate, age};
  if (piece.start == pieces_.back().start) pieces_.pop_back();
  pieces_.push_back(piece);
  drop_passed();
  plan();
}

void RecordLog::write_at(double rate, const Line& age) {
  const Line& known = pieces_.back().age;
  if (rate != inflow() || visibly_differs(age.at(since_), known.at(since_)) ||
      visibly_differs(age.slope, known.slope)) {
    cut(rate, age);
  }
}

void RecordLog::read_at(double rate) {
  outflow_ = fits(rate, inflow()) && fits(inflow(), rate) ? inflow() : rate;
  plan();
}

double RecordLog::mark() {
  cut(inflow(), pieces_.back().age);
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
    const Line age = age_from(head_);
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

Line RecordLog::age_from(double position) const {
  if (!reached(position)) {
    const Piece& piece = *std::ranges::lower_bound(pieces_, position, {}, &Piece::start);
    if (piece.rate == 0) return {since_, 0, 0};
    return {since_, since_ - piece.time + piece.age.at(piece.time), 1};
  }
  if (!lagging()) return {since_, 0, 0};
  const Piece& piece = pieces_.front();
  const double written = std::min(since_, piece.time + (head_ - piece.start) / piece.rate);
  const double pace = loss_ > 0 ? 1 : outflow_ / piece.rate;
  return {since_, since_ - written + piece.age.at(written), 1 - pace * (1 - piece.age.slope)};
}

}  // namespace mscsim
