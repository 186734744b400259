#include "fixtures.hpp"
#include "io/experiment_writer.hpp"
#include "io/job_import.hpp"
#include "io/text/csv_table.hpp"

namespace mscsim {
namespace {

std::string repeated(const std::string& text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += text;
  return all;
}

/// Anchors a0 to a`levels`, each a list or a map (with `key` before each alias) of ten of the one before.
std::string laughs(int levels, bool under_rate) {
  std::string yaml = "x-a0: &a0 [lol]\n";
  for (int level = 1; level <= levels; ++level) {
    const std::string alias = "*a" + std::to_string(level - 1) + " ";
    yaml += "x-a" + std::to_string(level) + ": &a" + std::to_string(level) + " [" +
            repeated(under_rate ? "{rate: " + alias + "}," : alias + ",", 10) + "]\n";
  }
  return yaml;
}

TEST_CASE("input past a limit is refused") {
  const auto read = [](const std::string& text) { return parse_experiment(text, "e.yaml", {}, {}); };
  CHECK_THROWS_WITH(read(repeated("[", 100000)), has_text("100 levels of nesting"));
  CHECK_THROWS_WITH(read(laughs(12, false)), has_text("once aliases are expanded"));
  CHECK_THROWS_WITH(read("a: &a [*a]"), has_text("no anchor '&a' ends before"));
  const std::string head = "duration: 1\nplatform: {capacity: 1, sites: [{name: a}]}\n";
  CHECK_THROWS_WITH(read(laughs(12, true) + head +
                         "workload: {applications: [{name: a, operators: [{id: a, rate: 1, params: *a12}]}]}"),
                    has_text("bytes of params"));
  CHECK_THROWS_WITH(changed({"duration=1e10"}), has_text("monitor periods"));
  CHECK_THROWS_WITH(changed({"platform.site_defaults.nodes=199999"}), has_text("200000 nodes"));
  CHECK_THROWS_WITH(changed({"@operators.*.parallelism=9000", "@operators.count.max_replicas=0"}),
                    has_text("streams between the replicas"));
  CHECK_THROWS_WITH(changed({"@operators.*.selectivity=1e15"}), has_text("more than"));
  CHECK_THROWS_WITH(changed({"@name=" + repeated("x", 1001)}), has_text("bytes in a name"));
}

TEST_CASE("DOT that multiplies out to too many edges is refused before Graphviz builds it") {
  std::string nodes;
  for (int i = 0; i < 5000; ++i) nodes += " n" + std::to_string(i);
  CHECK_THROWS_WITH(import_job("digraph { {" + nodes + "} -> subgraph s {" + nodes + "} }", "g"),
                    has_text("edges in a job plan"));
  CHECK_THROWS_WITH(import_job("digraph { subgraph s {" + nodes + "} subgraph s {} -> subgraph s {} }", "g"),
                    has_text("edges in a job plan"));
  CHECK_THROWS_WITH(import_job("digraph " + repeated("{", 5000), "g"), has_text("levels of nesting"));
}

TEST_CASE("Graphviz reads a good graph after broken ones") {
  for (const std::string broken :
       {"digraph { a -> \"b", "digraph { /* a", "digraph { a [label=<b", "digraph { a -> ; b }"}) {
    CHECK_THROWS_AS(import_job(broken, "g"), InputError);
    CHECK_THAT(import_job("digraph { p -> q } digraph { r }", "g").yaml, has_text("{from: p, to: q}"));
  }
}

TEST_CASE("inputs that the fuzzer found are refused") {
  CHECK_THROWS_WITH(CsvTable("Year,2024\ntime,value\n", "t.csv"), has_text("no row of numbers under its header"));
}

TEST_CASE("platform files that include each other are refused") {
  const ScratchFolder folder;
  folder.write("a.yaml", "file: b.yaml");
  CHECK_THROWS_WITH(changed({"platform=" + folder.write("b.yaml", "file: a.yaml")}), has_text("in a circle"));
}

}  // namespace
}  // namespace mscsim
