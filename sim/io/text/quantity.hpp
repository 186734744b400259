#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/text/document.hpp"

namespace mscsim {

/// What a number measures. Bare numbers are seconds, bytes, bytes a second and records a second.
enum class Unit : std::uint8_t { number, seconds, bytes, bandwidth, rate };

/// The value of "90s", "1kB" or "100Mbps" in bare units; "never" and "unlimited" give infinity.
/// Throws InputError, without a place.
double parse_quantity(std::string_view text, Unit unit);
/// The same for a value called `key` in a file.
double read_quantity(Node node, Unit unit, std::string_view key);
std::int64_t read_integer(Node node, std::string_view key, std::int64_t least, std::int64_t most);

/// The finite number that the whole text spells, with a decimal point.
std::optional<double> parse_number(std::string_view text);

/// The suffixes that a unit takes.
std::vector<std::string> suffixes_of(Unit unit);

}  // namespace mscsim
