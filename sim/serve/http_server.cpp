#include "serve/http_server.hpp"

#include <fmt/core.h>
#include <httplib.h>

#include "io/text/strings.hpp"
#include "serve/page.hpp"

namespace mscsim {
namespace {

constexpr const char* loopback = "127.0.0.1";
constexpr std::size_t most_body_bytes = 8'000'000;
constexpr std::size_t most_path_bytes = 1100;
constexpr int http_threads = 32;  ///< Each open connection holds one, and a browser opens six.
constexpr int idle_connection_s = 30;

using Handled = httplib::Server::HandlerResponse;

/// Another name is how a foreign page reaches this server by DNS rebinding. Any port will do, for the sake of tunnels.
bool names_this_machine(const std::string& host) {
  const std::size_t colon = host.find(':');
  const std::string name = lower_case(host.substr(0, colon));
  return (name == loopback || name == "localhost") &&
         (colon == host.npos || host.find_first_not_of("0123456789", colon + 1) == host.npos);
}

std::optional<ApiReply> objection_to(const httplib::Request& request) {
  const std::string host = request.get_header_value("Host");
  if (request.get_header_value_count("Host") != 1 || !names_this_machine(host)) {
    return ApiReply::error(http_status::forbidden, "the Host must be 127.0.0.1 or localhost");
  }
  if (request.has_header("Origin") && request.get_header_value("Origin") != "http://" + host) {
    return ApiReply::error(http_status::forbidden, "only this server's own page may call it from a browser");
  }
  if (request.path.size() > most_path_bytes) return ApiReply::error(http_status::path_too_long, "the path is too long");
  // cpp-httplib 0.11 bounds neither a chunked body nor what a compressed one expands to.
  if (request.has_header("Transfer-Encoding")) {
    return ApiReply::error(http_status::length_required, "send the body whole, with a Content-Length");
  }
  if (request.has_header("Content-Encoding")) {
    return ApiReply::error(http_status::unsupported_encoding, "send the body uncompressed");
  }
  const std::string length = request.get_header_value("Content-Length");
  if (length.find_first_not_of("0123456789") != length.npos) {
    return ApiReply::error(http_status::bad_request, "the Content-Length is not a number");
  }
  if (request.method != "POST" && length.find_first_not_of('0') != length.npos) {
    return ApiReply::error(http_status::bad_request, "only POST takes a body");
  }
  return std::nullopt;
}

/// Takes out what would make the library cut the answer into ranges, spend seconds on Brotli, or parse the body as a
/// form. It gives its own Request to handlers as const.
void simplify(const httplib::Request& request) {
  auto& own = const_cast<httplib::Request&>(request);
  own.ranges.clear();
  for (const char* header : {"Accept-Encoding", "Content-Type"}) own.headers.erase(header);
}

/// Answers and hangs up, so that a body that was left unread cannot pass for the next request. The library hangs up
/// only when a content provider fails.
void refuse(httplib::Response& response, const ApiReply& reply) {
  response.status = reply.status;
  response.set_header("Connection", "close");
  response.set_content_provider(reply.body.size(), reply.type,
                                [body = reply.body](std::size_t, std::size_t, httplib::DataSink& sink) {
                                  sink.write(body.data(), body.size());
                                  return false;
                                });
}

/// For the errors that the library finds itself.
void explain_error(const httplib::Request& request, httplib::Response& response) {
  simplify(request);
  if (response.has_header("Content-Type")) return;
  refuse(response, ApiReply::error(response.status, response.status == http_status::too_large
                                                        ? fmt::format("the body is over {} bytes", most_body_bytes)
                                                        : "this is not an HTTP request that can be served"));
}

/// The port, or a negative number if it cannot be had.
int bind_to_loopback(httplib::Server& server, int port) {
  if (port == 0) return server.bind_to_any_port(loopback);
  return server.bind_to_port(loopback, port) ? port : -1;
}

}  // namespace

void serve_http(Supervisor& supervisor, int port, const std::function<void(int)>& on_listening) {
  const std::string page = live_page();
  const auto respond = [&](const httplib::Request& request, httplib::Response& response) {
    const std::string method = request.method == "HEAD" ? "GET" : request.method;
    const ApiReply reply =
        method == "GET" && request.path == "/"
            ? ApiReply{http_status::ok, page, "text/html; charset=utf-8"}
            : supervisor.handle({method, request.path, request.body, {request.params.begin(), request.params.end()}});
    response.status = reply.status;
    response.set_content(reply.body, reply.type);
  };
  httplib::Server server;
  server.new_task_queue = [] { return new httplib::ThreadPool(http_threads); };
  server.set_pre_routing_handler([&](const httplib::Request& request, httplib::Response& response) {
    simplify(request);
    if (const auto objection = objection_to(request)) {
      refuse(response, *objection);
    } else if (request.method == "POST" && request.has_header("Content-Length")) {
      return Handled::Unhandled;  // The library reads the body first.
    } else {
      respond(request, response);
    }
    return Handled::Handled;
  });
  server.Post(".*", respond);
  server.set_error_handler(explain_error);
  server.set_default_headers(
      {{"Cache-Control", "no-store"}, {"X-Content-Type-Options", "nosniff"}, {"X-Frame-Options", "DENY"}});
  server.set_payload_max_length(most_body_bytes);
  server.set_tcp_nodelay(true);
  server.set_keep_alive_max_count(SIZE_MAX);
  server.set_keep_alive_timeout(idle_connection_s);
  // The library's default, SO_REUSEPORT, would let two servers share a port and split a client's requests.
  server.set_socket_options([](int socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  const int bound = bind_to_loopback(server, port);
  if (bound < 0) {
    throw InputError(
        fmt::format("cannot listen on port {} ({}); choose another --port, or 0 for any", port, std::strerror(errno)));
  }
  on_listening(bound);
  if (!server.listen_after_bind()) throw std::runtime_error("the server stopped accepting connections");
}

}  // namespace mscsim
