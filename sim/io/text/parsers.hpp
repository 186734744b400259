#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "io/text/document.hpp"

// The two parsers behind Documents::parse. `origin` must live as long as `documents`.
namespace mscsim {

/// A JSON object or array, with the values and places that `parse_yaml` gives, in a fraction of the time. It also takes
/// the JSON that libyaml refuses, such as a raw U+007F or a key of over 1,024 characters. Gives nothing for any other
/// text, and for JSON with a mistake, so that `parse_yaml` can read it or explain it.
std::optional<Node> parse_json(std::string_view text, const Origin& origin, Documents& documents);

/// Throws InputError.
Node parse_yaml(std::string_view text, const Origin& origin, Documents& documents);

/// Throws InputError if a map, given as its keys and values in turn, has a key that is not text or one twice.
void check_map_keys(std::span<const Node> keys_and_values);

}  // namespace mscsim
