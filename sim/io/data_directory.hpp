#pragma once

#include <string>

namespace mscsim {

/// The folder that holds the bundled experiments/, workloads/, platforms/ and analysis/: $MSCSIM_DATA if it is set,
/// else the share/mscsim that was installed with this program, else the checkout that it was built from.
/// Throws std::runtime_error if there is none.
std::string data_directory();

}  // namespace mscsim
