#include <fmt/core.h>
#include <yaml.h>

#include <algorithm>
#include <charconv>
#include <unordered_map>
#include <unordered_set>

#include "io/limits.hpp"
#include "io/text/parsers.hpp"
#include "io/text/strings.hpp"

namespace mscsim {
namespace {

std::string_view view_of(const yaml_char_t* text) { return text == nullptr ? "" : reinterpret_cast<const char*>(text); }

/// JSON escapes a character beyond U+FFFF as two surrogates, which libyaml refuses: "\ud83d\udea2" becomes
/// "\U0001f6a2".
std::string join_surrogates(std::string_view json) {
  const auto unit_at = [&](std::size_t at) {
    unsigned unit = 0;
    if (at + 6 <= json.size() && json.substr(at, 2) == "\\u")
      std::from_chars(&json[at + 2], &json[at + 5] + 1, unit, 16);
    return unit;
  };
  std::string joined;
  for (std::size_t i = 0; i < json.size(); ++i) {
    if (json[i] == '\\' && (unit_at(i) & 0xFC00) == 0xD800 && (unit_at(i + 6) & 0xFC00) == 0xDC00) {
      joined += fmt::format("\\U{:08x}", 0x10000 + ((unit_at(i) & 0x3FF) << 10 | (unit_at(i + 6) & 0x3FF)));
      i += 11;
    } else {
      if (json[i] == '\\' && i + 1 < json.size()) joined += json[i++];
      joined += json[i];
    }
  }
  return joined;
}

/// Builds Nodes from libyaml's events.
class YamlParser {
 public:
  YamlParser(Documents& documents, const Origin& origin, std::string_view text)
      : documents_(documents), origin_(origin), text_(text) {
    yaml_parser_initialize(&parser_);
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(text.empty() ? "" : text.data()),
                                 text.size());
  }
  YamlParser(const YamlParser&) = delete;
  YamlParser& operator=(const YamlParser&) = delete;
  ~YamlParser() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  Node parse() {
    advance();
    Node root = documents_.keep({&origin_, nullptr, 0, 1, 1});
    while (advance() == YAML_DOCUMENT_START_EVENT) {
      advance();
      const Node next = value(0, false);
      if (next && root) next.fail("a second document starts here; keep one in a file, and remove the '---' above");
      if (next) root = next;
      advance();
    }
    return root;
  }

 private:
  struct Anchor {
    Node node;
    std::int64_t weight = 0;
  };
  static constexpr std::int64_t value_weight = 4;

  yaml_event_type_t advance() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) == 0) refuse_syntax();
    return event_.type;
  }

  [[nodiscard]] Node::Cell cell_at(const yaml_mark_t& mark) const {
    return {&origin_, nullptr, 0, static_cast<int>(mark.line) + 1, static_cast<int>(mark.column) + 1};
  }

  [[noreturn]] void refuse_syntax() const {
    Node::Cell cell = cell_at(parser_.problem_mark);
    if (parser_.error == YAML_READER_ERROR) {
      cell.line = 1 + static_cast<int>(std::ranges::count(text_.substr(0, parser_.problem_offset), '\n'));
      cell.column = 0;
    }
    const std::string_view problem = parser_.problem == nullptr ? "out of memory" : parser_.problem;
    std::string message = fmt::format("not valid YAML or JSON: {}", problem);
    if (parser_.context != nullptr)
      message += fmt::format(" {} from line {}", parser_.context, parser_.context_mark.line + 1);
    if (const std::size_t odd = text_.find(":\xC2\xA0"); odd != text_.npos) {
      message += fmt::format(" (line {} has a no-break space after a colon)",
                             1 + std::ranges::count(text_.substr(0, odd), '\n'));
    }
    const bool tab = problem.find("tab") != problem.npos || problem.find("cannot start any token") != problem.npos;
    Node(&cell).fail(message + (tab ? "; indent with spaces, not tabs, and quote text that starts with a symbol"
                                    : "; check the indentation, brackets and quotes, and that the file is complete"));
  }

  [[nodiscard]] const yaml_char_t* anchor_name() const {
    if (event_.type == YAML_SCALAR_EVENT) return event_.data.scalar.anchor;
    if (event_.type == YAML_SEQUENCE_START_EVENT) return event_.data.sequence_start.anchor;
    return event_.data.mapping_start.anchor;
  }

  /// An alias that is `read_once` (a shared graph or rate) costs its reader nothing, so it adds no weight.
  Node value(int depth, bool read_once) {
    Node::Cell cell = cell_at(event_.start_mark);
    if (depth > limits::nesting.most) limits::nesting.refuse(Node(&cell).where());
    if (event_.type == YAML_ALIAS_EVENT) return alias(Node(&cell), read_once);
    const std::int64_t weight_before = weight_;
    std::optional<std::string> anchor;
    if (const yaml_char_t* name = anchor_name()) anchor = view_of(name);
    const Node node = event_.type == YAML_SCALAR_EVENT ? scalar(cell) : collection(cell, depth);
    weight_ += value_weight + std::ssize(node.text());
    if (anchor) anchors_[*anchor] = {node, weight_ - weight_before};
    return node;
  }

  Node alias(Node at, bool read_once) {
    const std::string name(view_of(event_.data.alias.anchor));
    const auto found = anchors_.find(name);
    if (found == anchors_.end())
      at.fail(fmt::format("no anchor '&{0}' ends before '*{0}'; define it first, or quote the text", name));
    const std::int64_t weight = read_once && !found->second.node.is_scalar() ? value_weight : found->second.weight;
    weight_ += weight;
    aliased_ += weight;
    if (aliased_ > limits::alias_bytes.most) limits::alias_bytes.refuse(at.where());
    return found->second.node;
  }

  Node scalar(Node::Cell cell) {
    const auto& event = event_.data.scalar;
    const std::string_view text(reinterpret_cast<const char*>(event.value), event.length);
    cell.quoted = event.style != YAML_PLAIN_SCALAR_STYLE || view_of(event.tag) == YAML_STR_TAG;
    if (cell.quoted || !(text.empty() || text == "~" || text == "null" || text == "Null" || text == "NULL")) {
      cell.kind = Node::Kind::scalar;
      cell.data = text.data();
      cell.size = text.size();
    }
    return documents_.keep(cell);
  }

  Node collection(Node::Cell cell, int depth) {
    const bool map = event_.type == YAML_MAPPING_START_EVENT;
    const std::size_t first = open_.size();
    while (advance() != (map ? YAML_MAPPING_END_EVENT : YAML_SEQUENCE_END_EVENT)) {
      const std::string_view key = map && (open_.size() - first) % 2 == 1 ? open_.back().text() : "";
      const Node child = value(depth + 1, key == "graph" || key == "rate");
      open_.push_back(child);
    }
    if (map) {
      check_map_keys(std::span(open_).subspan(first));
      resolve_merge(first);
    }
    cell.kind = map ? Node::Kind::map : Node::Kind::list;
    cell.data = open_.data() + first;
    cell.size = open_.size() - first;
    const Node node = documents_.keep(cell);
    open_.resize(first);
    return node;
  }

  /// Replaces a merge key, among the keys from `first` on, by the entries that it brings.
  void resolve_merge(std::size_t first) {
    std::size_t merge = first;
    while (merge < open_.size() && (open_[merge].text() != "<<" || open_[merge].cell().quoted)) merge += 2;
    if (merge == open_.size()) return;
    std::unordered_set<std::string_view> seen;
    const Node merged = open_[merge + 1];
    open_.erase(open_.begin() + merge, open_.begin() + merge + 2);
    for (std::size_t i = first; i < open_.size(); i += 2) seen.insert(open_[i].text());
    for (const Node base : merged.is_list() ? merged.children() : std::span(&merged, 1)) {
      if (!base.is_map()) base.fail("'<<' merges maps, not " + base.describe() + "; write <<: *anchor");
      for (int entry = 0; entry < base.entries(); ++entry) {
        if (seen.insert(base.key(entry).text()).second) open_.insert(open_.end(), {base.key(entry), base.value(entry)});
      }
    }
  }

  Documents& documents_;
  const Origin& origin_;
  std::string_view text_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
  std::vector<Node> open_;  ///< The children of the collections that have not ended yet.
  std::unordered_map<std::string, Anchor> anchors_;
  std::int64_t weight_ = 0;   ///< About the bytes that the text so far would take without aliases.
  std::int64_t aliased_ = 0;  ///< The part of that which aliases bring.
};

}  // namespace

Node parse_yaml(std::string_view text, const Origin& origin, Documents& documents) {
  const bool like_json = trim(text).starts_with('{') || trim(text).starts_with('[');
  if (like_json && (text.find("\\ud") != text.npos || text.find("\\uD") != text.npos)) {
    return YamlParser(documents, origin, join_surrogates(text)).parse();
  }
  return YamlParser(documents, origin, text).parse();
}

}  // namespace mscsim
