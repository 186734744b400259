#include "io/import/dot_scan.hpp"

#include <algorithm>
#include <cctype>
#include <map>

#include "io/limits.hpp"
#include "io/text/strings.hpp"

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

/// The words, arrows and punctuation outside lists of attributes. Quoted words lose their quotes.
std::vector<std::string_view> dot_tokens(std::string_view text, const Location& where) {
  const auto is_letter = [](char c) { return std::isalnum(c & 0xFF) != 0 || c == '_' || c == '.' || (c & 0x80) != 0; };
  std::vector<std::string_view> tokens;
  bool in_attributes = false;
  std::size_t end = 0;
  scan_dot(text, [&](char c, std::size_t at) {
    in_attributes = c == '[' || (in_attributes && c != ']');
    if (in_attributes || at < end || c == ']' || trim({&c, 1}).empty()) return true;
    end = at + (text.substr(at, 2) == "->" || text.substr(at, 2) == "--" ? 2 : 1);
    while ((is_letter(c) || (c == '-' && end == at + 1)) && end < text.size() && is_letter(text[end])) ++end;
    std::string_view token = text.substr(at, end - at);
    if (token == "--") token = "->";
    if (c == '"') {
      token = text.substr(at + 1, std::min(text.size(), text.find('"', at + 1)) - at - 1);
      // Its opening quote stays if it could be taken for an arrow or punctuation.
      if (!std::ranges::all_of(token, is_letter)) token = text.substr(at, token.size() + 1);
    }
    tokens.push_back(token);
    limits::plan_words.check(tokens.size(), where);
    return true;
  });
  return tokens;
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
  const auto tokens = dot_tokens(text, where);
  struct Level {
    std::string_view name;
    double nodes = 0;    ///< Named in this subgraph so far.
    double operand = 0;  ///< In its latest list of nodes, or subgraph.
    double tails = 0;    ///< Before the pending arrow.
  };
  std::vector<Level> levels(1);
  std::map<std::string_view, double> named;  // A subgraph that is opened again keeps its nodes.
  double edges = 0;
  const auto add_operand = [&](double nodes, bool last_in_list) {
    Level& level = levels.back();
    level.nodes += nodes;
    level.operand += nodes;
    limits::plan_edges.check(edges += level.tails * nodes, where);
    if (last_in_list) level.tails = 0;
  };
  const auto token = [&](std::size_t at) { return at < tokens.size() ? tokens[at] : std::string_view(); };
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    Level& level = levels.back();
    if (token(at) == "->") level.tails = level.operand;
    if (token(at) == "->" || token(at) == ";" || token(at) == ",") continue;
    if (token(at) == "}" && levels.size() > 1) {
      const Level closed = level;
      levels.pop_back();
      add_operand(closed.name.empty() ? closed.nodes : named[closed.name] += closed.nodes, true);
      continue;
    }
    if (token(at - 1) != ",") level.operand = 0;
    std::string_view name;
    if (lower_case(token(at)) == "subgraph" && token(++at) != "{") name = token(at++);
    if (token(at) == "{") {
      levels.push_back({name});
      limits::nesting.check(levels.size(), where);
      continue;
    }
    while (token(at + 1) == ":" || token(at + 1) == "+") at += 2;
    add_operand(1, token(at + 1) != ",");
  }
}

}  // namespace mscsim
