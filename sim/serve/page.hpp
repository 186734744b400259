#pragma once

#include <string>
#include <string_view>

namespace mscsim {

// Each page is one HTML file, with its styles, scripts and libraries inside.

/// The dashboard and the designer, on the API of the server that serves them.
std::string live_page();
/// The dashboard of a run or a sweep, on JSON that it carries compressed.
std::string report_page(std::string_view json);

}  // namespace mscsim
