#include "control/room_needs.hpp"

namespace mscsim {

RoomNeeds::RoomNeeds(std::vector<Need> needs, double capacity, Held held)
    : needs_(std::move(needs)), capacity_(capacity), held_(held) {
  std::erase_if(needs_, [](const Need& need) { return need.load == 0; });
  std::ranges::stable_sort(needs_, std::greater<>(), &Need::load);
  for (Need& need : needs_) {
    need.load = std::min(need.load, capacity);
    if (need.site != none) sites_.push_back(need.site);
  }
  sites_ = sorted_unique(std::move(sites_));
}

bool RoomNeeds::may_fit(const Ledger& ledger) const {
  return may_fit_on(ledger, none) && std::ranges::all_of(sites_, [&](int site) { return may_fit_on(ledger, site); });
}

bool RoomNeeds::may_fit_on(const Ledger& ledger, int site) const {
  double wanted = 0;
  double found = 0;
  for (const Need& need : needs_) {
    if (site != none && need.site != site) continue;
    wanted += need.load;
    if (fits(wanted, found)) continue;
    // Each node that is given back to may have had a gap just too small.
    const double given_back = held_.load + held_.nodes * need.load;
    found = ledger.room_in_gaps(site, need.load, capacity_, 2 * wanted);
    if (!fits(wanted, found + given_back)) return false;
  }
  return true;
}

}  // namespace mscsim
