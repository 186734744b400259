#pragma once

#include <algorithm>
#include <boost/circular_buffer.hpp>

namespace mscsim::records {

/// A queue that is only as large as it has had to be. Most hold one item at a time, and so stay on one cache line;
/// a std::deque takes 600 bytes even when empty, and walks through them.
template <class T>
class Ring : private boost::circular_buffer<T> {
  using Buffer = boost::circular_buffer<T>;

 public:
  using Buffer::back, Buffer::begin, Buffer::clear, Buffer::empty, Buffer::end, Buffer::front, Buffer::pop_front,
      Buffer::size;

  void push_back(const T& item) {
    make_room();
    Buffer::push_back(item);
  }
  void push_front(const T& item) {
    make_room();
    Buffer::push_front(item);
  }

 private:
  void make_room() {
    if (Buffer::full()) Buffer::set_capacity(std::max<std::size_t>(1, 2 * size()));
  }
};

}  // namespace mscsim::records
