#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace mscsim {

namespace http_status {
inline constexpr int ok = 200;
inline constexpr int bad_request = 400;
inline constexpr int forbidden = 403;
inline constexpr int not_found = 404;
inline constexpr int wrong_method = 405;
inline constexpr int length_required = 411;
inline constexpr int too_large = 413;
inline constexpr int path_too_long = 414;
inline constexpr int unsupported_encoding = 415;
inline constexpr int failed = 500;
inline constexpr int timed_out = 503;
}  // namespace http_status

struct ApiRequest {
  std::string method;
  std::string path;
  std::string body{};
  std::vector<std::pair<std::string, std::string>> query{};
};

struct ApiReply {
  int status = http_status::ok;
  std::string body{};
  std::string type = "application/json";

  /// `{"error": message}`.
  static ApiReply error(int status, std::string_view message);
};

/// All that it takes to rebuild a session in a new process, since a simulation repeats.
struct Journal {
  std::uint64_t seed = 1;
  double now = 0;
  std::vector<std::string> events{};  ///< In YAML, each with its time.
};

/// What a session's process answers.
struct SessionReply {
  enum class Then : std::uint8_t { carry_on, roll_back, reset };
  ApiReply reply{};
  Then then = Then::carry_on;
  Journal progress{};  ///< Only the events of this request. For a reset, the seed to start from.
};

/// One end of a connection between two processes of this program.
class Connection {
 public:
  explicit Connection(int socket = -1) : socket_(socket) {}
  Connection(Connection&& other) noexcept : socket_(std::exchange(other.socket_, -1)) {}
  Connection& operator=(Connection&& other) noexcept {
    std::swap(socket_, other.socket_);
    return *this;
  }
  ~Connection();

  static std::pair<Connection, Connection> connected();

  /// Sending to a process that has gone does nothing: the next receive tells.
  void send(const ApiRequest& request) const;
  void send(const SessionReply& reply) const;
  void send(const Journal& journal) const;
  /// Gives the other process an end of another connection.
  void send(const Connection& end) const;

  /// Each is absent if the other process has gone.
  [[nodiscard]] std::optional<ApiRequest> receive_request() const;
  [[nodiscard]] std::optional<SessionReply> receive_reply() const;
  [[nodiscard]] std::optional<Journal> receive_journal() const;
  [[nodiscard]] std::optional<Connection> receive_connection() const;
  /// False if receiving would still block after that many seconds.
  [[nodiscard]] bool ready_within(double seconds) const;

 private:
  int socket_;
};

}  // namespace mscsim
