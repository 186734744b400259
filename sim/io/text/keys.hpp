#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/text/document.hpp"
#include "io/text/quantity.hpp"
#include "model/numeric.hpp"

namespace mscsim {

/// The values that a number may take.
struct Range {
  /// Far above any real quantity, and low enough for products of a few to stay finite.
  static constexpr double huge = 1e18;
  /// The least number that counts as positive, so that quotients stay finite too.
  static constexpr double tiny = 1e-12;

  Unit unit = Unit::number;
  double least = 0;
  double most = huge;

  [[nodiscard]] constexpr Range positive() const { return {unit, tiny, most}; }
  [[nodiscard]] constexpr Range up_to(double limit) const { return {unit, least, limit}; }
  [[nodiscard]] constexpr Range or_unlimited() const { return up_to(infinity); }
  /// The value called `key`, or an InputError.
  [[nodiscard]] double read(Node node, std::string_view key) const;
};

namespace range {
inline constexpr Range number{Unit::number};
inline constexpr Range share{Unit::number, 0, 1};
inline constexpr Range seconds{Unit::seconds, 0, 1e10};
inline constexpr Range bytes{Unit::bytes};
inline constexpr Range bandwidth = Range{Unit::bandwidth}.positive();
inline constexpr Range rate{Unit::rate};
}  // namespace range

/// A map's keys are declared once, by a function that names each with its variable, range and help. The variable's
/// value beforehand is the default. Reading, writing and the JSON Schema each run that function on their own Keys.
class Keys {
 public:
  using Text = std::string_view;
  using Names = std::vector<std::string>;
  virtual ~Keys() = default;

  virtual void number(Text key, double& value, Range range, Text help) = 0;
  virtual void integer(Text key, std::int64_t& value, std::int64_t least, std::int64_t most, Text help) = 0;
  virtual void flag(Text key, bool& value, Text help) = 0;
  /// A name: one of `choices` if there are any. Empty stands for none.
  virtual void name(Text key, std::string& value, const Names& choices, Text help) = 0;
  /// A position in `choices`, or `none`.
  virtual void position(Text key, int& value, const Names& choices, Text help) = 0;
  /// A map within this one, whose keys `declare` names.
  virtual void section(Text key, Text help, const std::function<void(Keys&)>& declare) = 0;
  /// A value that the caller reads and writes itself. `shape` lists its forms between bars: each is the name of a
  /// definition in the schema, followed by [] for a list of them or {} for a map of them.
  virtual Node nested(Text key, Text shape, Text help) = 0;
  virtual void require(std::initializer_list<Text> keys) = 0;

  void number(Text key, std::optional<double>& value, Range range, Text help);
  /// A value below `least` stands for none.
  void integer(Text key, int& value, int least, std::int64_t most, Text help);
  void name(Text key, std::string& value, Text help) { name(key, value, {}, help); }
  /// `choices` are in the order of the enumerators.
  template <class Enum>
  void choice(Text key, Enum& value, const Names& choices, Text help) {
    int chosen = static_cast<int>(value);
    position(key, chosen, choices, help);
    value = static_cast<Enum>(chosen);
  }
};

/// Reads a map, or nothing, into the variables that `declare` names. Refuses keys that it does not name and required
/// ones that are missing; a null counts as missing. Messages call the map `what`, with its name or id if it has one.
void read_keys(Node map, std::string_view what, const std::function<void(Keys&)>& declare);

/// A scalar as a name, or an InputError.
std::string read_name(Node node, std::string_view key);
/// The position of a scalar among `choices`, or an InputError.
int read_position(Node node, std::string_view key, const std::vector<std::string>& choices);

}  // namespace mscsim
