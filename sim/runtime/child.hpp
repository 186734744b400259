#pragma once

#include <functional>
#include <stdexcept>
#include <string>

namespace mscsim {

/// A child process died without answering.
class ChildDied : public std::runtime_error {
 public:
  ChildDied(const std::string& how, std::string errors)
      : std::runtime_error(how + "\n" + errors), errors_(std::move(errors)) {}
  /// What it wrote to its standard error.
  [[nodiscard]] const std::string& errors() const { return errors_; }

 private:
  std::string errors_;
};

/// Runs `work` in a forked process and returns its answer. SimGrid allows one simulation a process and aborts on what
/// it dislikes, so this is how to get another. The caller must have no other thread, and no simulation of its own. An
/// InputError comes back as one, another exception as a runtime_error, and a crash as ChildDied.
std::string run_in_child(const std::function<std::string()>& work);

}  // namespace mscsim
