#include "serve/thinning.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <istream>
#include <map>

#include "io/results/cells.hpp"
#include "model/error.hpp"

namespace mscsim {
namespace {

constexpr double fewest_intervals = 100;
constexpr double most_rows_an_interval = 3;

struct Point {
  double time = 0;
  double value = 0;
  bool operator==(const Point&) const = default;
};

/// The rows of one series that fall in one interval.
struct Stretch {
  double interval = -1;
  Point first{}, highest{}, last{};
  double integral = 0;

  void add(const Point& point) {
    integral += last.value * (point.time - last.time);
    if (point.value > highest.value) highest = point;
    last = point;
  }

  /// `key` is the cells between the time and the value, with both their commas.
  void write(std::string& csv, std::string_view key) const {
    const auto row = [&](const Point& point) {
      append_number(csv, point.time);
      append_number(csv += key, point.value);
      csv += '\n';
    };
    if (interval < 0) return;
    if (key.ends_with("_records,") || key.ends_with(",latency_s,")) {
      if (first != last) row(first);
      if (highest != first && highest != last) row(highest);
    } else if (last.time > first.time) {
      row({first.time, integral / (last.time - first.time)});
    }
    row(last);
  }
};

/// Returns the header.
template <class Visit>
std::string visit_rows(std::istream& csv, const std::string& name, Visit&& visit) {
  std::string header;
  csv.clear();
  std::getline(csv.seekg(0), header);
  int number = 1;
  for (std::string line, more; std::getline(csv, line);) {
    while (std::ranges::count(line, '"') % 2 == 1 && std::getline(csv, more)) line += '\n' + more;
    const std::size_t first = line.find(',');
    const std::size_t last = line.rfind(',');
    Point point;
    ++number;
    if (first == last || std::from_chars(line.data(), line.data() + first, point.time).ec != std::errc() ||
        std::from_chars(line.data() + last + 1, line.data() + line.size(), point.value).ec != std::errc()) {
      throw InputError(Location::in(name, number), "this is not a row that mscsim wrote; run the experiment again");
    }
    visit(std::string_view(line).substr(first, last + 1 - first), point);
  }
  return header;
}

}  // namespace

std::string thin_series(std::istream& csv, const std::string& name, double duration, std::size_t most_rows) {
  struct Tally {
    double rows = 0;
    Stretch stretch;
  };
  std::map<std::string, Tally, std::less<>> series;
  std::string thinned = visit_rows(csv, name, [&](std::string_view key, const Point&) {
    auto found = series.find(key);
    if (found == series.end()) found = series.emplace(key, Tally()).first;
    ++found->second.rows;
  });
  thinned += '\n';

  const auto rows_with = [&](double intervals) {
    double rows = 0;
    for (const auto& [key, tally] : series) rows += std::min(tally.rows, most_rows_an_interval * intervals);
    return rows;
  };
  double intervals = std::max(fewest_intervals, static_cast<double>(most_rows));
  while (intervals > fewest_intervals && rows_with(intervals) > static_cast<double>(most_rows)) {
    intervals = std::max(fewest_intervals, std::floor(intervals * 0.8));
  }

  visit_rows(csv, name, [&](std::string_view key, const Point& point) {
    Stretch& stretch = series.find(key)->second.stretch;
    const double interval = std::floor(point.time / duration * intervals);
    if (interval == stretch.interval) return stretch.add(point);
    stretch.write(thinned, key);
    stretch = {interval, point, point, point};
  });
  for (const auto& [key, tally] : series) tally.stretch.write(thinned, key);
  return thinned;
}

}  // namespace mscsim
