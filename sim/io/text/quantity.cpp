#include "io/text/quantity.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "io/text/strings.hpp"
#include "model/numeric.hpp"

namespace mscsim {
namespace {

/// A multiplier and a divisor, so that 0.1ms is the double nearest to 0.0001.
struct Suffix {
  std::string text;
  double times = 1;
  double over = 1;
};

std::vector<Suffix> prefixed(const std::vector<Suffix>& bases) {
  const std::vector<Suffix> prefixes{{"", 1},     {"k", 1e3},     {"K", 1e3},     {"M", 1e6},     {"G", 1e9},
                                     {"T", 1e12}, {"Ki", 0x1p10}, {"Mi", 0x1p20}, {"Gi", 0x1p30}, {"Ti", 0x1p40}};
  std::vector<Suffix> all;
  for (const Suffix& base : bases) {
    for (const Suffix& prefix : prefixes) all.push_back({prefix.text + base.text, prefix.times, base.over});
  }
  return all;
}

struct UnitSpelling {
  std::string_view examples;
  std::vector<Suffix> suffixes;
};

const UnitSpelling& spelling_of(Unit unit) {
  static const std::array<UnitSpelling, 5> all{{
      {"a plain number, such as 0.5", {}},
      {"a time, such as 0.1ms, 90s, 10min, 24h or 7d",
       {{"ns", 1, 1e9},
        {"us", 1, 1e6},
        {"µs", 1, 1e6},
        {"μs", 1, 1e6},
        {"ms", 1, 1e3},
        {"s"},
        {"sec"},
        {"min", 60},
        {"h", 3600},
        {"d", 86400}}},
      {"a size, such as 300B, 1kB, 50MB or 2GiB", prefixed({{"B"}})},
      {"a bandwidth, such as 100Mbps (bits) or 125MBps (bytes)",
       prefixed({{"bps", 1, 8}, {"b/s", 1, 8}, {"bit/s", 1, 8}, {"Bps"}, {"B/s"}})},
      {"a rate, such as 100, 100/s, 30/min or 5/h", {{"/s"}, {"/min", 1, 60}, {"/h", 1, 3600}, {"/d", 1, 86400}}},
  }};
  return all[static_cast<int>(unit)];
}

/// The digits with a decimal point and without underscores. "1,500" could mean two things, so it is refused.
std::string plain_digits(std::string_view digits) {
  std::string plain(digits);
  std::erase(plain, '_');
  const std::size_t comma = plain.find(',');
  if (comma == std::string::npos) return plain;
  if (plain.size() - comma == 4 && !plain.starts_with("0,")) {
    throw InputError("the comma in " + in_quotes(digits) +
                     " could mark decimals or thousands; write a decimal point, and no commas");
  }
  plain[comma] = '.';
  return plain;
}

}  // namespace

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
  return value + 0.0;  // Turns -0 into 0.
}

double parse_quantity(std::string_view text, Unit unit) {
  if (const auto bare = parse_number(text)) return *bare;
  text = trim(text);
  if (text == "never" || text == "unlimited" || text == ".inf") return infinity;
  const UnitSpelling& spelling = spelling_of(unit);
  const std::size_t split = std::min(text.size(), text.find_first_not_of("0123456789+-.,_eE"));
  const auto value = parse_number(plain_digits(text.substr(0, split)));
  if (!value) throw InputError(fmt::format("{} is not a finite number; write {}", in_quotes(text), spelling.examples));
  const std::string_view written = trim(text.substr(split));
  if (written.empty()) return *value;
  for (const Suffix& suffix : spelling.suffixes) {
    if (suffix.text == written) return *value * suffix.times / suffix.over;
  }
  const bool wrong_case = std::ranges::any_of(
      spelling.suffixes, [&](const Suffix& s) { return lower_case(s.text) == lower_case(written); });
  std::string_view cause = "does not fit here";
  if (wrong_case)
    cause = unit == Unit::bytes || unit == Unit::bandwidth ? "could mean bits or bytes" : "must be in lower case";
  throw InputError(
      fmt::format("the unit {} in {} {}; write {}", in_quotes(written), in_quotes(text), cause, spelling.examples));
}

double read_quantity(Node node, Unit unit, std::string_view key) {
  if (!node.is_scalar())
    node.fail(fmt::format("'{}' must be {}, not {}", key, spelling_of(unit).examples, node.describe()));
  try {
    return parse_quantity(node.text(), unit);
  } catch (const InputError& error) {
    node.fail(fmt::format("'{}': {}", key, error.what()));
  }
}

std::int64_t read_integer(Node node, std::string_view key, std::int64_t least, std::int64_t most) {
  std::string digits(trim(node.text()));
  std::erase(digits, '_');
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  bool whole = error == std::errc() && end == digits.data() + digits.size();
  if (const auto real = whole ? std::nullopt : parse_number(digits); real && std::abs(*real) < 0x1p53) {
    value = static_cast<std::int64_t>(*real);
    whole = static_cast<double>(value) == *real;
  }
  if (!whole || value < least || value > most) {
    node.fail(fmt::format("'{}' must be a whole number from {} to {}, not {}", key, least, most, node.describe()));
  }
  return value;
}

std::vector<std::string> suffixes_of(Unit unit) {
  std::vector<std::string> texts;
  for (const Suffix& suffix : spelling_of(unit).suffixes) texts.push_back(suffix.text);
  return texts;
}

}  // namespace mscsim
