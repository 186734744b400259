#pragma once

#include <string>

#include "model/platform.hpp"

namespace mscsim {

/// The sites and topology of a SimGrid platform file. SimGrid reads it in a child process, so this can be called any
/// number of times before a simulation, and what would abort SimGrid comes back as an InputError.
Platform describe_xml_platform(const std::string& path);

}  // namespace mscsim
