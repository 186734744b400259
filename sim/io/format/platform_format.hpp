#pragma once

#include <string>

#include "io/format/reading.hpp"
#include "io/text/keys.hpp"
#include "io/text/yaml_writer.hpp"

namespace mscsim {

struct PlatformParts {
  Node file, matrix, regions, engines, site_defaults, sites, links;
};
struct EngineParts {
  Node preset, functions;
};

void declare_platform(Keys& keys, Platform& platform, PlatformParts& parts);
EngineParts declare_engine(Keys& keys, Engine& engine);
void declare_engine_offer(Keys& keys, EngineOffer& offer, const PlatformNames& names);
/// Both return the engines that the site offers.
Node declare_site_properties(Keys& keys, Site& site);
Node declare_site(Keys& keys, Site& site);
/// Returns its two sites.
Node declare_link(Keys& keys, WanLink& link);

/// The two different sites that a list names.
std::pair<int, int> read_site_pair(Node node, std::string_view key, const PlatformNames& names);
/// The position of the link between two sites, or `none`.
int find_link(const Platform& platform, int a, int b);

/// A platform as one map: a path is followed, and keys beside `file` are laid over that file's, unless it is XML.
Node follow_platform(Node value, Reading& reading);
Platform read_platform(Node value, Reading& reading);
KeyWriter write_platform(const Platform& platform);

}  // namespace mscsim
