#pragma once

#include <vector>

#include "control/draft.hpp"

namespace mscsim {

/// Says what each unit of a draft would take, and cost, at each of a problem's choices.
/// `visits` are always by the concern's operators, as `visits_to` gives them.
class UnitDescriber {
 public:
  UnitDescriber(const Books& books, const PlanRequest& request, const Draft& draft, const PlacementProblem& problem)
      : books_(books),
        platform_(books.platform()),
        request_(request),
        draft_(draft),
        problem_(problem),
        poisson_(has_poisson_source(books, request.concern->operators)) {}

  [[nodiscard]] PlacementUnit describe(const Draft::Unit& unit, const std::vector<double>& visits) const;
  /// A described unit's delay as one sink sees it, over its delay as all sinks do; taken at the unit's first choice.
  [[nodiscard]] double delay_factor(int unit, const std::vector<double>& visits) const;

 private:
  /// What a unit takes of a site's room, which counts each node at its planned capacity.
  [[nodiscard]] double room_taken(const Draft::Unit& unit, const PlacementUnit& placed, int c) const;
  void price_moves(const Draft::Unit& unit, PlacementUnit& placed) const;

  const Books& books_;
  const Platform& platform_;
  const PlanRequest& request_;
  const Draft& draft_;
  const PlacementProblem& problem_;
  bool poisson_;
};

}  // namespace mscsim
