#pragma once

#include <cmath>
#include <string>
#include <string_view>

#include "io/results/cells.hpp"

namespace mscsim {

/// Builds JSON from left to right, with numbers spelled as in the result files. Within a list, keys are `item`.
class JsonWriter {
 public:
  static constexpr std::string_view item{};

  /// Infinity and NaN become null.
  JsonWriter& number(std::string_view key, double value) {
    if (!std::isfinite(value)) return json(key, "null");
    append_number(begin(key), value);
    return *this;
  }
  JsonWriter& text(std::string_view key, std::string_view value) {
    append_json_text(begin(key), value);
    return *this;
  }
  JsonWriter& flag(std::string_view key, bool value) { return json(key, value ? "true" : "false"); }
  JsonWriter& json(std::string_view key, std::string_view value) {
    begin(key) += value;
    return *this;
  }
  template <class Texts>
  JsonWriter& texts(std::string_view key, const Texts& values) {
    list(key);
    for (const auto& value : values) text(item, value);
    return end();
  }

  JsonWriter& object(std::string_view key) { return open(key, '{', '}'); }
  JsonWriter& list(std::string_view key) { return open(key, '[', ']'); }
  JsonWriter& end() {
    out_ += closers_.back();
    closers_.pop_back();
    return *this;
  }
  /// Ends whatever is open, the outermost object included.
  std::string finish() {
    while (!closers_.empty()) end();
    return std::move(out_);
  }

 private:
  std::string& begin(std::string_view key) {
    if (out_.back() != '{' && out_.back() != '[') out_ += ',';
    if (closers_.back() == ']') return out_;
    append_json_text(out_, key);
    return out_ += ':';
  }
  JsonWriter& open(std::string_view key, char opener, char closer) {
    begin(key) += opener;
    closers_ += closer;
    return *this;
  }

  std::string out_ = "{";
  std::string closers_ = "}";
};

}  // namespace mscsim
