#include "serve/fork_server.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <system_error>

namespace mscsim {
namespace {

/// Negative if there is no process to be had.
pid_t start_process(const std::function<void()>& work) {
  std::fflush(nullptr);
  const pid_t process = fork();
  if (process != 0) return process;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  try {
    work();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "mscsim: %s\n", error.what());
    _exit(1);
  }
  _exit(0);
}

void end_process(pid_t process) {
  if (process <= 0) return;
  kill(process, SIGKILL);
  while (waitpid(process, nullptr, 0) < 0 && errno == EINTR) {
  }
}

}  // namespace

ForkServer::ForkServer(const Work& work) {
  Connection theirs;
  std::tie(orders_, theirs) = Connection::connected();
  process_ = start_process([&] {
    orders_ = Connection();
    pid_t child = 0;
    while (const auto connection = theirs.receive_connection()) {
      end_process(std::exchange(child, start_process([&] { work(*connection); })));
    }
  });
  if (process_ < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
}

ForkServer::~ForkServer() { end_process(process_); }

Connection ForkServer::replace_child() const {
  auto [ours, theirs] = Connection::connected();
  orders_.send(theirs);
  return std::move(ours);
}

}  // namespace mscsim
