#pragma once

#include <chrono>
#include <csignal>
#include <functional>
#include <list>
#include <string>
#include <vector>

#include "runtime/shared_file.hpp"

namespace mscsim {

/// The cores that this process may use.
int available_cores();

/// Runs pieces of work side by side, each in a forked process that cannot outlive this one. The caller must have no
/// other thread, and no simulation. While the pool exists, it takes the signals that would end the program.
class ProcessPool {
 public:
  struct Finished {
    int id = 0;
    bool answered = false;
    bool timed_out = false;
    int signal = 0;  ///< The one that ended it, if any.
    std::string answer;
    std::string errors;  ///< What it wrote to its standard error.
  };

  ProcessPool();
  ProcessPool(const ProcessPool&) = delete;
  ProcessPool& operator=(const ProcessPool&) = delete;
  /// Kills the processes that still run.
  ~ProcessPool();

  /// `timeout` is in wall-clock seconds, and may be infinite.
  void start(int id, double timeout, const std::function<std::string()>& work);
  /// Those that have finished. It waits until there is one, for a quarter of a second at most.
  std::vector<Finished> collect();
  [[nodiscard]] int running() const { return static_cast<int>(workers_.size()); }
  /// Whether Ctrl-C, a termination or a hang-up has come.
  [[nodiscard]] bool interrupted() const { return interrupted_; }

 private:
  struct Worker {
    int id = 0;
    pid_t process = 0;
    double seconds_left = 0;
    bool timed_out = false;
    SharedFile answer;
    SharedFile errors;
  };
  void charge_time();

  std::list<Worker> workers_;
  std::chrono::steady_clock::time_point charged_ = std::chrono::steady_clock::now();
  sigset_t taken_{};
  sigset_t earlier_{};
  bool interrupted_ = false;
};

}  // namespace mscsim
