#include "workload/arrivals.hpp"

#include <algorithm>
#include <numeric>

#include "model/ids.hpp"

namespace mscsim {

std::vector<Arrival> draw_arrivals(const ArrivalProcess& process, std::uint64_t seed, std::string_view name) {
  Random streams(seed, name);
  Random times(streams());
  Random lifetimes(streams());
  Random choices(streams());
  std::vector<double> cumulative(process.weights.size());
  std::partial_sum(process.weights.begin(), process.weights.end(), cumulative.begin());
  std::vector<Arrival> arrivals;
  double time = process.start;
  while (process.count == 0 || count_of(arrivals) < process.count) {
    time = process.intervals == Spread::constant ? process.start + count_of(arrivals) * process.interval
                                                 : time + times.exponential(process.interval);
    if (time >= process.end) break;
    const bool drawn = process.lifetimes == Spread::exponential && process.lifetime < infinity;
    const double stop = time + (drawn ? lifetimes.exponential(process.lifetime) : process.lifetime);
    const auto graph =
        std::upper_bound(cumulative.begin(), cumulative.end() - 1, choices.uniform() * cumulative.back());
    arrivals.push_back(
        {time, std::max(stop, std::nextafter(time, infinity)), static_cast<int>(graph - cumulative.begin())});
  }
  return arrivals;
}

std::vector<Outage> draw_outages(const FailureProcess& process, Random random) {
  std::vector<Outage> outages;
  for (double up = process.start;; up = outages.back().end) {
    const double down = up + random.exponential(process.mtbf);
    if (down >= process.end) return outages;
    outages.push_back({down, down + random.exponential(process.mttr)});
  }
}

}  // namespace mscsim
