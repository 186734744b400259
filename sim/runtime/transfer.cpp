#include "runtime/transfer.hpp"

#include <simgrid/kernel/resource/Action.hpp>
#include <simgrid/s4u/Comm.hpp>
#include <simgrid/s4u/Engine.hpp>

namespace mscsim {

Transfer::Transfer(Agenda& agenda, Infrastructure& infrastructure, NodeId from, NodeId to, Path path, double bytes,
                   Agenda::Action on_sent)
    : path_(std::move(path)), bytes_(bytes), unattended_(infrastructure.unattended()), sent_(path_.links.empty()) {
  if (sent_) {
    report_.set(agenda, agenda.now(), std::move(on_sent));
    return;
  }
  const auto start = [&] { return infrastructure.send(from, to, path_.detour, bytes); };
  action_ = &unattended_.add(start, [this, &agenda, on_sent = std::move(on_sent)](double clock) {
    sent_ = true;
    report_.set(agenda, agenda_time(clock), on_sent);
  });
  set_rate(infinity);
}

Transfer::~Transfer() {
  if (action_ != nullptr) unattended_.remove(*action_);
}

double Transfer::bytes_sent() const {
  if (sent_) return bytes_;
  const double unbooked = action_->get_last_value() * (simgrid::s4u::Engine::get_clock() - action_->get_last_update());
  return std::clamp(action_->get_cost() - action_->get_remains_no_update() + unbooked, 0.0, bytes_);
}

void Transfer::set_rate(double rate) {
  if (!sent_) limit_action(*action_, rate);
}

}  // namespace mscsim
