#pragma once

#include <algorithm>
#include <cmath>
#include <string_view>

#include "model/result_sink.hpp"

namespace mscsim {

/// A quantity that changes at a constant pace.
struct Line {
  double time = 0;
  double value = 0;
  double slope = 0;

  [[nodiscard]] double at(double when) const { return value + slope * (when - time); }
};

/// Where the rows of one subject go.
struct SeriesOut {
  ResultSink& sink;
  Series series;
  std::string_view subject;
  double now;

  void write(std::string_view metric, double value) const { sink.sample(series, now, subject, metric, value); }
};

inline bool visibly_differs(double a, double b) {
  return !(std::abs(a - b) <= 1e-9 * std::max(std::abs(a), std::abs(b)) + 1e-12);
}

/// A metric that holds its value until the next row.
class Gauge {
 public:
  void set(const SeriesOut& out, std::string_view metric, double value) {
    if (!visibly_differs(value, last_)) return;
    last_ = value;
    out.write(metric, value);
  }

 private:
  double last_ = NAN;
};

/// A metric that runs straight from each row to the next. A jump is two rows at one time.
class Ramp {
 public:
  void set(const SeriesOut& out, std::string_view metric, const Line& line) {
    const double value = std::max(0.0, line.at(out.now));
    const double reached = std::max(0.0, last_.at(out.now));
    const bool jumps = !open_ || std::abs(value - reached) > 1e-6 * std::max({value, reached, std::abs(last_.value)});
    if (!jumps && !visibly_differs(line.slope, last_.slope)) return;
    if (open_ && jumps && out.now > last_.time) out.write(metric, reached);
    if (jumps || out.now > last_.time) out.write(metric, value);
    last_ = {out.now, value, line.slope};
    open_ = true;
  }
  /// Writes the point that it has reached.
  void close(const SeriesOut& out, std::string_view metric) {
    if (open_ && out.now > last_.time) out.write(metric, std::max(0.0, last_.at(out.now)));
    open_ = false;
  }

 private:
  Line last_;
  bool open_ = false;
};

}  // namespace mscsim
