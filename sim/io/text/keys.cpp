#include "io/text/keys.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "io/limits.hpp"
#include "io/text/strings.hpp"

namespace mscsim {
namespace {

class KeyReader final : public Keys {
 public:
  KeyReader(Node map, Text what) : map_(map), what_(what) { known_.reserve(32); }

  void number(Text key, double& value, Range range, Text /*help*/) override {
    if (const Node node = take(key)) value = range.read(node, key);
  }
  void integer(Text key, std::int64_t& value, std::int64_t least, std::int64_t most, Text /*help*/) override {
    if (const Node node = take(key)) value = read_integer(node, key, least, most);
  }
  void flag(Text key, bool& value, Text /*help*/) override {
    const Node node = take(key);
    if (!node) return;
    const std::string word = lower_case(node.text());
    value = word == "true" || word == "yes" || word == "on";
    if (!value && word != "false" && word != "no" && word != "off") {
      node.fail(fmt::format("'{}' must be true or false, not {}", key, node.describe()));
    }
  }
  void name(Text key, std::string& value, const Names& choices, Text /*help*/) override {
    if (const Node node = take(key))
      value = choices.empty() ? read_name(node, key) : choices[read_position(node, key, choices)];
  }
  void position(Text key, int& value, const Names& choices, Text /*help*/) override {
    if (const Node node = take(key)) value = read_position(node, key, choices);
  }
  void section(Text key, Text /*help*/, const std::function<void(Keys&)>& declare) override {
    if (const Node node = take(key)) read_keys(node, key, declare);
  }
  Node nested(Text key, Text /*shape*/, Text /*help*/) override { return take(key); }
  void require(std::initializer_list<Text> keys) override {
    for (const Text key : keys) {
      if (missing_.empty() && !map_[key]) missing_ = key;
    }
  }

  /// A misspelt key is reported first, since it explains a missing one.
  void finish() const {
    for (int entry = 0; entry < map_.entries(); ++entry) {
      const Node key = map_.key(entry);
      if (std::ranges::find(known_, key.text()) != known_.end() || key.text().starts_with("x-")) continue;
      key.fail(fmt::format("unknown key {} in {}; {}", key.describe(), title(), cure(key, map_.value(entry))));
    }
    if (!missing_.empty()) map_.fail(fmt::format("{} has no '{}'; add it", title(), missing_));
  }

 private:
  Node take(Text key) {
    known_.push_back(key);
    return map_[key];
  }

  [[nodiscard]] std::string title() const {
    const Node label = map_["id"].is_scalar() ? map_["id"] : map_["name"];
    return std::string(what_) + (label.is_scalar() ? " " + label.describe() : "");
  }

  [[nodiscard]] std::string cure(Node key, Node value) const {
    if (!value && key.text().find_first_of("0123456789") == 0)
      return "a comma inside { } ends a value, so write numbers with a decimal point";
    if (!value && key.text().find(':') != Text::npos) return "put a space after the colon";
    return suggest(key.text(), {known_.begin(), known_.end()});
  }

  Node map_;
  Text what_;
  Text missing_;
  std::vector<Text> known_;
};

}  // namespace

double Range::read(Node node, std::string_view key) const {
  const double value = read_quantity(node, unit, key);
  if (value < least) {
    std::string bound = fmt::format("at least {}", least);
    if (least == 0) bound = "0 or more";
    if (least == tiny && value <= 0) bound = "above 0";
    node.fail(fmt::format("'{}' must be {}, not {}", key, bound, node.describe()));
  }
  if (value > most) node.fail(fmt::format("'{}' must be at most {:g}, not {}", key, most, node.describe()));
  return value;
}

void Keys::number(Text key, std::optional<double>& value, Range range, Text help) {
  double given = value.value_or(std::nan(""));
  number(key, given, range, help);
  if (!std::isnan(given)) value = given;
}

void Keys::integer(Text key, int& value, int least, std::int64_t most, Text help) {
  std::int64_t wide = value;
  integer(key, wide, std::int64_t{least}, most, help);
  value = static_cast<int>(wide);
}

void read_keys(Node map, std::string_view what, const std::function<void(Keys&)>& declare) {
  if (map && !map.is_map())
    map.fail(fmt::format("{} must be a map, not {}; write {{key: value}}", what, map.describe()));
  KeyReader reader(map, what);
  declare(reader);
  reader.finish();
}

std::string read_name(Node node, std::string_view key) {
  if (trim(node.text()).empty()) node.fail(fmt::format("'{}' must be a name, not {}", key, node.describe()));
  if (std::ssize(node.text()) > limits::name_bytes.most) limits::name_bytes.refuse(node.where());
  if (std::ranges::any_of(node.text(), [](unsigned char c) { return c < ' '; })) {
    node.fail(fmt::format("'{}' holds a line break or another control character; remove it", key));
  }
  return std::string(node.text());
}

int read_position(Node node, std::string_view key, const std::vector<std::string>& choices) {
  const auto found = std::ranges::find(choices, read_name(node, key));
  if (found == choices.end())
    node.fail(fmt::format("unknown {} {}; {}", key, node.describe(), suggest(node.text(), choices)));
  return static_cast<int>(found - choices.begin());
}

}  // namespace mscsim
