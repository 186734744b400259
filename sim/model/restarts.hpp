#pragma once

// What stops when an operator fails, moves or is rescaled, and how its state comes back.

#include <set>

#include "model/exchange.hpp"

namespace mscsim::physical {

/// Whether an operator with these replicas takes its whole job down with it.
inline bool restarts_its_job(const Platform& platform, const Replicas& replicas) {
  return std::ranges::any_of(replicas, [&](const Replica& replica) {
    return platform.engines[replica.engine].restart_scope == RestartScope::job;
  });
}

/// The job of an operator, by increasing id: all that it is joined to by edges that are not topics, whichever
/// applications they belong to. On an engine that restarts operators one by one, that is itself alone. `graph[id]` is a
/// MergedOperator.
template <class Graph, class ReplicasOf>
std::vector<OperatorId> job_of(const Platform& platform, const Graph& graph, ReplicasOf&& replicas_of, OperatorId id) {
  if (!restarts_its_job(platform, replicas_of(id))) return {id};
  std::set<OperatorId> job{id};
  std::vector<OperatorId> pending{id};
  const auto follow = [&](const Input& input, OperatorId consumer, OperatorId other) {
    if (job.contains(other) || Exchange(platform, input, replicas_of(input.from), replicas_of(consumer)).is_topic())
      return;
    job.insert(other);
    pending.push_back(other);
  };
  while (!pending.empty()) {
    const OperatorId next = pending.back();
    pending.pop_back();
    for (const Input& input : graph[next].inputs) follow(input, next, input.from);
    for (const OperatorId consumer : graph[next].consumers)
      follow(graph[consumer].input_from(next), consumer, consumer);
  }
  return {job.begin(), job.end()};
}

/// Whether every replica loads its state from the checkpoint store: after a failure, and whenever a job restarts.
/// Otherwise the old replicas hand it over.
inline bool restores_from_store(const Platform& platform, const Replicas& before, bool failed) {
  return platform.checkpoint_store.exists() && (failed || restarts_its_job(platform, before));
}

/// The bytes that a handover sends. State stays where it is within a node, and what was on a node that is lost comes
/// back from the checkpoint within the restart time.
inline double state_sent(double state, const Handover& handover, bool source_is_lost) {
  return source_is_lost || handover.from.node == handover.to.node ? 0 : handover.share * state;
}

/// How long a redeployed operator stands still, if the last of its state arrives after `transfer` seconds.
inline double pause(const Platform& platform, std::span<const Replica> after, double transfer) {
  return transfer + restart_time(platform, after);
}

/// The work units a second that periodic checkpoints take of an operator.
inline double checkpoint_load(const Platform& platform, int replicas, double state) {
  return platform.checkpoint > 0 ? platform.checkpoint_cost.of(replicas, state) / platform.checkpoint : 0;
}

}  // namespace mscsim::physical
