#pragma once

#include <sys/types.h>

#include <functional>

#include "serve/message.hpp"

namespace mscsim {

/// A single-threaded process that forks on behalf of one with threads, which must not. Make it before any thread.
/// It and its children end with the thread that made it.
class ForkServer {
 public:
  using Work = std::function<void(const Connection&)>;

  explicit ForkServer(const Work& work);
  ForkServer(const ForkServer&) = delete;
  ForkServer& operator=(const ForkServer&) = delete;
  ~ForkServer();

  /// Kills the previous child, and runs the work in a new one, at the other end of the connection.
  [[nodiscard]] Connection replace_child() const;

 private:
  Connection orders_;
  pid_t process_;
};

}  // namespace mscsim
