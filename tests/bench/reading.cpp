// CPU time to read and write large inputs, and how it grows with ten times the size.
#include <fmt/core.h>

#include <ctime>

#include "io/experiment_reader.hpp"
#include "io/experiment_writer.hpp"
#include "io/format/rate_format.hpp"

namespace mscsim {
namespace {

template <class Work>
double cpu_seconds_of(Work work) {
  const std::clock_t start = std::clock();
  work();
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

std::string pipelines_in_json(int applications) {
  std::string json =
      R"({"duration": 9, "platform": {"capacity": 200, "sites": [{"name": "a"}]}, "workload": {"applications": [)";
  for (int a = 0; a < applications; ++a) {
    std::string operators = R"({"id": "o0", "rate": [[0, 50], [3600, 75], [7200, 50]]})";
    std::string edges;
    for (int o = 1; o < 10; ++o) {
      operators += fmt::format(R"(, {{"id": "o{}", "cost": 0.15, "selectivity": 0.5, "state": 1000000.0}})", o);
      edges += fmt::format(R"({}{{"from": "o{}", "to": "o{}"}})", o > 1 ? ", " : "", o - 1, o);
    }
    json +=
        fmt::format(R"({}{{"name": "a{}", "operators": [{}], "edges": [{}]}})", a > 0 ? ", " : "", a, operators, edges);
  }
  return json + "]}}";
}

std::string trace_in_csv(int rows) {
  std::string csv = "timestamp,value\n";
  for (int s = 0; s < rows; ++s) {
    csv +=
        fmt::format("2024-03-{:02} {:02}:{:02}:{:02},{}\n", 1 + s / 86400, s / 3600 % 24, s / 60 % 60, s % 60, s % 997);
  }
  return csv;
}

}  // namespace
}  // namespace mscsim

int main() {
  using namespace mscsim;
  for (const int applications : {1'000, 10'000}) {
    const std::string json = pipelines_in_json(applications);
    Experiment experiment;
    const double read = cpu_seconds_of([&] { experiment = parse_experiment(json, "bench.json", {}, {}); });
    std::string yaml;
    const double write = cpu_seconds_of([&] { yaml = experiment_to_yaml(experiment); });
    const double reread = cpu_seconds_of([&] { parse_experiment(yaml, "bench.yaml", {}, {}); });
    fmt::print(
        "{} operators: read {:.1f} MB of JSON {:.3f} s; write {:.1f} MB of YAML {:.3f} s, and read it {:.3f} s\n",
        10 * applications, json.size() / 1e6, read, yaml.size() / 1e6, write, reread);
  }
  for (const int rows : {100'000, 1'000'000}) {
    const std::string csv = trace_in_csv(rows);
    std::vector<std::string> warnings;
    fmt::print("{} dated rows: read {:.3f} s\n", rows,
               cpu_seconds_of([&] { trace_steps(CsvTable(csv, "bench.csv"), {}, warnings); }));
  }
}
