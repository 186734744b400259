#pragma once

#include <optional>
#include <queue>
#include <utility>
#include <vector>

#include "model/prefetch.hpp"
#include "runtime/fluid/fluid_operator.hpp"

namespace mscsim {

/// The operators that are out of date in some respect, producers before their consumers. They come in the order of
/// their depth, and not chain by chain, so that the next is usually known and can be fetched while one is worked on.
class Worklist {
 public:
  explicit Worklist(const FluidOperators& operators) : operators_(operators) {}

  /// A new operator, whose producers it knows.
  void introduce(OperatorId id, const std::vector<Input>& inputs) {
    int depth = 0;
    for (const Input& input : inputs) depth = std::max(depth, entries_[input.from].depth + 1);
    entries_.reach(id) = {depth, inputs.empty() ? id : inputs[0].from};
  }

  /// It does nothing if the operator is listed already.
  void add(OperatorId id) {
    Entry& entry = entries_[id];
    if (!std::exchange(entry.listed, true)) queue_.emplace(entry.depth, id);
  }

  [[nodiscard]] bool empty() const { return queue_.empty(); }

  /// The first that is still running.
  std::optional<OperatorId> take() {
    while (!queue_.empty()) {
      const OperatorId id = queue_.top().second;
      queue_.pop();
      entries_[id].listed = false;
      if (!operators_.has(id)) continue;
      if (!queue_.empty()) expect(queue_.top().second);
      return id;
    }
    return std::nullopt;
  }

 private:
  struct Entry {
    int depth = 0;          ///< The edges on its longest path from a source.
    OperatorId producer{};  ///< Its first, or itself if it is a source.
    bool listed = false;
  };
  using Place = std::pair<int, OperatorId>;

  void expect(OperatorId id) const {
    if (!operators_.has(id)) return;
    prefetch_from_to(operators_[id].logs, operators_[id].latency);
    const FluidOperator& producer = operators_[entries_[id].producer];
    prefetch_from_to(producer.has_engine_delays, producer.latency);
  }

  const FluidOperators& operators_;
  Table<OperatorId, Entry> entries_;
  std::priority_queue<Place, std::vector<Place>, std::greater<>> queue_;
};

}  // namespace mscsim
