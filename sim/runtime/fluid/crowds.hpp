#pragma once

#include <span>
#include <utility>
#include <vector>

#include "runtime/fluid/queueing.hpp"

namespace mscsim {

using Stations = boost::container::small_vector<Station, 1>;

/// Which stations share each of the solver's resources.
class Crowds {
 public:
  /// Replaces an operator's stations, which must then stay where they are in memory until they are replaced again.
  void replace(Stations& stations, std::span<const Station> fresh);
  void count_transfer(int resource, int change) { reach(resource).transfers += change; }

  /// Of a resource that has, or has had, a station or a transfer:
  [[nodiscard]] std::span<const Occupant> occupants(int resource) const { return rooms_[resource].occupants; }
  [[nodiscard]] int transfers(int resource) const { return rooms_[resource].transfers; }
  /// About the most by which sharing can multiply a record's time on the resource: all are busy at once, and it queues.
  [[nodiscard]] double congestion(int resource, double utilization) const {
    return (rooms_[resource].copies + transfers(resource)) / (1 - utilization);
  }
  /// Notes the congestion that the occupants have been told of, and returns the one before.
  double exchange_congestion(int resource, double now) { return std::exchange(rooms_[resource].congestion, now); }
  /// Of any resource: its occupants and transfers together.
  [[nodiscard]] int size(int resource) const {
    return resource < count_of(rooms_) ? count_of(occupants(resource)) + transfers(resource) : 0;
  }

 private:
  struct Room {
    std::vector<Occupant> occupants;
    std::vector<Station*> stations;  ///< The same ones, to be told when their seats change.
    int copies = 0;
    int transfers = 0;
    double congestion = 0;
  };
  Room& reach(int resource);
  void enter(Station& station);
  void leave(const Station& station);

  std::vector<Room> rooms_;
};

}  // namespace mscsim
