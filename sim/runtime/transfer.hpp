#pragma once

#include "runtime/agenda.hpp"
#include "runtime/infrastructure.hpp"

namespace mscsim {

/// When the agenda hears of something that ended at this time of SimGrid's clock. It is rounded to the nanosecond, so
/// that where a live session pauses cannot shift what follows by a rounding error.
inline double agenda_time(double clock) { return std::round(clock * 1e9) / 1e9; }

/// State on its way between two nodes, or a node and the checkpoint store, as a SimGrid communication. Destroying it
/// cancels it. It takes an equal share of each link's bytes, whatever its latency.
class Transfer {
 public:
  /// `on_sent` runs from the agenda once the last byte has left; the path's latency is then still to pay.
  Transfer(Agenda& agenda, Infrastructure& infrastructure, NodeId from, NodeId to, Path path, double bytes,
           Agenda::Action on_sent);
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer();

  [[nodiscard]] const Path& path() const { return path_; }
  [[nodiscard]] double bytes_sent() const;
  /// Limits it to so many bytes a second: 0 halts it, and infinity leaves the sharing to SimGrid, as at the start.
  void set_rate(double rate);

 private:
  Path path_;
  double bytes_;
  UnattendedActivities& unattended_;
  KernelAction* action_ = nullptr;
  bool sent_;
  Appointment report_;
};

}  // namespace mscsim
