#pragma once

#include <string_view>

#include "model/error.hpp"

namespace mscsim {

/// Whether the text starts, after comments, as a DOT graph does.
bool is_dot(std::string_view text);

/// "{a b} -> {c d}" makes an edge of every pair, so a short file can ask cgraph for more than fits in memory.
/// This bounds the edges from above, by the words on both sides of each arrow.
void check_dot_size(std::string_view text, const Location& where);

}  // namespace mscsim
