#pragma once

#include <vector>

#include "model/graph.hpp"
#include "model/settings.hpp"

namespace mscsim {

/// The most replicas that one operator is ever split into: its edges are all-to-all, so their number is squared.
inline constexpr int replica_limit = 1024;

/// Shares of exactly `replicas` replicas: equal, or on a keyed operator those of keys dealt out by rank.
std::vector<double> even_shares(int replicas, const KeySkew& keys);

/// The share of an operator's records that each of its replicas takes: as few replicas as fit `capacity`.
/// `parallelism`, `max_replicas`, `replica_limit` or a hot key may leave a replica above it.
std::vector<double> split_shares(const Operator& op, double load, double capacity, SplitMode mode, const KeySkew& keys);

}  // namespace mscsim
