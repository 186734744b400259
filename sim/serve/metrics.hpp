#pragma once

#include <string>

#include "serve/session.hpp"

namespace mscsim {

/// What a policy sees: the monitor's latest samples, where operators run, the sites and links, the totals so far, and
/// `decisions`.
std::string metrics_to_json(Session& session, const std::vector<LogEntry>& decisions);

}  // namespace mscsim
