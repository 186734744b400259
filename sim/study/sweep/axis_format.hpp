#pragma once

#include "io/limits.hpp"
#include "io/text/keys.hpp"
#include "study/sweep/sweep.hpp"

namespace mscsim {

namespace limits {
inline constexpr Limit runs{200'000, "runs in one sweep", "use fewer values or repeats"};
}

/// The shapes "changes", "axis" and "search", and those that they name, for the schema.
void define_axes(Keys& definitions);

/// A map of paths and their new values, or nothing. Each of these throws InputError.
std::vector<Change> read_changes(Node map, std::string_view what);
std::vector<SweepAxis> read_axes(Node map, Documents& documents);
SweepSearch read_search(Node map, const std::vector<SweepAxis>& axes, Documents& documents);

/// A column of runs.csv that holds results.
std::string read_result_column(Node name);
/// Refuses a change of the seed, which is the sweep's to choose.
void check_change(const Change& change);

}  // namespace mscsim
