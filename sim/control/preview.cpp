#include "control/preview.hpp"

#include "control/assessment.hpp"
#include "control/planner.hpp"

namespace mscsim {
namespace {

void describe_operators(const Books& books, AppId app, Preview& preview) {
  const MergedApplication& merged = books.flow()[app];
  for (int position = 0; position < count_of(merged.by_position); ++position) {
    const OperatorId id = merged.by_position[position];
    preview.operators.push_back({merged.declared.name,
                                 merged.declared.graph->operators[position].id,
                                 id,
                                 {},
                                 books[id].rate,
                                 books[id].load(),
                                 books.output_bytes(id),
                                 books[id].replicas});
    for (const Input& input : books.flow()[id].inputs) {
      preview.operators.back().inputs.push_back(input.from);
      preview.operators.back().input_bytes.push_back(books.bytes_on(input));
    }
    for (const Claim& claim : books[id].claims) preview.operators.back().loads.push_back(claim.load);
  }
}

}  // namespace

Preview preview_applications(Books& books, const std::vector<Application>& applications, AppId first_id, double now,
                             const std::string& algorithm) {
  Preview preview;
  PlanRequest request;
  std::vector<AppId> apps;
  for (const Application& application : applications) {
    apps.push_back(AppId{number(first_id) + count_of(apps)});
    const Merge merge = books.add(apps.back(), application, std::max(now, application.submit), books.settings().merge);
    request.scope.insert(request.scope.end(), merge.added.begin(), merge.added.end());
    preview.warnings.insert(preview.warnings.end(), merge.warnings.begin(), merge.warnings.end());
  }
  const Concern concern(books, apps);
  request.concern = &concern;
  request.utilization = books.settings().utilization;
  request.may_overload = books.settings().admission == Admission::best_effort;
  request.algorithm = algorithm;
  Planner planner(books);
  const Plan plan = planner.plan(request);
  preview.obstacle = plan.obstacle;
  preview.placement = plan.placement;
  preview.overloaded = plan.overloaded;
  preview.timings = planner.timings();
  preview.scales = concern.scales;
  if (plan.found()) {
    books.apply(plan.changes);
    preview.costs = assess(books, concern, {}).costs(books.platform());
    preview.cost = weighted_cost(preview.costs, books.settings().objective, preview.scales);
    for (const AppId app : apps) describe_operators(books, app, preview);
  }
  for (auto app = apps.rbegin(); app != apps.rend(); ++app) books.withdraw(*app);
  return preview;
}

Preview preview_experiment(const Experiment& experiment) {
  const NodeLayout layout(experiment);
  Books books(experiment, layout);
  std::vector<Application> applications = experiment.applications;
  for (const Event& event : experiment.events) {
    if (const auto* submit = std::get_if<event::Submit>(&event.action)) applications.push_back(submit->application);
  }
  return preview_applications(books, applications, AppId{0}, 0, {});
}

}  // namespace mscsim
