#pragma once

#include <functional>

#include "serve/supervisor.hpp"

namespace mscsim {

/// Serves the page and the API on 127.0.0.1 until the process ends. Port 0 takes any that is free.
/// `on_listening` gets the port once requests can connect. Throws InputError if the port cannot be had.
void serve_http(Supervisor& supervisor, int port, const std::function<void(int)>& on_listening);

}  // namespace mscsim
