#include "io/text/yaml_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "io/text/strings.hpp"

namespace mscsim {
namespace {

void append_indented(std::string& yaml, std::string_view text) {
  for (std::size_t end = 0; (end = text.find('\n')) != std::string_view::npos; text.remove_prefix(end + 1)) {
    yaml.append(text.substr(0, end)).append("\n  ");
  }
  yaml.append(text);
}

}  // namespace

std::string yaml_number(double value) {
  // Most numbers are whole, and those are spelled the same way far more quickly.
  const bool whole = !std::signbit(value) && value < 1e15 && value == std::floor(value);
  if (whole) return std::to_string(static_cast<std::int64_t>(value));
  std::string text = fmt::to_string(value);
  // YAML 1.1 readers take 1e-05 for text.
  if (const std::size_t e = text.find('e'); e != std::string::npos && text.find('.') == std::string::npos)
    text.insert(e, ".0");
  return text;
}

std::string yaml_text(std::string_view text) {
  const auto safe = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '-' || c == '.' || c == '/';
  };
  if (text.empty() || std::isalpha(text[0] & 0xFF) == 0 || !std::ranges::all_of(text, safe)) return json_string(text);
  const std::string lower = lower_case(text);
  for (const std::string_view word : {"true", "false", "null", "yes", "no", "on", "off"}) {
    if (lower == word) return json_string(text);
  }
  return std::string(text);
}

void KeyWriter::number(Text key, double& value, Range range, Text /*help*/) {
  if (value == infinity) {
    add(key, key == "stop" ? "never" : "unlimited");
  } else if (value >= range.least) {
    add(key, yaml_number(value));
  }
}

void KeyWriter::integer(Text key, std::int64_t& value, std::int64_t least, std::int64_t /*most*/, Text /*help*/) {
  if (value >= least) add(key, std::to_string(value));
}

void KeyWriter::flag(Text key, bool& value, Text /*help*/) { add(key, value ? "true" : "false"); }

void KeyWriter::name(Text key, std::string& value, const Names& /*choices*/, Text /*help*/) {
  if (!value.empty()) add(key, yaml_text(value));
}

void KeyWriter::position(Text key, int& value, const Names& choices, Text /*help*/) {
  if (value >= 0) add(key, yaml_text(choices.at(value)));
}

void KeyWriter::section(Text key, Text /*help*/, const std::function<void(Keys&)>& declare) {
  KeyWriter inner;
  declare(inner);
  add(key, inner.flow());
}

void KeyWriter::add(Text key, std::string yaml) {
  constexpr std::size_t usual_entries = 16;
  entries_.reserve(usual_entries);
  entries_.emplace_back(key, std::move(yaml));
}

void KeyWriter::remove(Text key) {
  std::erase_if(entries_, [&](const auto& entry) { return entry.first == key; });
}

void KeyWriter::omit(const KeyWriter& defaults, const Names& kept) {
  std::erase_if(entries_, [&](const auto& entry) {
    return std::ranges::find(defaults.entries_, entry) != defaults.entries_.end() &&
           std::ranges::count(kept, entry.first) == 0;
  });
}

std::string KeyWriter::flow() const {
  constexpr std::size_t usual_line = 128;
  std::string yaml = "{";
  yaml.reserve(usual_line);
  for (const auto& [key, value] : entries_)
    yaml.append(yaml.size() > 1 ? ", " : "").append(key).append(": ").append(value);
  return yaml += '}';
}

std::string KeyWriter::block() const {
  std::string yaml;
  for (const auto& [key, value] : entries_) {
    yaml.append("\n").append(key).append(value.starts_with('\n') ? ":" : ": ");
    append_indented(yaml, value);
  }
  return yaml;
}

std::string yaml_block_list(const std::vector<std::string>& items) {
  std::string yaml = items.empty() ? "[]" : "";
  for (const std::string_view item : items)
    append_indented(yaml.append("\n- "), item.substr(item.starts_with('\n') ? 1 : 0));
  return yaml;
}

std::string yaml_flow_list(const std::vector<std::string>& items) {
  return fmt::format("[{}]", fmt::join(items, ", "));
}

}  // namespace mscsim
