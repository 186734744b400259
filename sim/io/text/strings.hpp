#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace mscsim {

std::string_view trim(std::string_view text);
/// The parts between separators, trimmed, without the empty ones.
std::vector<std::string_view> split_trimmed(std::string_view text, char separator);
std::string lower_case(std::string_view text);
/// The text in single quotes for a message, shortened if it is long.
std::string in_quotes(std::string_view text);
/// Whether `text` fits a pattern in which * stands for any run of characters.
bool matches_pattern(std::string_view pattern, std::string_view text);

/// Whether a byte of UTF-8 is one after the first of its character.
constexpr bool continues_character(unsigned char byte) { return (byte & 0xC0) == 0x80; }
/// The first whole characters that fit in `bytes`, with spaces for the control characters.
std::string shortened_line(std::string_view text, std::size_t bytes);

}  // namespace mscsim
