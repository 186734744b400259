#include <nlohmann/json.hpp>

#include "io/text/parsers.hpp"
#include "io/text/strings.hpp"

namespace mscsim {
namespace {

/// nlohmann's parser tells no value's line and column, so it is left only the strings that need decoding.
class JsonParser {
 public:
  JsonParser(std::string_view text, const Origin& origin, Documents& documents)
      : text_(text), origin_(origin), documents_(documents) {}

  std::optional<Node> parse() {
    if ((peek() != '{' && peek() != '[') || !value(0)) return std::nullopt;
    peek();
    return at_ == text_.size() ? std::optional(open_.back()) : std::nullopt;
  }

 private:
  /// Skips white space, and gives the next character without taking it; '\0' at the end.
  char peek() {
    for (; at_ < text_.size(); ++at_) {
      const char c = text_[at_];
      if (c != ' ' && c != '\t' && c != '\n') return c;
      if (c != '\n') continue;
      ++line_;
      line_start_ = at_ + 1;
    }
    return '\0';
  }

  bool take(char wanted) {
    if (peek() != wanted) return false;
    ++at_;
    return true;
  }

  /// This and the three below add a value to `open_`, or return false if the text is not JSON.
  bool value(int depth) {
    const char first = peek();
    const Node::Cell cell{&origin_, nullptr, 0, line_, static_cast<int>(at_ - line_start_) + 1};
    if (depth > limits::nesting.most) return false;
    if (first == '{' || first == '[') return collection(cell, depth);
    return first == '"' ? string(cell) : literal(cell);
  }

  bool collection(Node::Cell cell, int depth) {
    const bool map = text_[at_++] == '{';
    const std::size_t first = open_.size();
    while (!take(map ? '}' : ']')) {
      if (open_.size() > first && !take(',')) return false;
      if (map && !(peek() == '"' && value(depth + 1) && take(':'))) return false;
      if (!value(depth + 1)) return false;
    }
    const auto children = std::span(open_).subspan(first);
    if (map) check_map_keys(children);
    cell.kind = map ? Node::Kind::map : Node::Kind::list;
    cell.data = children.data();
    cell.size = children.size();
    const Node node = documents_.keep(cell);
    open_.resize(first);
    open_.push_back(node);
    return true;
  }

  bool string(Node::Cell cell) {
    const std::size_t start = at_;
    bool plain = true;
    for (++at_; at_ < text_.size() && text_[at_] != '"'; ++at_) {
      const auto c = static_cast<unsigned char>(text_[at_]);
      if (c >= ' ' && c <= '~' && c != '\\') continue;
      plain = false;
      if (c == '\\') ++at_;
      if (continues_character(c)) ++line_start_;
    }
    if (at_ >= text_.size()) return false;
    const std::string_view quoted = text_.substr(start, ++at_ - start);
    cell.quoted = true;
    if (plain) return add_scalar(cell, quoted.substr(1, quoted.size() - 2));
    const auto decoded = nlohmann::json::parse(quoted, nullptr, /*allow_exceptions=*/false);
    return decoded.is_string() && add_scalar(cell, decoded.get_ref<const std::string&>());
  }

  /// Numbers are kept as text. Their readers check them.
  bool literal(Node::Cell cell) {
    const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
    const auto is_part = [&](char c) {
      return is_digit(c) || (c >= 'a' && c <= 'z') || c == '.' || c == '-' || c == '+' || c == 'E';
    };
    const std::size_t start = at_;
    while (at_ < text_.size() && is_part(text_[at_])) ++at_;
    const std::string_view word = text_.substr(start, at_ - start);
    if (word == "null") {
      open_.push_back(documents_.keep(cell));
      return true;
    }
    const bool known = word == "true" || word == "false" || (!word.empty() && is_digit(word.back()));
    return known && add_scalar(cell, word);
  }

  bool add_scalar(Node::Cell cell, std::string_view text) {
    cell.kind = Node::Kind::scalar;
    cell.data = text.data();
    cell.size = text.size();
    open_.push_back(documents_.keep(cell));
    return true;
  }

  std::string_view text_;
  const Origin& origin_;
  Documents& documents_;
  std::size_t at_ = 0;
  int line_ = 1;
  std::size_t line_start_ = 0;  ///< Moved on by the extra bytes of wide characters, since columns count characters.
  std::vector<Node> open_;      ///< The children of the collections that have not ended yet.
};

}  // namespace

std::optional<Node> parse_json(std::string_view text, const Origin& origin, Documents& documents) {
  return JsonParser(text, origin, documents).parse();
}

}  // namespace mscsim
