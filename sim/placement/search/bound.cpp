#include "placement/search/bound.hpp"

namespace mscsim::placing {

LowerBound::LowerBound(const Space& space)
    : space_(space), parent_(space.free, none), below_(space.free * space.choices), load_from_(space.free + 1) {
  for (const Space::SitePrice& price : space.site_prices) {
    node_price_ = std::min(node_price_, price.node);
    load_price_ = std::min(load_price_, price.load);
  }
  for (int b = space.free - 1; b >= 0; --b) {
    double lightest = infinity;
    for (const int c : space.options[b]) lightest = std::min(lightest, space.load(b, c));
    load_from_[b] = load_from_[b + 1] + lightest;

    const Arc* kept = nullptr;
    for (const Arc& arc : space.arcs[b]) {
      if (arc.other < b && (kept == nullptr || arc.bytes > kept->bytes)) kept = &arc;
    }
    if (kept == nullptr) continue;
    parent_[b] = kept->other;
    for (const int above : space.options[kept->other]) {
      double least = infinity;
      for (const int c : space.options[b]) {
        least = std::min(least, space.own_cost(b, c) + below_[b * space.choices + c] + space.arc_cost(*kept, c, above));
      }
      below_[kept->other * space.choices + above] += least;
    }
  }
}

double LowerBound::operator()(const Plan& plan, int assigned) const {
  double bound = plan.score().cost + nodes_to_come(plan, assigned);
  for (int b = assigned; b < space_.free; ++b) {
    if (parent_[b] >= assigned) continue;
    double least = infinity;
    for (const int c : space_.options[b]) {
      const double cost = plan.linear_cost(b, c) + below_[b * space_.choices + c];
      if (cost < least && plan.has_room(b, c)) least = cost;
    }
    bound += least;
  }
  return bound;
}

double LowerBound::nodes_to_come(const Plan& plan, int assigned) const {
  const PlacementProblem& problem = space_.problem;
  double load = load_from_[assigned];
  // Load that overloads a site takes no further node.
  if (problem.may_overload || load <= 0 || node_price_ + load_price_ <= 0) return 0;
  const double working = load_price_ * load;
  for (int s = 0; s < count_of(problem.sites) && load > 0; ++s) {
    const double nodes = added_nodes(problem, s, plan.load(s), plan.occupied(s));
    const double paid = problem.sites[s].paid_room + nodes * problem.node_capacity;
    load -= std::max(0.0, paid * (1 + 2 * load_tolerance) - plan.load(s));
  }
  return working + (load > 0 ? node_price_ * nodes_for(load, problem.node_capacity) : 0);
}

}  // namespace mscsim::placing
