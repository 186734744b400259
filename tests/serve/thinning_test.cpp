#include "serve/thinning.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>
#include <vector>

#include "model/error.hpp"
#include "model/random.hpp"
#include "support/catch.hpp"

namespace mscsim {
namespace {

/// The times and values of the rows that have these middle cells.
std::vector<std::pair<double, double>> rows_of(const std::string& csv, const std::string& key) {
  std::vector<std::pair<double, double>> rows;
  std::istringstream lines(csv);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t at = line.find(key);
    if (at != line.npos) rows.emplace_back(std::stod(line), std::stod(line.substr(at + key.size())));
  }
  return rows;
}

}  // namespace

TEST_CASE("thinning keeps a rate's integral, a ramp's peak, and a short series whole") {
  constexpr int seconds = 20000;
  Random random(1, "thinning");
  std::string csv = "time_s,application,metric,value\n0,quiet,paused,0\n";
  double records = 0;
  for (int time = 0; time < seconds; ++time) {
    const double rate = std::round(random.normal(1000, 100));
    records += rate;
    csv += fmt::format("{0},\"a,b\",offered_rate,{1}\n{0},\"a,b\",latency_s,{2}\n", time, rate,
                       time == 12345 ? 99 : time % 7);
    if (time == 777) csv += "777,quiet,paused,1\n";
  }
  std::istringstream in(csv);
  const std::string thinned = thin_series(in, "applications.csv", seconds, 1000);

  CHECK(std::ranges::count(thinned, '\n') <= 1001);
  CHECK(thinned.starts_with("time_s,application,metric,value\n"));
  auto rates = rows_of(thinned, ",\"a,b\",offered_rate,");
  rates.emplace_back(seconds, 0);
  double area = 0;
  for (std::size_t row = 1; row < rates.size(); ++row)
    area += rates[row - 1].second * (rates[row].first - rates[row - 1].first);
  CHECK(area == Approx(records).epsilon(1e-9));
  CHECK(std::ranges::count(rows_of(thinned, ",latency_s,"), std::pair(12345.0, 99.0)) == 1);
  CHECK(rows_of(thinned, ",quiet,paused,") == rows_of(csv, ",quiet,paused,"));
}

TEST_CASE("thinning names the line of a damaged row") {
  std::istringstream in("time_s,site,metric,value\n0,a,load,1\n5,a,load,\n");
  CHECK_THROWS_WITH(thin_series(in, "sites.csv", 10, 1000), has_text("sites.csv:3"));
}

}  // namespace mscsim
