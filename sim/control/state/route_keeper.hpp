#pragma once

#include <vector>

#include "model/platform.hpp"

namespace mscsim {

/// Keeps the routes that the controller plans with in step with what it hears of the links. A route that is down keeps
/// the bandwidth that it first had: the outage shows as records unserved, and the delay is that once it works again.
class RouteKeeper {
 public:
  explicit RouteKeeper(const Topology& topology);

  /// A channel's bandwidth or latency has changed.
  void note_change(int channel, double latency);
  /// Returns whether any link had changed. It must be given the same platform each time, and the bandwidths as they are
  /// now.
  bool update(Platform& platform, const std::vector<double>& bandwidth);

 private:
  /// The sites at which the fixed routes over one channel begin, and those at which they end.
  struct Users {
    std::vector<int> origins;
    std::vector<int> destinations;
  };

  void find_users();
  void update_fixed(Topology& topology, const std::vector<int>& changed, const std::vector<double>& bandwidth);
  void bridge_outage(Route& route, int pair) const;

  std::vector<double> latency_;
  std::vector<int> changed_;
  Platform first_;            ///< With the routes of the start; empty until a link has changed.
  std::vector<Users> users_;  ///< By channel.
};

}  // namespace mscsim
