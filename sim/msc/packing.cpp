#include "msc/packing.hpp"

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <map>
#include <numeric>

#include "model/ids.hpp"
#include "model/numeric.hpp"
#include "model/random.hpp"

namespace mscsim {
namespace {

struct Bin {
  boost::container::small_vector<int, 6> items;
  double load = 0;
};

/// Up to two items, by their positions in a list.
struct Handful {
  double load = 0;
  int first = none;
  int second = none;
};

/// Little for a few items, which the controller packs at every submission, and less an item for very many.
std::int64_t work_allowed(std::int64_t items) {
  return std::min({8 * items * items, 500 * items, 500'000 + 100 * items});
}

/// Best fit decreasing, then a search that empties a few bins and trades their items for smaller ones in the others
/// (after Falkenauer 1996). It stops at the lower bound L2 of Martello and Toth (1990), or after linear work.
class Packer {
 public:
  Packer(const std::vector<double>& loads, double capacity) : loads_(loads), capacity_(capacity) {}

  std::vector<Bin> pack(std::vector<int> items) {
    std::vector<Bin> bins;
    if (items.empty()) return bins;
    fit_best(items, bins);
    const int bound = lower_bound(items);
    const std::int64_t allowance = work_allowed(count_of(items));
    work_ = 0;
    while (count_of(bins) > bound && work_ < allowance) bins = improved_in_groups(std::move(bins));
    return bins;
  }

  /// Puts each item in the fullest bin with room, or else in a new one. Leaves `items` sorted, heaviest first.
  void fit_best(std::vector<int>& items, std::vector<Bin>& bins) const {
    std::ranges::sort(items, [&](int a, int b) { return loads_[a] != loads_[b] ? loads_[a] > loads_[b] : a < b; });
    if (items.empty()) return;
    std::multimap<double, int, std::greater<>> open;
    const auto offer = [&](int bin) {
      if (fits(bins[bin].load + loads_[items.back()], capacity_)) open.emplace(bins[bin].load, bin);
    };
    for (int bin = 0; bin < count_of(bins); ++bin) offer(bin);
    for (const int item : items) {
      auto fullest = open.lower_bound(capacity_ * (1 + load_tolerance) - loads_[item]);
      while (fullest != open.end() && !fits(fullest->first + loads_[item], capacity_)) ++fullest;
      const int bin = fullest == open.end() ? count_of(bins) : fullest->second;
      if (fullest == open.end()) {
        bins.emplace_back();
      } else {
        open.erase(fullest);
      }
      bins[bin].items.push_back(item);
      bins[bin].load += loads_[item];
      offer(bin);
    }
  }

 private:
  /// Items over half a node each need their own; smaller ones only use the room beside those that they fit with.
  [[nodiscard]] int lower_bound(const std::vector<int>& sorted) const {
    const auto is_large = [&](int item) { return !fits(2 * loads_[item], capacity_); };
    const int large = static_cast<int>(std::ranges::count_if(sorted, is_large));
    double extra = large == 0 ? 1 : 0;
    double homeless = 0;
    for (int small = large, host = large - 1; small < count_of(sorted); ++small) {
      const double load = loads_[sorted[small]];
      for (; host >= 0 && fits(loads_[sorted[host]] + load, capacity_); --host) {
        homeless -= capacity_ * (1 + load_tolerance) - loads_[sorted[host]];
      }
      homeless += load;
      extra = std::max(extra, nodes_for(homeless, capacity_));
    }
    return large + static_cast<int>(extra);
  }

  /// Grows as room gathers in few bins, which is the way to an empty one.
  [[nodiscard]] double unevenness(const std::vector<Bin>& bins) const {
    double sum = 0;
    for (const Bin& bin : bins) sum += (bin.load / capacity_) * (bin.load / capacity_);
    return sum;
  }

  /// Repacks random groups of bins one by one, so that a pass over many bins can save many.
  std::vector<Bin> improved_in_groups(std::vector<Bin> bins) {
    constexpr int bins_in_group = 100;
    random_.shuffle(bins);
    std::vector<Bin> improved;
    for (auto first = bins.begin(); first != bins.end();) {
      const auto last = bins.end() - first < 2 * bins_in_group ? bins.end() : first + bins_in_group;
      std::vector<Bin> group(std::make_move_iterator(first), std::make_move_iterator(last));
      std::vector<Bin> other = repacked(group);
      const bool better =
          other.size() < group.size() || (other.size() == group.size() && unevenness(other) >= unevenness(group));
      std::ranges::move(better ? other : group, std::back_inserter(improved));
      first = last;
    }
    return improved;
  }

  std::vector<Bin> repacked(std::vector<Bin> bins) {
    std::swap(*std::ranges::min_element(bins, {}, &Bin::load), bins.back());
    std::vector<int> loose;
    for (int emptied = std::min(random_.between(2, 4), count_of(bins)); emptied > 0; --emptied) {
      loose.insert(loose.end(), bins.back().items.begin(), bins.back().items.end());
      bins.pop_back();
    }
    work_ += 2 * count_of(bins);
    auto offers = handfuls(loose);
    for (Bin& bin : bins) {
      if (trade(bin, loose, offers)) offers = handfuls(loose);
    }
    fit_best(loose, bins);
    return bins;
  }

  /// Nothing, each item and each pair, lightest first. Of a long list only the first items are tried.
  template <class Items>
  std::vector<Handful> handfuls(const Items& items) {
    constexpr int most_tried = 12;
    const int tried = std::min(count_of(items), most_tried);
    std::vector<Handful> all(1);
    for (int a = 0; a < tried; ++a) {
      all.push_back({loads_[items[a]], a});
      for (int b = 0; b < a; ++b) all.push_back({loads_[items[a]] + loads_[items[b]], a, b});
    }
    std::ranges::stable_sort(all, {}, &Handful::load);
    work_ += count_of(all);
    return all;
  }

  /// Makes the exchange with the loose items that fills `bin` most, if any fills it further.
  bool trade(Bin& bin, std::vector<int>& loose, const std::vector<Handful>& offers) {
    if (bin.load >= capacity_) return false;
    double best_gain = capacity_ * load_tolerance;
    Handful given;
    Handful taken;
    for (const Handful& out : handfuls(bin.items)) {
      const auto too_heavy = std::ranges::partition_point(
          offers, [&](const Handful& in) { return fits(bin.load - out.load + in.load, capacity_); });
      if (too_heavy == offers.begin() || std::prev(too_heavy)->load - out.load <= best_gain) continue;
      given = out;
      taken = *std::prev(too_heavy);
      best_gain = taken.load - given.load;
    }
    if (taken.first == none) return false;
    hand_over(given, bin.items, loose);
    hand_over(taken, loose, bin.items);
    bin.load = bin.load - given.load + taken.load;
    return true;
  }

  template <class From, class To>
  static void hand_over(const Handful& handful, From& from, To& to) {
    for (const int position : {handful.first, handful.second}) {
      if (position == none) continue;
      to.push_back(from[position]);
      from.erase(from.begin() + position);
    }
  }

  const std::vector<double>& loads_;
  double capacity_;
  Random random_{1};
  std::int64_t work_ = 0;
};

/// Packs each site's items, fills the room that they leave with free items, and packs the rest of those.
/// With one site, any two items may share a node.
std::vector<Bin> pack_by_site(Packer& packer, std::map<int, std::vector<int>> items_by_pin) {
  std::vector<int> free = std::move(items_by_pin[none]);
  items_by_pin.erase(none);
  if (items_by_pin.size() == 1) {
    std::ranges::copy(items_by_pin.begin()->second, std::back_inserter(free));
    return packer.pack(std::move(free));
  }
  std::vector<Bin> bins;
  for (auto& [site, items] : items_by_pin) std::ranges::move(packer.pack(items), std::back_inserter(bins));
  if (!bins.empty()) {
    const std::size_t pinned = bins.size();
    packer.fit_best(free, bins);
    free.clear();
    for (; bins.size() > pinned; bins.pop_back()) std::ranges::copy(bins.back().items, std::back_inserter(free));
  }
  std::ranges::move(packer.pack(std::move(free)), std::back_inserter(bins));
  return bins;
}

}  // namespace

Packing pack(const std::vector<double>& loads, double capacity) {
  if (!loads.empty() && fits(std::accumulate(loads.begin(), loads.end(), 0.0), capacity)) {
    return {std::vector<int>(loads.size()), 1};
  }
  return pack(loads, std::vector<int>(loads.size(), none), capacity);
}

Packing pack(const std::vector<double>& loads, const std::vector<int>& pins, double capacity) {
  Packing packing{std::vector<int>(loads.size()), 0};
  std::map<int, std::vector<int>> items_by_pin;
  for (int item = 0; item < count_of(loads); ++item) {
    if (fits(loads[item], capacity)) {
      items_by_pin[pins[item]].push_back(item);
    } else {
      packing.node_of[item] = packing.nodes++;
    }
  }
  Packer packer(loads, capacity);
  for (const Bin& bin : pack_by_site(packer, std::move(items_by_pin))) {
    for (const int item : bin.items) packing.node_of[item] = packing.nodes;
    ++packing.nodes;
  }
  return packing;
}

}  // namespace mscsim
