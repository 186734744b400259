#pragma once

#include <string_view>

namespace mscsim {

/// A file of serve/web, openapi.yaml, chart.min.js or dagre.min.js, by its name without a folder.
std::string_view asset(std::string_view name);

}  // namespace mscsim
