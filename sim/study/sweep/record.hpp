#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "io/results/summary_fields.hpp"

namespace mscsim {

inline constexpr int sweep_version = 1;

enum class RunStatus : std::uint8_t { ok, invalid, failed, crashed, killed, timeout };
std::string_view name_of(RunStatus status);

/// What a sweep keeps of one run.
struct RunRecord {
  RunStatus status = RunStatus::ok;
  std::string error;
  double timeout = 0;   ///< The limit that it ran into.
  std::string program;  ///< The digest of the build that made it.
  /// The digest of each file that it read, by its path from the sweep file.
  std::map<std::string, std::string> inputs;
  Fields values;
  int warnings = 0;
  std::string first_warning;
};

std::string record_to_json(const RunRecord& record);
/// Nothing if the text is damaged, or of another version.
std::optional<RunRecord> parse_record(const std::string& json);

}  // namespace mscsim
