#pragma once

#include "serve/session.hpp"

namespace mscsim {

/// Serves one request to a route of openapi.yaml. It does not throw.
SessionReply answer(Session& session, const ApiRequest& request);

}  // namespace mscsim
