#pragma once

#include <string>

#include "io/format/catalogue.hpp"

namespace mscsim {

/// The JSON Schema (draft 7) of an "experiment", a "platform", a "workload" or a "graph" file, made from the
/// declarations that the reader runs. Throws InputError for any other kind.
std::string json_schema(const std::string& kind, const ReadContext& context);

/// The same for a kind that is one of `definitions`, which hold every shape that it names.
std::string json_schema_from(const std::string& kind, const std::vector<KeyFacts>& definitions);

/// The same declarations as a Markdown page.
std::string keys_in_markdown();

}  // namespace mscsim
