#include "runtime/fluid/crowds.hpp"

#include <algorithm>
#include <utility>

#include "model/numeric.hpp"

namespace mscsim {

void Crowds::Room::count(const Station& station, int change) {
  const double each = station.utilization();
  copies += change * station.copies;
  load = copies == 0 ? 0 : load + change * station.copies * each;
  squares = copies == 0 ? 0 : squares + change * station.copies * each * each;
}

Crowds::Room& Crowds::reach(int resource) {
  if (resource >= count_of(rooms_)) rooms_.resize(resource + 1);
  return rooms_[resource];
}

void Crowds::enter(Station& station) {
  if (station.resource == none) return;
  Room& room = reach(station.resource);
  station.seat = count_of(room.occupants);
  room.occupants.emplace_back(station);
  room.stations.push_back(&station);
  room.count(station, 1);
}

void Crowds::leave(const Station& station) {
  if (station.resource == none) return;
  Room& room = rooms_[station.resource];
  room.count(station, -1);
  room.stations.back()->seat = station.seat;
  room.stations[station.seat] = room.stations.back();
  room.occupants[station.seat] = room.occupants.back();
  room.stations.pop_back();
  room.occupants.pop_back();
}

bool Crowds::update_in_place(std::span<Station> stations, std::span<const Station> fresh) {
  const auto same_place = [](const Station& a, const Station& b) {
    return a.resource == b.resource && a.copies == b.copies;
  };
  if (!std::ranges::equal(stations, fresh, same_place)) return false;
  for (int index = 0; index < count_of(fresh); ++index) {
    Station& station = stations[index];
    const Station before = std::exchange(station, fresh[index]);
    station.seat = before.seat;
    if (station.resource == none) continue;
    Room& room = rooms_[station.resource];
    room.occupants[station.seat] = Occupant(station);
    room.count(before, -1);
    room.count(station, 1);
  }
  return true;
}

Crowd Crowds::around(const Occupant& one, double utilization, double cores) const {
  const int resource = one.station->resource;
  const Room& room = rooms_[resource];
  const Crowd::Group transfers{1.0 * room.transfers, utilization * cores - room.load};
  if (knows_each(resource)) return {room.occupants, utilization, cores, {}, transfers};
  // A heavy stranger takes no more than one equal share, so uneven loads count as fewer even ones: as many as would
  // have the same sum, and the same sum of squares.
  const double load = room.load - one.load * one.copies;
  const double squares = room.squares - one.load * one.load * one.copies;
  const double most = std::max(1, room.copies - one.copies);
  const double strangers = squares > 0 ? std::clamp(load * load / squares, 1.0, most) : most;
  return {{&one, 1}, utilization, cores, {strangers, room.transfers > 0 ? load : load + transfers.load}, transfers};
}

/// A transfer fills the resource, but takes only an equal share from a station, which is then busy for as many times as
/// long.
double Crowds::Room::idle(double utilization) const {
  return 1 - (transfers > 0 ? load * (1 + transfers) : utilization);
}

/// Stations that are known may all be busy at once, and anonymous ones are as chance has it.
double Crowds::congestion(int resource, double utilization) const {
  const Room& room = rooms_[resource];
  const double idle = room.idle(utilization);
  if (idle <= 0) return infinity;
  return (knows_each(resource) ? room.copies + room.transfers : (1 + room.transfers) / idle) / idle;
}

double Crowds::congestion(const Station& station, double utilization) const {
  const Room& room = rooms_[station.resource];
  const double most = congestion(station.resource, utilization);
  if (most <= station.tolerance || most == infinity || !knows_each(station.resource)) return most;
  int kindred = 0;
  for (const Occupant& other : room.occupants) kindred += other.source == station.train.source ? other.copies : 0;
  const double idle = room.idle(utilization);
  return std::min(most, (kindred + room.transfers) / idle / idle);
}

double Crowds::announce(int resource, double congestion, bool all) {
  Room& room = rooms_[resource];
  const double most = std::max(congestion, room.told_congestion);
  room.told_congestion = all ? congestion : most;
  if (all) room.told_load = room.load;
  return most;
}

}  // namespace mscsim
