#pragma once

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "io/experiment_reader.hpp"
#include "support/catch.hpp"

namespace mscsim {

/// A folder that lasts as long as a test.
class ScratchFolder {
 public:
  ScratchFolder() : path_((std::filesystem::temp_directory_path() / "mscsim-io-XXXXXX").string()) {
    REQUIRE(mkdtemp(path_.data()) != nullptr);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() { std::filesystem::remove_all(path_); }

  std::string write(const std::string& name, const std::string& bytes) const {  // NOLINT(modernize-use-nodiscard)
    const std::filesystem::path file = path_ + "/" + name;
    std::filesystem::create_directories(file.parent_path());
    std::ofstream(file, std::ios::binary) << bytes;
    return file.string();
  }

 private:
  std::string path_;
};

inline const std::string two_sites = R"(duration: 10min
platform:
  capacity: 200
  sites: [{name: brest, nodes: 8}, {name: athens, nodes: 4}, {name: island}]
  links: [{between: [brest, athens], bandwidth: 100Mbps, latency: 25ms}]
workload:
  applications:
    - name: tankers
      operators:
        - {id: ais, rate: 100, record_size: 2kB, site: brest}
        - {id: keep, cost: 0.2, selectivity: 0.1}
        - {id: count, cost: 1, state: 50MB, max_replicas: 2}
      edges: [{from: ais, to: keep}, {from: keep, to: count}]
)";

/// `two_sites` after some settings, in which @ stands for the path to its application.
inline Experiment changed(std::vector<std::string> settings) {
  for (std::string& setting : settings) {
    if (setting.starts_with('@')) setting.replace(0, 1, "workload.applications.tankers.");
  }
  return parse_experiment(two_sites, "ports.yaml", {settings}, {});
}

}  // namespace mscsim
