#include "model/random.hpp"

#include <boost/random/exponential_distribution.hpp>
#include <boost/random/normal_distribution.hpp>

namespace mscsim {

Random::Random(std::uint64_t seed, std::string_view purpose, std::uint64_t index) : state_(seed) {
  for (const char letter : purpose) state_ = (*this)() ^ static_cast<unsigned char>(letter);
  state_ = (*this)() ^ index;
  state_ = (*this)();
}

double Random::exponential(double mean) { return mean * boost::random::exponential_distribution<>()(*this); }

double Random::normal(double mean, double deviation) {
  return mean + deviation * boost::random::normal_distribution<>()(*this);
}

}  // namespace mscsim
