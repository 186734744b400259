#include "runtime/child.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <system_error>

#include "model/error.hpp"
#include "runtime/shared_file.hpp"

namespace mscsim {
namespace {

enum class Reply : char { answer = 'A', bad_input = 'I', failure = 'F' };

std::string reply_of(const std::function<std::string()>& work) {
  try {
    return static_cast<char>(Reply::answer) + work();
  } catch (const InputError& error) {
    return static_cast<char>(Reply::bad_input) + std::string(error.what());
  } catch (const std::exception& error) {
    return static_cast<char>(Reply::failure) + std::string(error.what());
  }
}

}  // namespace

pid_t start_child(const std::function<void()>& work) {
  const pid_t parent = getpid();
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (child > 0) return child;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // Most children end within milliseconds, and clearing huge pages would add a sixth to that.
  prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
  // Nothing may unwind into the parent's code, or run its exit handlers.
  [&]() noexcept {
    try {
      if (getppid() == parent) work();
    } catch (const std::exception& error) {
      std::fprintf(stderr, "mscsim: %s\n", error.what());
      _exit(1);
    }
  }();
  _exit(0);
}

int await_child(pid_t child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

std::string run_in_child(const std::function<std::string()>& work) {
  const SharedFile reply;
  const SharedFile errors;
  const int status = await_child(start_child([&] {
    for (const int handled : {SIGABRT, SIGSEGV, SIGINT, SIGTERM, SIGHUP}) std::signal(handled, SIG_DFL);
    dup2(errors.descriptor(), STDERR_FILENO);
    reply.append(reply_of(work));
  }));
  const std::string text = reply.contents();
  if (WIFSIGNALED(status))
    throw ChildDied(std::string("a process died: ") + strsignal(WTERMSIG(status)), errors.contents());
  if (status != 0 || text.empty()) throw ChildDied("a process left without answering", errors.contents());
  if (static_cast<Reply>(text[0]) == Reply::bad_input) throw InputError(text.substr(1));
  if (static_cast<Reply>(text[0]) == Reply::failure) throw std::runtime_error(text.substr(1));
  return text.substr(1);
}

}  // namespace mscsim
