#include "io/text/timestamps.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <chrono>

#include "io/text/keys.hpp"
#include "io/text/quantity.hpp"
#include "io/text/strings.hpp"
#include "model/ids.hpp"
#include "model/numeric.hpp"

namespace mscsim {
namespace {

constexpr double day = 86400;

/// A date and time as written, before day and month are told apart.
struct Stamp {
  std::array<int, 3> date{};
  int fields = 0;       ///< Numbers in `date`.
  int named_month = 0;  ///< From 1, if the month is a word.
  bool year_first = false;
  bool has_clock = false;
  double clock = 0;   ///< Seconds into the day.
  double offset = 0;  ///< Seconds ahead of UTC.

  [[nodiscard]] bool needs_order() const { return fields == 3 && !year_first; }
};

class StampScanner {
 public:
  explicit StampScanner(std::string_view text) : rest_(text) {}

  std::optional<Stamp> scan() {
    while (!rest_.empty() && valid_) {
      if (at_digit()) {
        number();
      } else if (std::isalpha(rest_[0] & 0xFF) != 0) {
        word();
      } else if (stamp_.has_clock && (rest_[0] == '+' || rest_[0] == '-')) {
        offset();
      } else {
        valid_ = std::string_view(" ,-/.\xC2\xA0\xE2\x80\xAF").find(rest_[0]) != std::string_view::npos;
        rest_.remove_prefix(1);
      }
    }
    const int parts = stamp_.fields + (stamp_.named_month > 0 ? 1 : 0);
    return valid_ && (parts == 3 || (parts == 0 && stamp_.has_clock)) ? std::optional(stamp_) : std::nullopt;
  }

 private:
  [[nodiscard]] bool at_digit() const { return !rest_.empty() && rest_[0] >= '0' && rest_[0] <= '9'; }
  bool skip(char c) {
    const bool found = rest_.starts_with(c);
    if (found) rest_.remove_prefix(1);
    return found;
  }
  int digits(int most) {
    valid_ = valid_ && at_digit();
    int value = 0;
    for (; most > 0 && at_digit(); --most, rest_.remove_prefix(1)) value = 10 * value + (rest_[0] - '0');
    return value;
  }

  void number() {
    const std::size_t length = std::min(rest_.size(), rest_.find_first_not_of("0123456789"));
    if (!stamp_.has_clock && (rest_.substr(length).starts_with(':') || (stamp_.fields == 3 && length >= 4)))
      return clock();
    if (stamp_.fields == 0 && length == 8) {
      stamp_.date = {digits(4), digits(2), digits(2)};
      stamp_.fields = 3;
      stamp_.year_first = true;
    } else if (stamp_.fields < 3 && length <= 4) {
      stamp_.year_first |= stamp_.fields == 0 && length == 4;
      stamp_.date[stamp_.fields++] = digits(4);
    } else {
      valid_ = false;
    }
  }

  void clock() {
    const int hours = digits(2);
    skip(':');
    const int minutes = digits(2);
    double seconds = skip(':') || at_digit() ? digits(2) : 0;
    if (rest_.size() > 1 && std::isdigit(rest_[1] & 0xFF) != 0 && (skip('.') || skip(','))) {
      double fraction = 0;
      double scale = 1;
      for (; at_digit() && scale < 1e15; scale *= 10) fraction = 10 * fraction + digits(1);
      seconds += fraction / scale;
    }
    valid_ = valid_ && minutes < 60 && seconds < 61 && (hours <= 24 || stamp_.fields == 0);
    stamp_.has_clock = true;
    stamp_.clock = 3600 * hours + 60 * minutes + seconds;
  }

  void offset() {
    const int sign = rest_[0] == '-' ? -1 : 1;
    rest_.remove_prefix(1);
    const int hours = digits(2);
    stamp_.offset = sign * (3600 * hours + (skip(':') || at_digit() ? 60 * digits(2) : 0));
  }

  void word() {
    std::size_t length = 0;
    while (length < rest_.size() && std::isalpha(rest_[length] & 0xFF) != 0) ++length;
    const std::string text = lower_case(rest_.substr(0, length));
    rest_.remove_prefix(length);
    const auto position_in = [&](std::string_view list) {
      const std::size_t found = length >= 3 ? list.find(text.substr(0, 3) + " ") : list.npos;
      return found == list.npos ? 0 : static_cast<int>(found / 4) + 1;
    };
    if (text == "t" || text == "z" || text == "utc" || text == "gmt" || text == "at") return;
    if (text == "am" || text == "pm") {
      valid_ = stamp_.has_clock && stamp_.clock < 13 * 3600;
      stamp_.clock = std::fmod(stamp_.clock, day / 2) + (text == "pm" ? day / 2 : 0);
    } else if (const int month = position_in("jan feb mar apr may jun jul aug sep oct nov dec ")) {
      stamp_.named_month = month;
    } else {
      valid_ = position_in("mon tue wed thu fri sat sun ") > 0;
    }
  }

  std::string_view rest_;
  Stamp stamp_;
  bool valid_ = true;
};

/// Days since 1970, if there is such a date.
std::optional<int> days_of(const Stamp& stamp, DateOrder order) {
  if (stamp.fields == 0) return 0;
  auto [first, second, third] = stamp.date;
  std::array<int, 3> date{first, second, third};
  if (stamp.named_month > 0) {
    date = {stamp.year_first ? first : second, stamp.named_month, stamp.year_first ? second : first};
  } else if (!stamp.year_first) {
    date = order == DateOrder::month_first ? std::array{third, first, second} : std::array{third, second, first};
  }
  if (date[0] < 100) date[0] += date[0] < 69 ? 2000 : 1900;  // As POSIX reads a year of two digits.
  const auto civil = std::chrono::year(date[0]) / date[1] / date[2];
  if (date[1] > 12 || date[2] > 31 || !civil.ok()) return std::nullopt;
  return static_cast<int>(std::chrono::sys_days(civil).time_since_epoch().count());
}

/// The order that some date settles. It makes no difference if all rows have one date, or if dates are dotted.
DateOrder detect_order(const std::vector<Stamp>& stamps, const CsvTable& table, int column) {
  int doubtful = none;
  for (int row = 0; row < count_of(stamps); ++row) {
    const Stamp& stamp = stamps[row];
    if (stamp.needs_order() && stamp.date[0] > 12) return DateOrder::day_first;
    if (stamp.needs_order() && stamp.date[1] > 12) return DateOrder::month_first;
    const bool dotted = table.cell(row, column).find('.') <= 2;
    if (doubtful == none && stamp.needs_order() != stamps[0].needs_order()) doubtful = row;
    if (doubtful == none && stamp.needs_order() && !dotted && stamp.date != stamps[0].date) doubtful = row;
  }
  if (doubtful == none) return DateOrder::day_first;
  throw InputError(
      table.where(doubtful),
      in_quotes(table.cell(doubtful, column)) +
          " could start with the day or the month; add 'dates: day-first' or 'dates: month-first' beside 'trace'");
}

[[noreturn]] void refuse_time(const CsvTable& table, int row, int column) {
  throw InputError(table.where(row),
                   in_quotes(table.cell(row, column)) +
                       " is not a time like the others; write seconds, or 2024-03-31 14:05:00, or remove the row");
}

std::vector<double> calendar_times(const CsvTable& table, int column, int clock_column, DateOrder order) {
  std::vector<Stamp> stamps;
  stamps.reserve(table.rows());
  std::string text;
  for (int row = 0; row < table.rows(); ++row) {
    text = table.cell(row, column);
    if (clock_column != none) text.append(" ").append(table.cell(row, clock_column));
    const auto stamp = StampScanner(text).scan();
    if (!stamp || (row > 0 && (stamp->fields == 0) != (stamps[0].fields == 0))) refuse_time(table, row, column);
    stamps.push_back(*stamp);
  }
  if (order == DateOrder::detect) order = detect_order(stamps, table, column);
  std::vector<double> times;
  times.reserve(stamps.size());
  const int first_day = days_of(stamps[0], order).value_or(0);
  double midnights = 0;
  for (int row = 0; row < table.rows(); ++row) {
    const Stamp& stamp = stamps[row];
    const auto days = days_of(stamp, order);
    if (!days) refuse_time(table, row, column);
    if (stamp.fields == 0 && row > 0 && stamps[row - 1].clock - stamp.clock > day / 2) midnights += day;
    times.push_back((*days - first_day) * day + midnights + stamp.clock - stamp.offset);
  }
  return times;
}

/// From the header's last word, as in "time_ms" or "Time (min)", or else from the size of times since 1970.
TimeUnit detect_unit(const CsvTable& table, int column, double earliest) {
  std::string name = table.header().empty() ? "" : lower_case(table.header()[column]);
  while (name.ends_with(')') || name.ends_with(']')) name.pop_back();
  const std::string word = name.substr(name.find_last_of(" _([-/") + 1);
  const std::array<std::string_view, 7> words{" ns nanos nanoseconds ",
                                              " us micros microseconds ",
                                              " ms millis milliseconds ",
                                              " s sec secs second seconds ",
                                              " min mins minute minutes ",
                                              " h hr hour hours ",
                                              " d day days "};
  for (int unit = 0; unit < count_of(words); ++unit) {
    if (words[unit].find(" " + word + " ") != std::string_view::npos) return static_cast<TimeUnit>(unit + 1);
  }
  // 1e11 is the year 5138 in seconds, and 1973 in milliseconds.
  if (earliest > 1e17) return TimeUnit::ns;
  if (earliest > 1e14) return TimeUnit::us;
  return earliest > 1e11 ? TimeUnit::ms : TimeUnit::s;
}

/// Whether a number spells a date, as 20240331 does.
bool is_packed_date(double number) {
  if (!(number > 0 && number < 1e8)) return false;
  const int digits = static_cast<int>(number);
  const Stamp stamp{.date = {digits / 10000, digits / 100 % 100, digits % 100}, .fields = 3, .year_first = true};
  return days_of(stamp, DateOrder::detect).has_value();
}

std::vector<double> numeric_times(const CsvTable& table, int column, const TimeFormat& format) {
  std::vector<double> times;
  times.reserve(table.rows());
  for (const auto& time : table.numbers(column, format.decimal)) {
    if (!time) refuse_time(table, count_of(times), column);
    times.push_back(*time);
  }
  const auto [earliest, latest] = std::ranges::minmax(times);
  if (format.unit == TimeUnit::detect) {
    // Spreadsheets count days from 1900 (these are 1982 to 2064), and some exports run the digits of a date together.
    const bool serial =
        earliest > 30000 && latest < 60000 && std::ranges::any_of(times, [](double t) { return t != std::floor(t); });
    const auto packed = [&](double scale) {
      return times.front() >= 19900101 * scale && times.front() <= 20991231 * scale;
    };
    if (packed(1) && std::ranges::all_of(times, is_packed_date)) {
      return calendar_times(table, column, none, format.dates);
    }
    if (serial || packed(1e4) || packed(1e6)) {
      throw InputError(table.where(0), in_quotes(table.cell(0, column)) +
                                           " could be a date or a count; write dates as 2024-03-31 14:05:00, or add "
                                           "'time_unit: s' (or ms, or d for a spreadsheet's days) beside 'trace'");
    }
  }
  const int unit =
      static_cast<int>(format.unit == TimeUnit::detect ? detect_unit(table, column, earliest) : format.unit);
  constexpr std::array<double, 8> times_by{0, 1, 1, 1, 1, 60, 3600, day};
  constexpr std::array<double, 8> over{0, 1e9, 1e6, 1e3, 1, 1, 1, 1};
  for (double& time : times) time = (time - earliest) * times_by[unit] / over[unit];
  return times;
}

std::vector<double> duration_times(const CsvTable& table, int column) {
  std::vector<double> times;
  for (int row = 0; row < table.rows(); ++row) {
    try {
      times.push_back(parse_quantity(table.cell(row, column), Unit::seconds));
    } catch (const InputError&) {
      refuse_time(table, row, column);
    }
  }
  return times;
}

/// The first row tells how they are written.
std::vector<double> times_as_written(const CsvTable& table, int column, int clock_column, const TimeFormat& format) {
  const std::string_view first = table.cell(0, column);
  const bool dated = clock_column != none || (StampScanner(first).scan() && !parse_number(first));
  if (dated) return calendar_times(table, column, clock_column, format.dates);
  const bool with_unit = !first.empty() && std::isalpha(first.back() & 0xFF) != 0;
  return with_unit ? duration_times(table, column) : numeric_times(table, column, format);
}

}  // namespace

std::vector<double> read_times(const CsvTable& table, int column, int clock_column, const TimeFormat& format) {
  if (table.rows() == 0) return {};
  auto times = times_as_written(table, column, clock_column, format);
  const double earliest = std::ranges::min(times);
  for (int row = 0; row < table.rows(); ++row) {
    times[row] -= earliest;
    if (!(times[row] < range::seconds.most)) refuse_time(table, row, column);
  }
  return times;
}

}  // namespace mscsim
