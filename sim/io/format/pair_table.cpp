#include "io/format/pair_table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/limits.hpp"
#include "io/text/keys.hpp"
#include "io/text/strings.hpp"
#include "model/ids.hpp"

namespace mscsim {
namespace {

/// A cloud's code for the region if the label ends with one, and otherwise the label.
std::string region_name(std::string_view written) {
  std::string spaced(trim(written));
  for (std::size_t at = 0; (at = spaced.find("\xC2\xA0", at)) != std::string::npos;) spaced.replace(at, 2, " ");
  const std::string_view label = spaced;
  std::string_view word = label.substr(label.rfind(' ') + 1);
  if (word.starts_with('(') && word.ends_with(')')) word = word.substr(1, word.size() - 2);
  const std::string code = lower_case(word);
  const bool is_code = std::ranges::count(code, '-') > 0 && code.find_first_of("0123456789") != code.npos &&
                       code.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-:") == code.npos;
  return is_code ? code : std::string(label);
}

bool holds_names(const CsvTable& table, int column) {
  int names = 0;
  for (int row = 0; row < table.rows(); ++row) {
    const std::string_view cell = table.cell(row, column);
    names += !CsvTable::is_gap(cell) && cell.find_first_not_of("0123456789+-.,eE ") != cell.npos ? 1 : 0;
  }
  return 2 * names > table.rows();
}

}  // namespace

std::string without_provider(const std::string& region) { return region.substr(region.find(':') + 1); }

PairTable::PairTable(std::string text, const std::string& path, const std::string& column,
                     const std::vector<std::string>& usual_columns, DecimalMark mark) {
  const Location file = Location::in(path);
  if (trim(text).starts_with('{') || path.ends_with(".yaml") || path.ends_with(".json")) {
    Documents documents;
    read_nested(documents.parse(text, path));
  } else {
    const CsvTable table(std::move(text), path);
    int from = table.find_any_column({"src_region", "src", "source_region", "source", "from_region", "from", "origin"});
    int to = table.find_any_column(
        {"dst_region", "dst", "destination_region", "destination", "dest", "to_region", "to", "target"});
    if ((from == none || to == none) && holds_names(table, 0) && holds_names(table, 1))
      std::tie(from, to) = std::pair(0, 1);
    if (from == none || to == none) {
      read_square(table, mark);
    } else {
      int values = column.empty() ? table.find_any_column(usual_columns) : table.column(column);
      if (values == none && table.columns() == 3) values = (0 + 1 + 2) - from - to;  // The one left.
      if (values == none)
        throw InputError(
            file,
            fmt::format("cannot tell which column holds the values; call it '{}', or name it with a '_column' key",
                        usual_columns[0]));
      read_rows(table, from, to, values, mark);
    }
  }
  if (values_.empty())
    throw InputError(
        file, "no pair of regions has a value; give nested JSON, a square matrix, or columns src, dst and a value");
}

void PairTable::read_nested(Node root) {
  if (root["data"].is_map()) root = root["data"];
  for (int row = 0; row < root.entries(); ++row) {
    const Node values = root.value(row);
    for (int column = 0; column < values.entries(); ++column) {
      const Node value = values.value(column);
      if (value && (!value.is_scalar() || !CsvTable::is_gap(value.text()))) {
        add(root.key(row).text(), values.key(column).text(), range::number.read(value, values.key(column).text()),
            value.where());
      }
    }
  }
}

void PairTable::read_square(const CsvTable& table, DecimalMark mark) {
  if (table.header().empty())
    throw InputError({table.where(0).file},
                     "the matrix has no header; name the regions in its first row and first column");
  limits::sites.check(table.columns() - 1, table.where(0));
  if (mark == DecimalMark::detect) mark = table.decimal_mark(1, table.columns());
  const bool labelled = holds_names(table, 0);
  if (!labelled && table.rows() != table.columns())
    throw InputError(table.where(0),
                     "the matrix is not square, and its rows have no names; put them in the first column");
  std::vector<std::string> names;
  for (const std::string& label : table.header()) names.push_back(region_name(label));
  std::vector<std::string> row_names = labelled ? std::vector<std::string>() : names;
  for (int row = 0; labelled && row < table.rows(); ++row) {
    const std::string name = region_name(table.cell(row, 0));
    const auto same = std::ranges::find(names, lower_case(name), lower_case);
    if (same == names.end())
      throw InputError(table.where(row), fmt::format("the matrix has no column for the row {}; remove the row, or {}",
                                                     in_quotes(name), suggest(name, names)));
    row_names.push_back(*same);
  }
  for (int column = labelled ? 1 : 0; column < table.columns(); ++column) {
    const auto values = table.numbers(column, mark);
    for (int row = 0; row < table.rows(); ++row) {
      if (values[row]) add(row_names[row], names[column], *values[row], table.where(row));
    }
  }
}

void PairTable::read_rows(const CsvTable& table, int from, int to, int column, DecimalMark mark) {
  const auto values = table.numbers(column, mark);
  for (int row = 0; row < table.rows(); ++row) {
    if (values[row]) add(table.cell(row, from), table.cell(row, to), *values[row], table.where(row));
  }
}

void PairTable::add(std::string_view from, std::string_view to, double value, const Location& where) {
  if (value < 0 || value > Range::huge)
    throw InputError(where, fmt::format("{} is negative or too large; correct it, or leave it empty", value));
  for (const std::string_view name : {from, to}) {
    limits::name_bytes.check(name.size(), where);
    if (trim(name).empty() || std::ranges::any_of(name, [](unsigned char c) { return c < ' '; }))
      throw InputError(where, "a region's name is missing or broken here; give it, on one line");
  }
  values_.try_emplace(region_name(to));  // A region counts even if nothing was measured from it.
  Sum& sum = values_[region_name(from)][region_name(to)];
  sum = {sum.total + value, sum.count + 1};
  limits::sites.check(values_.size(), where);
}

std::vector<std::string> PairTable::regions() const {
  std::vector<std::string> names;
  names.reserve(values_.size());
  for (const auto& row : values_) names.push_back(row.first);
  return names;
}

std::string PairTable::name_of(const std::string& region) const {
  if (values_.contains(region)) return region;
  std::vector<std::string> alike = regions();
  const std::string wanted = lower_case(region);
  std::erase_if(alike, [&](const std::string& name) {
    const std::string lower = lower_case(name);
    return lower != wanted && without_provider(lower) != wanted && lower != without_provider(wanted);
  });
  return alike.size() == 1 ? alike[0] : "";
}

std::optional<double> PairTable::value(const std::string& from, const std::string& to) const {
  const auto row = values_.find(from);
  if (row == values_.end()) return std::nullopt;
  const auto cell = row->second.find(to);
  return cell == row->second.end() ? std::nullopt : std::optional(cell->second.total / cell->second.count);
}

}  // namespace mscsim
