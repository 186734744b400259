#pragma once

#include <iosfwd>
#include <string>

namespace mscsim {

/// Shortens a time-series file of results to about `most_rows` rows, by cutting `duration` into equal intervals.
/// In each, a series that holds its values keeps its integral and its last row, and one that ramps keeps its first,
/// highest and last rows. The stream is read twice. `name` is for messages. Throws InputError.
std::string thin_series(std::istream& csv, const std::string& name, double duration, std::size_t most_rows);

}  // namespace mscsim
