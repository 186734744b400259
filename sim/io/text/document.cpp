#include "io/text/document.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <numeric>

#include "io/text/text_file.hpp"

namespace mscsim {
namespace {

Node::Cell cell_at(Node at, Node::Kind kind, const void* data, std::size_t size) {
  return {at.cell().origin, data, static_cast<std::uint32_t>(size), at.cell().line, at.cell().column, kind};
}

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
  } else {
    json += !node ? "null" : node.cell().quoted ? json_string(node.text()) : json_of_plain(node.text());
  }
}

}  // namespace

const Node::Cell Node::absent{};

std::span<const Node> Node::items(std::string_view what) const {
  if (*this && !is_list())
    fail(fmt::format("'{}' must be a list, not {}; write [a, b] or start each item with '- '", what, describe()));
  return children();
}

Node Node::operator[](std::string_view name) const {
  for (int entry = 0; entry < entries(); ++entry) {
    if (key(entry).text() == name) return value(entry);
  }
  return {};
}

Location Node::where() const {
  if (cell_->origin == nullptr) return {};
  const Origin& origin = *cell_->origin;
  return origin.lines && origin.start.line == 0 ? Location{origin.start.file, cell_->line, cell_->column}
                                                : origin.start;
}

std::string Node::path() const {
  if (text().empty()) fail("expected the path of a file, not " + describe());
  return resolve_path(cell_->origin->folder, text());
}

std::string Node::describe() const {
  return is_list() ? "a list" : is_map() ? "a map" : is_scalar() ? in_quotes(text()) : "nothing";
}

void Node::fail(std::string_view message) const { throw InputError(where(), message); }

Node Documents::load(const std::string& path) {
  const auto known = files_.find(path);
  return known != files_.end() ? known->second : files_[path] = parse(read_text_file(path), path);
}

Node Documents::parse(std::string_view text, const std::string& path) {
  return parse(text, Origin{Location::in(path), folder_of(path)});
}

Node Documents::keep(Node::Cell cell) {
  if (++cells_ > limits::values.most) limits::values.refuse(Node(&cell).where());
  const std::size_t bytes = cell.size * (cell.kind == Node::Kind::scalar ? 1 : sizeof(Node));
  auto* kept = new (memory_.allocate(sizeof(cell) + bytes, alignof(Node::Cell))) Node::Cell(cell);
  void* data = kept + 1;
  if (bytes > 0) std::memcpy(data, cell.data, bytes);
  kept->data = data;
  return Node(kept);
}

Node Documents::scalar(std::string_view text, Node at) {
  return keep(cell_at(at, Node::Kind::scalar, text.data(), text.size()));
}

Node Documents::list(std::span<const Node> items, Node at) {
  return keep(cell_at(at, Node::Kind::list, items.data(), items.size()));
}

Node Documents::map(std::span<const Node> keys_and_values, Node at) {
  return keep(cell_at(at, Node::Kind::map, keys_and_values.data(), keys_and_values.size()));
}

Node Documents::with(Node map, Node key, Node value) {
  std::vector<Node> children(map.children().begin(), map.children().end());
  int entry = 0;
  while (entry < map.entries() && map.key(entry).text() != key.text()) ++entry;
  if (entry == map.entries()) children.insert(children.end(), {key, value});
  children[2 * entry + 1] = value;
  return this->map(children, map ? map : key);
}

std::string to_json(Node node, KeyOrder order, const limits::Limit& bytes) {
  std::string json;
  append_json(json, node, order, bytes, 0);
  return json;
}

std::string json_string(std::string_view text) {
  std::string json = "\"";
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = [&](std::size_t ahead) { return i + ahead < text.size() ? text[i + ahead] & 0xFF : 0; };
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
