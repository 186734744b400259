#include "runtime/fluid/crowds.hpp"

namespace mscsim {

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
  room.copies += station.copies;
}

void Crowds::leave(const Station& station) {
  if (station.resource == none) return;
  Room& room = rooms_[station.resource];
  room.copies -= station.copies;
  room.stations.back()->seat = station.seat;
  room.stations[station.seat] = room.stations.back();
  room.occupants[station.seat] = room.occupants.back();
  room.stations.pop_back();
  room.occupants.pop_back();
}

void Crowds::replace(Stations& stations, std::span<const Station> fresh) {
  const auto same_place = [](const Station& a, const Station& b) {
    return a.resource == b.resource && a.copies == b.copies;
  };
  if (!std::ranges::equal(stations, fresh, same_place)) {
    for (const Station& station : stations) leave(station);
    stations.assign(fresh.begin(), fresh.end());
    for (Station& station : stations) enter(station);
    return;
  }
  for (int index = 0; index < count_of(fresh); ++index) {
    Station& station = stations[index];
    const int seat = station.seat;
    station = fresh[index];
    station.seat = seat;
    if (station.resource != none) rooms_[station.resource].occupants[seat] = Occupant(station);
  }
}

}  // namespace mscsim
