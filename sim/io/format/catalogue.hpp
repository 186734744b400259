#pragma once

#include <functional>
#include <string>
#include <vector>

#include "io/read_context.hpp"
#include "io/text/keys.hpp"

namespace mscsim {

/// What a declaration says of a key.
struct KeyFacts {
  enum class Type : std::uint8_t { number, integer, flag, name, section, nested };
  std::string key;
  std::string help;
  Type type = Type::nested;
  std::string fallback;  ///< The default, in JSON; empty if there is none.
  Range range;
  std::vector<std::string> choices;
  std::string shape;
  std::vector<KeyFacts> keys;  ///< Of a section.
  bool required = false;
};

/// What `declare` says of each key that it names.
std::vector<KeyFacts> facts_of_keys(const std::function<void(Keys&)>& declare);

/// Every kind of map in our files, as sections named as shapes name them.
std::vector<KeyFacts> catalogue_of_keys(const ReadContext& context);

}  // namespace mscsim
