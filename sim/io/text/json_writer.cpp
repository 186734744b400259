#include "io/text/json_writer.hpp"

#include <fmt/core.h>
#include <rapidjson/prettywriter.h>
#include <rapidjson/stringbuffer.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>
#include <utility>
#include <variant>

#include "io/results/cells.hpp"
#include "io/text/document.hpp"

namespace mscsim {

namespace {

using JsonText = rapidjson::StringBuffer;
using CompactJson = rapidjson::Writer<JsonText>;

void write_text(auto& writer, std::string_view text) {
  writer.String(text.empty() ? "" : text.data(), static_cast<rapidjson::SizeType>(text.size()));
}

void write_raw(auto& writer, std::string_view json) { writer.RawValue(json.data(), json.size(), rapidjson::kNullType); }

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

void write_node(CompactJson& writer, const JsonText& out, Node node, KeyOrder order, const limits::Limit& bytes,
                int depth) {
  if (depth > limits::nesting.most) limits::nesting.refuse(node.where());
  if (std::cmp_greater(out.GetSize(), bytes.most)) bytes.refuse(node.where());
  if (node.is_list()) {
    writer.StartArray();
    for (const Node item : node.children()) write_node(writer, out, item, order, bytes, depth + 1);
    writer.EndArray();
  } else if (node.is_map()) {
    std::vector<int> entries(node.entries());
    std::iota(entries.begin(), entries.end(), 0);
    if (order == KeyOrder::sorted) std::ranges::sort(entries, {}, [&](int entry) { return node.key(entry).text(); });
    writer.StartObject();
    for (const int entry : entries) {
      write_text(writer, node.key(entry).text());
      write_node(writer, out, node.value(entry), order, bytes, depth + 1);
    }
    writer.EndObject();
  } else if (node.cell().quoted) {
    write_text(writer, node.text());
  } else {
    write_raw(writer, node ? json_of_plain(node.text()) : "null");
  }
}

}  // namespace

std::string to_json(Node node, KeyOrder order, const limits::Limit& bytes) {
  JsonText out;
  CompactJson writer(out);
  write_node(writer, out, node, order, bytes, 0);
  return {out.GetString(), out.GetSize()};
}

std::string json_string(std::string_view text) {
  // A large experiment is written with millions of calls, and a new writer takes longer than a short text.
  thread_local JsonText out;
  thread_local CompactJson writer;
  out.Clear();
  writer.Reset(out);
  write_text(writer, text);
  return {out.GetString(), out.GetSize()};
}

struct JsonWriter::State {
  JsonText out;
  std::variant<rapidjson::Writer<JsonText>, rapidjson::PrettyWriter<JsonText>> writer{std::in_place_index<0>, out};
  std::vector<bool> in_list;  ///< For each collection that is open.

  /// Writes the key, unless it is in a list, and then the value.
  void member(std::string_view key, const auto& write_value) {
    std::visit(
        [&](auto& chosen) {
          if (!in_list.empty() && !in_list.back()) write_text(chosen, key);
          write_value(chosen);
        },
        writer);
  }
};

JsonWriter::JsonWriter(Layout layout) : state_(std::make_unique<State>()) {
  if (layout == Layout::indented) state_->writer.emplace<1>(state_->out).SetIndent(' ', 2);
  object(item);
}

JsonWriter::~JsonWriter() = default;

JsonWriter& JsonWriter::number(std::string_view key, double value) {
  if (!std::isfinite(value)) return json(key, "null");
  std::string digits;
  append_number(digits, value);
  return json(key, digits);
}

JsonWriter& JsonWriter::text(std::string_view key, std::string_view value) {
  state_->member(key, [&](auto& writer) { write_text(writer, value); });
  return *this;
}

JsonWriter& JsonWriter::json(std::string_view key, std::string_view value) {
  state_->member(key, [&](auto& writer) { write_raw(writer, value); });
  return *this;
}

JsonWriter& JsonWriter::open(std::string_view key, bool list) {
  state_->member(key, [&](auto& writer) { list ? writer.StartArray() : writer.StartObject(); });
  state_->in_list.push_back(list);
  return *this;
}

JsonWriter& JsonWriter::end() {
  std::visit([&](auto& writer) { state_->in_list.back() ? writer.EndArray() : writer.EndObject(); }, state_->writer);
  state_->in_list.pop_back();
  return *this;
}

std::string JsonWriter::take() {
  std::string text(state_->out.GetString(), state_->out.GetSize());
  state_->out.Clear();
  return text;
}

std::string JsonWriter::finish() {
  while (!state_->in_list.empty()) end();
  return take();
}

}  // namespace mscsim
