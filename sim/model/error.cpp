#include "model/error.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>

namespace mscsim {
namespace {

bool same_letter(char a, char b) {
  return std::tolower(static_cast<unsigned char>(a)) == std::tolower(static_cast<unsigned char>(b));
}

/// Edits between two words, ignoring case; swapping neighbours is one edit.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> older(b.size() + 1);
  std::vector<std::size_t> previous(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    older.swap(previous);
    previous.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (same_letter(a[i - 1], b[j - 1]) ? 0 : 1)});
      if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1])) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

Location Location::in(std::string file, int line, int column) {
  return {std::make_shared<const std::string>(std::move(file)), line, column};
}

std::string Location::prefix(std::string_view message) const {
  if (!file) return std::string(message);
  std::string text = *file;
  if (line > 0) text += ":" + std::to_string(line);
  if (line > 0 && column > 0) text += ":" + std::to_string(column);
  return text.append(": ").append(message);
}

std::string suggest(std::string_view unknown, const std::vector<std::string>& known) {
  constexpr std::size_t longest_compared = 80;
  constexpr std::size_t most_listed = 24;
  if (known.empty()) return "there are none";
  const std::string* closest = nullptr;
  std::size_t distance = 1 + std::max<std::size_t>(1, unknown.size() / 3);
  for (const auto& name : known) {
    if (std::max(name.size(), unknown.size()) > longest_compared) continue;
    const std::size_t edits = edit_distance(unknown, name);
    if (edits < std::min(distance, name.size())) {
      distance = edits;
      closest = &name;
    }
  }
  if (closest != nullptr) return "did you mean '" + *closest + "'?";
  std::string list = "choose from ";
  for (std::size_t i = 0; i < std::min(known.size(), most_listed); ++i) list += (i > 0 ? ", " : "") + known[i];
  return known.size() > most_listed ? list + ", ..." : list;
}

}  // namespace mscsim
