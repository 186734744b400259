#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <numeric>

#include "io/text/document.hpp"

namespace mscsim {
namespace {

/// What JSON calls an unquoted scalar. Whole numbers keep their digits, since they may be ids too long for a double.
std::string json_of_plain(std::string_view text) {
  if (text == "true" || text == "True" || text == "TRUE") return "true";
  if (text == "false" || text == "False" || text == "FALSE") return "false";
  const std::string_view digits = text.substr(text.starts_with('-') ? 1 : 0);
  const auto is_digit = [&](std::size_t i) { return i < digits.size() && digits[i] >= '0' && digits[i] <= '9'; };
  if (!is_digit(0) || (digits[0] == '0' && is_digit(1))) return json_string(text);
  if (digits.find_first_not_of("0123456789") == std::string_view::npos) return std::string(text);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? fmt::format("{}", value) : json_string(text);
}

void append_json(std::string& json, Node node, KeyOrder order, const limits::Limit& bytes, int depth) {
  if (depth > limits::nesting.most) limits::nesting.refuse(node.where());
  if (std::ssize(json) > bytes.most) bytes.refuse(node.where());
  if (node.is_list()) {
    json += '[';
    for (const Node& item : node.children()) {
      if (&item != node.children().data()) json += ',';
      append_json(json, item, order, bytes, depth + 1);
    }
    json += ']';
  } else if (node.is_map()) {
    std::vector<int> entries(node.entries());
    std::iota(entries.begin(), entries.end(), 0);
    if (order == KeyOrder::sorted) std::ranges::sort(entries, {}, [&](int entry) { return node.key(entry).text(); });
    json += '{';
    for (const int entry : entries) {
      json.append(entry == entries.front() ? "" : ",").append(json_string(node.key(entry).text())) += ':';
      append_json(json, node.value(entry), order, bytes, depth + 1);
    }
    json += '}';
  } else if (node.is_scalar()) {
    json += node.cell().quoted ? json_string(node.text()) : json_of_plain(node.text());
  } else {
    json += "null";
  }
}

}  // namespace

std::string to_json(Node node, KeyOrder order, const limits::Limit& bytes) {
  std::string json;
  append_json(json, node, order, bytes, 0);
  return json;
}

std::string json_string(std::string_view text) {
  std::string json = "\"";
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = [&](std::size_t ahead) { return i + ahead < text.size() ? text[i + ahead] & 0xFF : 0; };
    // YAML bars the C0 and C1 controls and a few characters of three bytes, or takes them for line breaks.
    const int wide = (byte(0) & 0xF0) == 0xE0 ? (byte(0) & 0xF) << 12 | (byte(1) & 0x3F) << 6 | (byte(2) & 0x3F) : 0;
    if (byte(0) < 0x20 || byte(0) == 0x7F) {
      json += byte(0) == '\n' ? "\\n" : fmt::format("\\u{:04x}", byte(0));
    } else if (byte(0) == 0xC2 && byte(1) >= 0x80 && byte(1) < 0xA0) {
      json += fmt::format("\\u{:04x}", byte(1));
      i += 1;
    } else if (wide == 0x2028 || wide == 0x2029 || wide == 0xFEFF || wide >= 0xFFFE) {
      json += fmt::format("\\u{:04x}", wide);
      i += 2;
    } else {
      if (text[i] == '"' || text[i] == '\\') json += '\\';
      json += text[i];
    }
  }
  return json += '"';
}

}  // namespace mscsim
