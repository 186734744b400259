#pragma once

#include "io/format/reading.hpp"
#include "io/text/keys.hpp"

namespace mscsim {

/// For the schema.
void declare_matrix(Keys& keys);

/// Gives the platform a site for each of the `regions` of a latency table, and a link for each measured pair.
void read_matrix(Node node, Node regions, Platform& platform, Reading& reading);

/// The positions of the names that a `regions` list picks, in its order; all of them if there is no list.
std::vector<int> choose_regions(Node regions, const std::vector<std::string>& names);

}  // namespace mscsim
