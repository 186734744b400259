#include "msc/dataflow.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

namespace mscsim {
namespace {

template <class... Values>
std::size_t mixed(std::size_t hash, const Values&... values) {
  ((hash = (hash ^ std::hash<Values>{}(values)) * 0x9e3779b97f4a7c15U + (hash >> 29U)), ...);
  return hash;
}

std::size_t identity_hash(const MergedOperator& op) {
  std::size_t hash = mixed(0, op.spec->function, op.spec->params, op.spec->site, op.spec->engine);
  for (const Input& input : op.inputs) hash = mixed(hash, number(input.from));
  return hash;
}

std::size_t properties_hash(const MergedOperator& op) {
  const Operator& spec = *op.spec;
  const std::size_t hash = mixed(identity_hash(op), spec.cost, spec.selectivity, spec.state);
  if (!spec.rate || spec.rate->steps().empty()) return hash;
  return mixed(hash, spec.rate->steps().size(), spec.rate->steps().front().rate, spec.rate->steps().back().rate);
}

bool same_identity(const MergedOperator& a, const MergedOperator& b) {
  return a.spec->function == b.spec->function && a.spec->params == b.spec->params && a.spec->site == b.spec->site &&
         a.spec->engine == b.spec->engine && std::ranges::equal(a.inputs, b.inputs, {}, &Input::from, &Input::from);
}

/// The first property on which two operators disagree, or nothing.
std::string_view disagreement(const MergedOperator& first, const MergedOperator& second) {
  const Operator& a = *first.spec;
  const Operator& b = *second.spec;
  const std::initializer_list<std::pair<bool, std::string_view>> agreements{
      {a.rate == b.rate, "rate"},
      {a.cost == b.cost, "cost"},
      {a.cost_exponent == b.cost_exponent, "cost_exponent"},
      {a.selectivity == b.selectivity, "selectivity"},
      {a.record_size == b.record_size, "record_size"},
      {a.state == b.state, "state"},
      {a.memory == b.memory, "memory"},
      {a.retention == b.retention, "retention"},
      {a.group == b.group, "group"},
      {a.parallelism == b.parallelism, "parallelism"},
      {a.max_replicas == b.max_replicas, "max_replicas"},
      {a.arrivals == b.arrivals, "arrivals"},
      {a.service == b.service, "service"},
      {first.inputs == second.inputs, "input edges"}};
  for (const auto& [agree, property] : agreements) {
    if (!agree) return property;
  }
  return {};
}

}  // namespace

Dataflow::Shareable& Dataflow::shelf_of(const MergedOperator& op) {
  return op.is_source() ? sources_ : operators_[op.inputs.back().from].consumers_by_hash;
}

std::optional<OperatorId> Dataflow::find_twin(const MergedOperator& candidate, AppId app,
                                              std::vector<std::string>& warnings) {
  const auto first_in = [&](const Index& index, std::size_t hash, auto&& accepts) -> std::optional<OperatorId> {
    for (auto entry = index.lower_bound({hash, OperatorId{0}}); entry != index.end() && entry->first == hash; ++entry) {
      const MergedOperator& other = (*this)[entry->second];
      if (other.users.back() != app && same_identity(other, candidate) && accepts(other)) return entry->second;
    }
    return std::nullopt;
  };
  const auto agrees = [&](const MergedOperator& other) { return disagreement(other, candidate).empty(); };
  if (const auto twin = first_in(shelf_of(candidate).by_properties, properties_hash(candidate), agrees)) return twin;
  if (const auto near =
          first_in(shelf_of(candidate).by_identity, identity_hash(candidate), [](const auto&) { return true; })) {
    warnings.push_back(fmt::format(
        "'{}' has the function and inputs of '{}' but differs in {}, so both run; make them agree to share it, or "
        "give one other `params` or `share: false`",
        candidate.name, (*this)[*near].name, disagreement((*this)[*near], candidate)));
  }
  return std::nullopt;
}

OperatorId Dataflow::insert(MergedOperator op, bool share) {
  const OperatorId id{next_id_++};
  for (const Input& input : op.inputs) {
    auto& consumers = operators_[input.from].consumers;
    if (consumers.empty() || consumers.back() != id) consumers.push_back(id);
  }
  if (share) {
    shelf_of(op).by_identity.emplace(identity_hash(op), id);
    shelf_of(op).by_properties.emplace(properties_hash(op), id);
  }
  operators_.emplace(id, Vertex{std::move(op), {}});
  return id;
}

Merge Dataflow::add(AppId app, const Application& application, bool share) {
  const Graph& graph = *application.graph;
  std::vector<std::vector<const Edge*>> edges_into(graph.operators.size());
  std::vector<bool> feeds(graph.operators.size());
  for (const Edge& edge : graph.edges) {
    edges_into[edge.to].push_back(&edge);
    feeds[edge.from] = true;
  }
  Merge merge;
  MergedApplication merged{application, std::vector<OperatorId>(graph.operators.size()), {}, {}};
  for (const int position : topological_order(graph)) {
    const Operator& spec = graph.operators[position];
    MergedOperator op{{application.graph, &spec}, application.name + "/" + spec.id, {}, {}, {}};
    for (const Edge* edge : edges_into[position]) {
      op.inputs.push_back({merged.by_position[edge->from], edge->record_size, edge->buffered, edge->keys});
    }
    std::ranges::stable_sort(op.inputs, {}, &Input::from);
    const bool shareable = share && spec.share;
    const auto twin = shareable ? find_twin(op, app, merge.warnings) : std::nullopt;
    const OperatorId id = twin ? *twin : insert(std::move(op), shareable);
    if (twin) {
      merge.shared.push_back(position);
    } else {
      merge.added.push_back(id);
    }
    operators_[id].users.push_back(app);
    merged.by_position[position] = id;
  }
  merged.operators = merged.by_position;
  std::ranges::sort(merged.operators);
  for (int position = 0; position < count_of(feeds); ++position) {
    if (!feeds[position]) merged.sinks.push_back(merged.by_position[position]);
  }
  applications_.reach(app) = std::make_unique<MergedApplication>(std::move(merged));
  return merge;
}

std::vector<OperatorId> Dataflow::remove(AppId app) {
  std::vector<OperatorId> removed;
  for (const OperatorId id : applications_[app]->operators) {
    MergedOperator& op = operators_[id];
    std::erase(op.users, app);
    if (!op.users.empty()) continue;
    for (const Input& input : op.inputs) {
      if (has(input.from)) std::erase(operators_[input.from].consumers, id);
    }
    if (op.is_source() || has(op.inputs.back().from)) {
      shelf_of(op).by_identity.erase({identity_hash(op), id});
      shelf_of(op).by_properties.erase({properties_hash(op), id});
    }
    operators_.erase(id);
    removed.push_back(id);
  }
  applications_[app].reset();
  return removed;
}

void Dataflow::withdraw(AppId app) { next_id_ -= count_of(remove(app)); }

std::vector<AppId> Dataflow::applications() const {
  std::vector<AppId> apps;
  for (int app = 0; app < applications_.size(); ++app) {
    if (has(AppId{app})) apps.push_back(AppId{app});
  }
  return apps;
}

std::vector<OperatorId> Dataflow::operators() const { return operators_.ids(); }

}  // namespace mscsim
