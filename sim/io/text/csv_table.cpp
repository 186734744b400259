#include "io/text/csv_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <map>

#include "io/limits.hpp"
#include "io/text/quantity.hpp"
#include "io/text/text_file.hpp"
#include "model/ids.hpp"

namespace mscsim {
namespace {

constexpr int sampled_rows = 200;

/// The first separator, in order of how rarely it is part of a value, that most of the first lines hold.
char detect_separator(std::string_view text) {
  constexpr std::string_view candidates = "\t;|, ";
  std::array<int, candidates.size()> lines_with{};
  for (int lines = 0; lines < sampled_rows && !text.empty(); ++lines) {
    const std::string_view line = trim(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(text.size() - 1, text.find('\n')) + 1);
    if (line.starts_with('#')) continue;
    std::array<bool, candidates.size()> found{};
    bool quoted = false;
    for (const char c : line) {
      quoted ^= c == '"';
      if (const std::size_t i = candidates.find(c); !quoted && i != std::string_view::npos) found[i] = true;
    }
    for (std::size_t i = 0; i < found.size(); ++i) lines_with[i] += found[i] ? 1 : 0;
  }
  const int most = std::ranges::max(lines_with);
  const auto* const first = std::ranges::find_if(lines_with, [&](int lines) { return 2 * lines > most; });
  return most == 0 ? ',' : candidates[first - lines_with.begin()];
}

std::string letters_of(std::string_view name) {
  std::string letters = lower_case(name);
  std::erase_if(letters, [](unsigned char c) { return c < 0x80 && std::isalnum(c) == 0; });
  return letters;
}

bool looks_numeric(std::string_view cell) {
  // The bytes beyond ASCII are those of the spaces and the apostrophe that group digits.
  return cell.find_first_of("0123456789") != cell.npos &&
         cell.find_first_not_of("0123456789+-.,eE '\xC2\xA0\xE2\x80\xAF\x99") == cell.npos;
}

bool is_mostly_digits(std::string_view cell) {
  const auto digits = std::ranges::count_if(cell, [](unsigned char c) { return std::isdigit(c) != 0; });
  return cell.size() >= 4 && 2 * digits > std::ssize(cell);
}

/// The number, if the cell spells one with this decimal mark and nothing but groups of three before it.
std::optional<double> number_with(std::string_view cell, char decimal) {
  if (decimal == '.') {
    if (const auto plain = parse_number(cell)) return plain;
  }
  const std::array<std::string_view, 6> groupers{
      decimal == '.' ? "," : ".", " ", "'", "\xC2\xA0", "\xE2\x80\xAF", "\xE2\x80\x99"};
  std::string digits;
  for (std::size_t i = 0; i < cell.size(); ++i) {
    const auto* const grouper =
        std::ranges::find_if(groupers, [&](auto mark) { return cell.substr(i).starts_with(mark); });
    if (grouper == groupers.end()) {
      digits += cell[i] == decimal ? '.' : cell[i];
      continue;
    }
    const std::string_view rest = cell.substr(i + grouper->size());
    const bool first_group = digits.size() == i;
    if (std::min(rest.size(), rest.find_first_not_of("0123456789")) != 3 || digits.empty() || digits[0] == '0' ||
        digits.find('.') != std::string::npos || (first_group && i > (digits[0] == '-' ? 4 : 3))) {
      return std::nullopt;
    }
    i += grouper->size() - 1;
  }
  return parse_number(digits);
}

}  // namespace

CsvTable CsvTable::read(const std::string& path) { return {read_text_file(path), path}; }

CsvTable::CsvTable(std::string text, const std::string& name)
    : text_(std::make_unique<std::string>(std::move(text))), file_(Location::in(name).file) {
  if (!text_->ends_with('\n')) *text_ += '\n';
  const bool declared = text_->starts_with("sep=") && text_->find('\n') == 5;
  separator_ = declared ? (*text_)[4] : detect_separator(*text_);
  split(declared ? 5 : 0);
  find_header();
}

void CsvTable::split(std::size_t start) {
  std::string& text = *text_;
  int line = 1;
  for (std::size_t at = start; at < text.size(); ++line) {
    if (text[at] == '#' && text[at + 1] != separator_) {
      at = text.find('\n', at) + 1;
      continue;
    }
    Row row{static_cast<std::uint32_t>(cells_.size()), 0, line};
    for (bool more = true; more; more = text[at++] != '\n') {
      while (text[at] == ' ') ++at;
      const std::size_t begin = at;
      std::size_t end = at;
      if (text[at] == '"') {  // Unquoted in place.
        for (++at;; text[end++] = text[at++]) {
          if (text[at] == '"') {
            ++at;
            if (text[at] != '"') break;
          }
          if (at + 1 == text.size())
            throw InputError({file_, row.line}, "a quote opens here and never closes; close it");
          if (text[at] == '\n') ++line;
        }
      }
      while (text[at] != separator_ && text[at] != '\n') text[end++] = text[at++];
      if (std::ssize(cells_) >= limits::cells.most) limits::cells.refuse({file_, line});
      cells_.push_back(trim(std::string_view(text).substr(begin, end - begin)));
      if (!cells_.back().empty()) row.size = static_cast<int>(cells_.size() - row.first);
    }
    cells_.resize(row.first + row.size);
    if (row.size > 0) rows_.push_back(row);
  }
}

std::span<const std::string_view> CsvTable::cells_of(const Row& row) const {
  return std::span(cells_).subspan(row.first, row.size);
}

bool CsvTable::has_number(const Row& row) const { return std::ranges::any_of(cells_of(row), looks_numeric); }

int CsvTable::usual_width() const {
  std::map<int, int> rows_of_width;
  for (int row = 0; row < std::min(rows(), sampled_rows); ++row) {
    if (has_number(rows_[row])) ++rows_of_width[rows_[row].size];
  }
  if (rows_of_width.empty())
    throw InputError({file_}, "the table has no row of numbers; check that it is the right file");
  const auto commonest = std::ranges::max_element(
      rows_of_width, {}, [](const auto& entry) { return std::pair(entry.second, entry.first); });
  return commonest->first;
}

int CsvTable::header_row(int first_data, int width) const {
  int top = none;
  for (int row = 0; row < first_data; ++row) {
    const int widest = top == none ? std::min(width, 2) : rows_[top].size;
    // A row such as "2024-01-01 00:00,null" is data that has no number yet.
    if (rows_[row].size >= widest && std::ranges::none_of(cells_of(rows_[row]), is_mostly_digits)) top = row;
  }
  // Rows such as "Year,2024" may stand above the header too.
  for (int row = first_data; row < rows() && (top == none || rows_[top].size < width); ++row) {
    const auto cells = cells_of(rows_[row]);
    if (!cells[0].empty() && std::isalpha(cells[0][0] & 0xFF) == 0) break;
    if (rows_[row].size >= width && !has_number(rows_[row]) && std::ranges::none_of(cells.subspan(1), is_gap))
      top = row;
  }
  return top;
}

bool CsvTable::holds_units(int row) const {
  const auto cells = cells_of(rows_[row]);
  if (row == 0 || cells.size() <= 2 || rows_[row - 1].size < rows_[row].size) return false;
  return is_gap(cells[0]) || cells.back() == cells[cells.size() / 2 - 1];
}

void CsvTable::find_header() {
  const int width = usual_width();
  const auto is_data = [&](const Row& row) { return has_number(row) && row.size >= std::min(width, 2); };
  int first_data = static_cast<int>(std::ranges::find_if(rows_, is_data) - rows_.begin());
  if (const int top = header_row(first_data, width); top != none) {
    const auto names = cells_of(rows_[holds_units(top) ? top - 1 : top]);
    header_.assign(names.begin(), names.end());
    first_data = top + 1;
  }
  rows_.erase(rows_.begin(), rows_.begin() + first_data);
  std::erase_if(rows_, [&](const Row& row) { return std::ranges::equal(cells_of(row), header_); });
  if (rows_.empty())
    throw InputError({file_}, "the table has no row of numbers under its header; check that it is complete");
  columns_ = header_.empty() ? width : count_of(header_);
  for (const Row& row : rows_) {
    if (row.size <= columns_) continue;
    throw InputError({file_, row.line},
                     fmt::format("this row has {} cells, but the table has {} columns; quote cells that hold a '{}'",
                                 row.size, columns_, separator_));
  }
}

int CsvTable::find_column(std::string_view name) const {
  int found = none;
  for (int column = 0; column < count_of(header_); ++column) {
    if (letters_of(header_[column]) != letters_of(name)) continue;
    if (found != none) throw InputError({file_}, "two columns are called " + in_quotes(name) + "; rename one");
    found = column;
  }
  return found;
}

int CsvTable::find_any_column(const std::vector<std::string>& names) const {
  for (const std::string& name : names) {
    if (const int found = find_column(name); found != none) return found;
  }
  return none;
}

int CsvTable::column(std::string_view name) const {
  const int found = find_column(name);
  if (found != none) return found;
  throw InputError({file_}, fmt::format("no column is called {}; {}", in_quotes(name),
                                        header_.empty() ? "add a header row" : suggest(name, header_)));
}

std::string_view CsvTable::cell(int row, int column) const {
  return column < rows_[row].size ? cells_[rows_[row].first + column] : std::string_view();
}

bool CsvTable::is_gap(std::string_view cell) {
  if (cell.size() > 4 || (!cell.empty() && std::isdigit(cell[0] & 0xFF) != 0)) return false;
  constexpr std::array<std::string_view, 11> words{"",     "null", "na", "n/a", "#n/a", "nan",
                                                   "none", "nil",  "-",  "\\n", "—"};
  return std::ranges::count(words, lower_case(cell)) > 0;
}

DecimalMark CsvTable::decimal_mark(int first, int end) const {
  std::optional<std::pair<int, int>> doubtful;
  for (int row = 0; row < rows(); ++row) {
    for (int column = first; column < end; ++column) {
      const std::string_view text = cell(row, column);
      if (text.find_first_of(".,") == text.npos) continue;
      const bool point = number_with(text, '.').has_value();
      if (point != number_with(text, ',').has_value()) return point ? DecimalMark::point : DecimalMark::comma;
      // Only where semicolons separate cells is a point likely to mark thousands.
      if (point && !doubtful && (separator_ == ';' || text.find(',') != text.npos)) doubtful = {row, column};
    }
  }
  if (!doubtful) return DecimalMark::point;
  throw InputError(where(doubtful->first), in_quotes(cell(doubtful->first, doubtful->second)) +
                                               " could have decimals or thousands; save the numbers without thousands "
                                               "separators, or say which with 'decimal: point' or 'decimal: comma'");
}

std::vector<std::optional<double>> CsvTable::numbers(int column, DecimalMark mark) const {
  const char decimal =
      (mark == DecimalMark::detect ? decimal_mark(column, column + 1) : mark) == DecimalMark::point ? '.' : ',';
  std::vector<std::optional<double>> values(rows_.size());
  for (int row = 0; row < rows(); ++row) {
    const std::string_view text = cell(row, column);
    values[row] = number_with(text, decimal);
    if (values[row] || is_gap(text)) continue;
    throw InputError(
        where(row),
        fmt::format("{} in column {} is not a number like 1234{}5; correct it, or leave it empty", in_quotes(text),
                    header_.empty() ? std::to_string(column + 1) : in_quotes(header_[column]), decimal));
  }
  return values;
}

}  // namespace mscsim
