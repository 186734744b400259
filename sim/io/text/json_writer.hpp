#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace mscsim {

/// Builds a JSON object from left to right, with numbers spelled as in the result files. Within a list, keys are
/// `item`.
class JsonWriter {
 public:
  static constexpr std::string_view item{};
  enum class Layout : std::uint8_t { one_line, indented };

  explicit JsonWriter(Layout layout = Layout::one_line);
  ~JsonWriter();

  /// Infinity and NaN become null.
  JsonWriter& number(std::string_view key, double value);
  JsonWriter& text(std::string_view key, std::string_view value);
  JsonWriter& flag(std::string_view key, bool value) { return json(key, value ? "true" : "false"); }
  /// A value that is JSON already.
  JsonWriter& json(std::string_view key, std::string_view value);
  template <class Texts>
  JsonWriter& texts(std::string_view key, const Texts& values) {
    list(key);
    for (const auto& value : values) text(item, value);
    return end();
  }

  JsonWriter& object(std::string_view key) { return open(key, false); }
  JsonWriter& list(std::string_view key) { return open(key, true); }
  JsonWriter& end();
  /// Gives up the text so far, so that a long document need not be held whole.
  std::string take();
  /// Ends whatever is open, the outermost object included, and gives the text that has not been taken.
  std::string finish();

 private:
  JsonWriter& open(std::string_view key, bool list);

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace mscsim
