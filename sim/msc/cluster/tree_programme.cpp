#include "msc/cluster/tree_programme.hpp"

#include <algorithm>
#include <deque>
#include <memory_resource>
#include <span>
#include <utility>

#include "model/parallel.hpp"

namespace mscsim {
namespace {

constexpr int smallest_threaded_forest = 20'000;
constexpr int pairs_per_table_entry = 256;

/// How a cluster was put together. Entries share these, so no partition is ever copied.
struct Join {
  const Join* earlier;  ///< The children that the same parent took before.
  const Join* below;    ///< What the child brought with it.
  int child;
};

/// One way to form the cluster at the top of a subtree.
struct TableEntry {
  double load;
  double gain;  ///< Value over that of cutting every child off; cutting one thus leaves a table as it is.
  const Join* joins;
  int pin;
  int offer;  ///< While a child is merged in: its entry that this one took, or `none`.
};

/// A finished subtree.
struct Subtree {
  const Join* alone = nullptr;   ///< Its best cluster when it is cut from its parent.
  std::span<TableEntry> offers;  ///< Entries worth joining to the parent, with what that gains.
  int first_child = none;
  int next_sibling = none;
};

struct TreeProblem {
  const Forest& forest;
  const std::vector<double>& loads;
  const std::vector<int>& pins;
  const TreeProgrammeOptions& options;
  double join_bonus;  ///< Too small to outweigh an edge; settles ties for fewer clusters.
  std::vector<Subtree> subtrees;
};

/// A number for each pin, `none` included, that is quick to reset.
class ByPin {
 public:
  void reset(double value) {
    initial_ = value;
    for (const int slot : touched_) slots_[slot].set = false;
    touched_.clear();
  }
  double& operator[](int pin) {
    if (pin + 1 >= count_of(slots_)) slots_.resize(pin + 2);
    Slot& slot = slots_[pin + 1];
    if (!slot.set) {
      slot = {initial_, true};
      touched_.push_back(pin + 1);
    }
    return slot.value;
  }

 private:
  struct Slot {
    double value = 0;
    bool set = false;
  };
  double initial_ = 0;
  std::vector<Slot> slots_;
  std::vector<int> touched_;
};

/// Fills in subtrees, and owns the memory that they point to. One thread uses it at a time.
class TableBuilder {
 public:
  explicit TableBuilder(TreeProblem& problem) : problem_(problem), options_(problem.options) {}

  /// The children of `vertex` must be finished.
  void finish(int vertex) {
    Subtree& subtree = problem_.subtrees[vertex];
    table_.assign(1, {problem_.loads[vertex], 0, nullptr, problem_.pins[vertex], none});
    for (int child = subtree.first_child; child != none; child = problem_.subtrees[child].next_sibling) take(child);
    const TableEntry best = *std::ranges::max_element(table_, {}, &TableEntry::gain);
    subtree.alone = best.joins;
    if (problem_.forest.parent[vertex] == none) return;

    const double edge = problem_.forest.weight[vertex] + problem_.join_bonus;
    for (TableEntry& entry : table_) entry.gain = edge + (entry.gain - best.gain);
    std::erase_if(table_, [](const TableEntry& entry) { return entry.gain <= 0; });
    subtree.offers = {memory_.allocate_object<TableEntry>(table_.size()), table_.size()};
    std::uninitialized_copy(table_.begin(), table_.end(), subtree.offers.begin());
  }

  [[nodiscard]] bool thinned() const { return thinned_; }

 private:
  void take(int child) {
    std::span<TableEntry> offers = problem_.subtrees[child].offers;
    const auto pairs = static_cast<std::size_t>(options_.table_limit) * pairs_per_table_entry;
    if (offers.size() * table_.size() > pairs) {
      few_offers_.assign(offers.begin(), offers.end());
      thin(few_offers_, static_cast<int>(pairs / table_.size()) + 1);
      offers = few_offers_;
    }
    before_ = table_;
    for (int offer = 0; offer < count_of(offers); ++offer) {
      merge_offer(offers[offer], offer);
      if (count_of(table_) > options_.table_limit) thin(table_, options_.table_limit / 2);
    }
    for (TableEntry& entry : table_) {
      if (entry.offer == none) continue;
      entry.joins = memory_.new_object<Join>(Join{entry.joins, offers[entry.offer].joins, child});
      entry.offer = none;
    }
  }

  /// Merges, by load, the table so far with the earlier entries extended by `offer`. An entry stays only if it gains
  /// more than every lighter one that is free or has its pin.
  void merge_offer(const TableEntry& offer, int position) {
    merged_.clear();
    double best_free = -infinity;
    by_pin_.reset(-infinity);
    const auto keep = [&](const TableEntry& entry) {
      if (entry.gain <= best_free) return;
      double& best = entry.pin == none ? best_free : by_pin_[entry.pin];
      if (entry.gain <= best) return;
      best = entry.gain;
      const bool replaces = !merged_.empty() && merged_.back().pin == entry.pin &&
                            entry.load - merged_.back().load <= entry.load * same_load;
      if (replaces) merged_.pop_back();
      merged_.push_back(entry);
    };
    auto old = table_.begin();
    for (const TableEntry& base : before_) {
      const double load = base.load + offer.load;
      if (!fits(load, options_.capacity)) break;
      if (!pins_agree(base.pin, offer.pin)) continue;
      for (; old != table_.end() && old->load <= load; ++old) keep(*old);
      keep({load, base.gain + offer.gain, base.joins, joint_pin(base.pin, offer.pin), position});
    }
    std::for_each(old, table_.end(), keep);
    table_.swap(merged_);
  }

  /// Keeps, for each pin, the best entry in each of `steps` equal ranges of load, and the lightest of all.
  void thin(std::vector<TableEntry>& table, int steps) {
    const double lightest = table.front().load;
    const double step = (table.back().load - lightest) / steps;
    if (step == 0) return;
    by_pin_.reset(infinity);
    merged_.clear();
    for (auto entry = table.rbegin(); entry != table.rend(); ++entry) {
      const double range = std::ceil((entry->load - lightest) / step);
      if (std::exchange(by_pin_[entry->pin], range) != range) merged_.push_back(*entry);
    }
    if (merged_.size() == table.size()) return;
    thinned_ = true;
    table.assign(merged_.rbegin(), merged_.rend());
    if (!options_.optimistic) return;
    for (TableEntry& entry : table) entry.load = std::max(lightest, entry.load - step);
  }

  /// Sums of the same loads in another order differ by about this share.
  static constexpr double same_load = 1e-14;

  TreeProblem& problem_;
  const TreeProgrammeOptions& options_;
  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::polymorphic_allocator<> memory_{&arena_};
  std::vector<TableEntry> table_;
  std::vector<TableEntry> before_;
  std::vector<TableEntry> merged_;
  std::vector<TableEntry> few_offers_;
  ByPin by_pin_;
  bool thinned_ = false;
};

/// Deals whole subtrees out to `batches` lists of about equal length, children first. A last list has the rest.
std::vector<std::vector<int>> independent_batches(const Forest& forest, int batches) {
  const int size = count_of(forest.order);
  std::vector<int> sizes(size, 1);
  for (auto vertex = forest.order.rbegin(); vertex != forest.order.rend(); ++vertex) {
    if (forest.parent[*vertex] != none) sizes[forest.parent[*vertex]] += sizes[*vertex];
  }
  std::vector<int> batch_of(size, batches);
  std::int64_t dealt = 0;
  for (const int vertex : forest.order) {
    const int parent = forest.parent[vertex];
    if (parent != none && batch_of[parent] != batches) {
      batch_of[vertex] = batch_of[parent];
    } else if (sizes[vertex] <= size / batches) {
      batch_of[vertex] = static_cast<int>(dealt * batches / size);
      dealt += sizes[vertex];
    }
  }
  std::vector<std::vector<int>> lists(batches + 1);
  for (auto vertex = forest.order.rbegin(); vertex != forest.order.rend(); ++vertex) {
    lists[batch_of[*vertex]].push_back(*vertex);
  }
  return lists;
}

ForestCut read_back(const TreeProblem& problem) {
  const Forest& forest = problem.forest;
  ForestCut cut{Labels(forest.order.size(), none)};
  std::vector<const Join*> chosen(forest.order.size());
  for (const int vertex : forest.order) {
    if (cut.labels[vertex] == none) {
      cut.labels[vertex] = vertex;
      chosen[vertex] = problem.subtrees[vertex].alone;
      if (forest.parent[vertex] != none) cut.cost += forest.weight[vertex];
    }
    for (const Join* join = chosen[vertex]; join != nullptr; join = join->earlier) {
      cut.labels[join->child] = cut.labels[vertex];
      chosen[join->child] = join->below;
    }
  }
  return cut;
}

double join_bonus_of(const Forest& forest) {
  double lightest = infinity;
  for (const double weight : forest.weight) {
    if (weight > 0) lightest = std::min(lightest, weight);
  }
  return lightest < infinity ? lightest * 1e-10 : 1;
}

}  // namespace

ForestCut cut_forest(const Forest& forest, const std::vector<double>& loads, const std::vector<int>& pins,
                     const TreeProgrammeOptions& options) {
  const int size = count_of(loads);
  TreeProblem problem{forest, loads, pins, options, join_bonus_of(forest), std::vector<Subtree>(size)};
  for (int vertex = size - 1; vertex >= 0; --vertex) {
    if (forest.parent[vertex] == none) continue;
    problem.subtrees[vertex].next_sibling = std::exchange(problem.subtrees[forest.parent[vertex]].first_child, vertex);
  }

  std::deque<TableBuilder> builders;
  TableBuilder& top = builders.emplace_back(problem);
  if (options.threads > 1 && size >= smallest_threaded_forest) {
    const int count = 4 * std::min(options.threads, 64);
    const auto batches = independent_batches(forest, count);
    for (int batch = 0; batch < count; ++batch) builders.emplace_back(problem);
    for_each_in_parallel(count, options.threads, [&](int batch) {
      for (const int vertex : batches[batch]) builders[batch + 1].finish(vertex);
    });
    for (const int vertex : batches.back()) top.finish(vertex);
  } else {
    std::for_each(forest.order.rbegin(), forest.order.rend(), [&](int vertex) { top.finish(vertex); });
  }
  ForestCut cut = read_back(problem);
  cut.optimal = std::ranges::none_of(builders, &TableBuilder::thinned);
  return cut;
}

int affordable_table_limit(int vertices) { return std::clamp((1 << 23) / std::max(vertices, 1), 256, 4096); }

}  // namespace mscsim
