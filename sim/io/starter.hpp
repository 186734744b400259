#pragma once

#include <string>

namespace mscsim {

/// A small experiment whose comments explain it. `schema` is the path by which it points editors to the JSON Schema.
std::string starter_experiment(const std::string& schema);

/// The same around a user's job, in any format that can be imported, for a file that will be saved in `folder`.
std::string starter_for_job(const std::string& job, const std::string& folder, const std::string& schema);

}  // namespace mscsim
