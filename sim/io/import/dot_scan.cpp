#include "io/import/dot_scan.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include "io/limits.hpp"
#include "io/text/text_file.hpp"

namespace mscsim {
namespace {

/// Calls `visit` with each character outside comments and quotes, and its position, until it returns false.
template <class Visit>
void scan_dot(std::string_view text, Visit visit) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view rest = text.substr(at);
    if (rest.starts_with("//") || (rest[0] == '#' && (at == 0 || text[at - 1] == '\n'))) {
      at = std::min(text.size(), text.find('\n', at));
    } else if (rest.starts_with("/*")) {
      at = std::min(text.size(), text.find("*/", at + 2)) + 1;
    } else if (!visit(rest[0], at)) {
      return;
    } else if (rest[0] == '"') {
      for (++at; at < text.size() && text[at] != '"'; ++at) at += text[at] == '\\' ? 1 : 0;
    }
  }
}

}  // namespace

bool is_dot(std::string_view text) {
  std::string head;
  scan_dot(text, [&](char c, std::size_t /*at*/) {
    if (!trim({&c, 1}).empty()) head += c;
    return c != '{' && c != ':' && head.size() < 200;
  });
  head = lower_case(head);
  if (head.starts_with("strict")) head.erase(0, 6);
  return head.ends_with('{') && (head.starts_with("digraph") || head.starts_with("graph"));
}

void check_dot_size(std::string_view text, const Location& where) {
  struct Level {
    double words = 0;    ///< In this subgraph so far.
    double operand = 0;  ///< In its latest list of nodes, or subgraph.
    double left = 0;     ///< Before the pending arrow.
  };
  std::vector<Level> levels(1);
  double edges = 0;
  char last = ' ';
  bool in_word = false;
  bool in_attributes = false;
  const auto add_operand = [&](double words) {
    Level& level = levels.back();
    if (last != ',' && last != '>') level.left = 0;
    level.operand = words + (last == ',' ? level.operand : 0);
    level.words += words;
    limits::plan_edges.check(edges += level.left * words, where);
    limits::plan_edges.check(level.words / 4, where);
  };
  std::vector<char> before_brace;
  scan_dot(text, [&](char c, std::size_t at) {
    in_attributes = c == '[' || (in_attributes && c != ']');
    const bool letter = std::isalnum(c & 0xFF) != 0 || c == '_' || c == '.' || (c & 0x80) != 0;
    const bool continues = std::exchange(in_word, letter) && letter;
    if (in_attributes || continues || trim({&c, 1}).empty()) return true;
    if (letter || c == '"') add_operand(1);
    if (c == '>' && text[at - 1] == '-') levels.back().left = levels.back().operand;
    if (c == '{') {
      before_brace.push_back(levels.back().left > 0 ? '>' : last);
      levels.emplace_back();
      limits::nesting.check(levels.size(), where);
    } else if (c == '}' && levels.size() > 1) {
      const double words = levels.back().words;
      levels.pop_back();
      last = before_brace.back();
      before_brace.pop_back();
      add_operand(words);
    }
    last = c;
    return true;
  });
}

}  // namespace mscsim
