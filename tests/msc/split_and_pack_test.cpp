#include <algorithm>
#include <numeric>

#include "model/random.hpp"
#include "msc/packing.hpp"
#include "msc/split.hpp"
#include "support/catch.hpp"

using namespace mscsim;

namespace {

void check_shares(const std::vector<double>& shares, const std::vector<double>& expected) {
  REQUIRE(shares.size() == expected.size());
  for (int i = 0; i < count_of(shares); ++i) CHECK(shares[i] == Approx(expected[i]).epsilon(1e-9));
}

bool packing_holds(const Packing& packing, const std::vector<double>& loads, const std::vector<int>& pins) {
  std::vector<double> used(packing.nodes);
  std::vector<int> items(packing.nodes);
  std::vector<int> site(packing.nodes, none);
  for (int item = 0; item < count_of(loads); ++item) {
    const int node = packing.node_of[item];
    used.at(node) += loads[item];
    if (++items[node] > 1 && used[node] > 100 + 1e-6) return false;
    if (pins[item] == none) continue;
    if (site[node] != none && site[node] != pins[item]) return false;
    site[node] = pins[item];
  }
  return std::ranges::count(items, 0) == 0;
}

}  // namespace

TEST_CASE("the paper's operator of 950 on nodes of 300 makes four replicas") {
  check_shares(split_shares({}, 950, 300, SplitMode::fill, {}), {300 / 950.0, 300 / 950.0, 300 / 950.0, 50 / 950.0});
  check_shares(split_shares({}, 950, 300, SplitMode::even, {}), {0.25, 0.25, 0.25, 0.25});
}

TEST_CASE("a rounding error adds no replica and overloads none") {
  CHECK(split_shares({}, 0.1 * 3, 0.3, SplitMode::fill, {}).size() == 1);
  CHECK(split_shares({}, 0, 1, SplitMode::fill, {}).size() == 1);
  const double load = 100 * (1 + 5e-10);
  const auto shares = split_shares({}, load, 1, SplitMode::fill, {});
  CHECK(shares.size() == 100);
  CHECK(fits(std::ranges::max(shares) * load, 1));
}

TEST_CASE("parallelism and limits set the replicas, which then share equally") {
  check_shares(split_shares({.parallelism = 2}, 1, 300, SplitMode::fill, {}), {0.5, 0.5});
  check_shares(split_shares({.max_replicas = 2}, 950, 300, SplitMode::fill, {}), {0.5, 0.5});
  CHECK(split_shares({}, 1e300, 1, SplitMode::fill, {}).size() == replica_limit);
}

TEST_CASE("keys are dealt out by rank") {
  // Four keys at zipf 1 have 12, 6, 4 and 3 twenty-fifths of the records.
  const KeySkew keys{4, 1};
  check_shares(even_shares(2, keys), {16 / 25.0, 9 / 25.0});
  check_shares(split_shares({}, 25, 15, SplitMode::fill, keys), {15 / 25.0, 6 / 25.0, 4 / 25.0});
  // No number of replicas helps the first key, so it is the total load that asks for three.
  CHECK(split_shares({}, 25, 11, SplitMode::fill, keys).size() == 3);
  CHECK(split_shares({}, 25, 1, SplitMode::fill, keys).size() == 4);
}

TEST_CASE("the shares of many keys equal their plain sums") {
  for (const double zipf : {0.0, 0.5, 1.0, 1.0 + 1e-12, 2.5}) {
    std::vector<double> sums(7);
    for (int rank = 1; rank <= 50'000; ++rank) sums[(rank - 1) % 7] += std::pow(rank, -zipf);
    const double total = std::accumulate(sums.begin(), sums.end(), 0.0);
    for (double& sum : sums) sum /= total;
    check_shares(even_shares(7, {50'000, zipf}), sums);
  }
}

TEST_CASE("packing keeps to the capacity and the pins") {
  Random random(1);
  for (int trial = 0; trial < 300; ++trial) {
    std::vector<double> loads;
    std::vector<int> pins;
    for (int item = 0; item < trial % 50; ++item) {
      loads.push_back(random.below(10) == 0 ? 50 * random.below(4) : random.uniform(5, 70));
      pins.push_back(random.between(none, trial % 4 - 1));
    }
    REQUIRE(packing_holds(pack(loads, pins, 100), loads, pins));
  }
}

TEST_CASE("packing finds what best fit decreasing misses") {
  // Best fit pairs the 40s, and then needs a third node.
  CHECK(pack({40, 40, 30, 30, 30, 30}, 100).nodes == 2);

  // A hundred full nodes, each cut in three. Best fit decreasing takes about 115.
  Random random(2);
  std::vector<double> loads;
  for (int node = 0; node < 100; ++node) {
    const double first = random.between(38, 49);
    const double second = random.between(25, static_cast<int>(100 - first) / 2);
    loads.insert(loads.end(), {first, second, 100 - first - second});
  }
  CHECK(pack(loads, 100).nodes <= 102);
}

TEST_CASE("free clusters fill the nodes of every site") {
  CHECK(pack({60, 60, 40, 40}, {0, 1, none, none}, 100).nodes == 2);
  CHECK(pack({1, 1, 1}, {0, 1, 0}, 100).nodes == 2);
}
