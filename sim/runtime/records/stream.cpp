#include "runtime/records/stream.hpp"

#include <algorithm>

namespace mscsim::records {

bool is_up(const Infrastructure& infrastructure, const Path& path) {
  return std::ranges::all_of(path.links, [&](int link) { return infrastructure.link(link).bandwidth() > 0; });
}

Stream::Stream(Context& context, const Replica& from, const Replica& to, double record_size, Inbox& inbox,
               Sender sender)
    : context_(context),
      inbox_(inbox),
      sender_(sender),
      landing_(context.scheduler, *this),
      record_size_(record_size),
      wire_(context.executor, *this, from.node, to.node),
      from_(from),
      to_(to) {
  check_links();
}

void Stream::send(Batch batch) {
  batch.network -= context_.scheduler.now();
  waiting_.push_back(batch);
  if (!sending_) context_.scheduler.wake(*this);
}

void Stream::step() {
  const double now = context_.scheduler.now();
  while (!sending_ && !cut_ && !waiting_.empty()) {
    if (links_.empty() || record_size_ == 0) {
      launch();
      continue;
    }
    wire_.start(waiting_.front().records * record_size_);
    sending_ = true;
  }
  for (; !flights_.empty() && flights_.front().lands <= now; flights_.pop_front()) {
    inbox_.push(flights_.front().batch, sender_);
    context_.scheduler.wake(*inbox_.reader);
  }
  if (!flights_.empty()) landing_.set(flights_.front().lands);
}

void Stream::completed() {
  sending_ = false;
  launch();
}

void Stream::launch() {
  // When the latency falls, a batch still cannot overtake the one before it.
  last_landing_ = std::max(last_landing_, context_.scheduler.now() + path_.latency);
  Flight flight{waiting_.front(), last_landing_};
  waiting_.pop_front();
  flight.batch.network += flight.lands;
  flights_.push_back(flight);

  const double bytes = flight.batch.records * record_size_;
  for (LinkUsage* link : links_) {
    link->bytes += bytes;
    link->largest_batch = std::max(link->largest_batch, bytes);
  }
  context_.usage.totals.streams.add(traffic_, flight.batch.records);
}

void Stream::check_links() {
  Infrastructure& infrastructure = context_.world.infrastructure;
  const Path before = std::exchange(path_, infrastructure.path(from_.node, to_.node));
  traffic_ = physical::Channel{from_, to_}.traffic(infrastructure.route(from_.site, to_.site), record_size_);
  if (path_.links != before.links) {
    links_.clear();
    wire_.reroute(path_.detour);
    for (const int link : path_.links) {
      links_.push_back(&context_.usage.links[link]);
      if (infrastructure.link(link).shared) wire_.use(links_.back()->wire);
    }
    sending_ = false;
  }
  double narrowest = infinity;
  for (const int link : path_.links) narrowest = std::min(narrowest, infrastructure.link(link).nominal);
  wire_.set_speed(narrowest);
  cut_ = !is_up(infrastructure, path_);
  if (!cut_) return;
  wire_.stop();
  sending_ = false;
}

Queue<Batch> Stream::dissolve() {
  const double now = context_.scheduler.now();
  wire_.stop();
  sending_ = false;
  for (Flight& flight : std::exchange(flights_, {})) {
    flight.batch.added += std::max(0.0, flight.lands - now);
    inbox_.push(flight.batch, {});
  }
  for (Batch& batch : waiting_) batch.network += now;
  return std::exchange(waiting_, {});
}

void Stream::trace(Footprint& footprint, bool passes_on) const {
  footprint.add(*this, path_);
  if (passes_on) {
    inbox_.trace(footprint);
    inbox_.reader->trace(footprint, false);
  } else {
    for (const LinkUsage* link : links_) footprint.add(*link);
  }
}

}  // namespace mscsim::records
