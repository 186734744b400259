#pragma once

#include <boost/container/small_vector.hpp>
#include <boost/container/vector.hpp>
#include <cstddef>
#include <type_traits>

namespace mscsim::records {

/// A queue that is only as large as it has had to be. Most hold one item at a time, for which they have room `Inline`;
/// a std::deque takes 600 bytes even when empty, and walks through them.
template <class T, std::size_t Inline = 1>
class Queue {
 public:
  [[nodiscard]] bool empty() const { return items_.empty(); }
  [[nodiscard]] std::size_t size() const { return items_.size() - first_; }
  [[nodiscard]] T* begin() { return items_.data() + first_; }
  [[nodiscard]] const T* begin() const { return items_.data() + first_; }
  [[nodiscard]] T* end() { return items_.data() + items_.size(); }
  [[nodiscard]] const T* end() const { return items_.data() + items_.size(); }
  [[nodiscard]] T& front() { return *begin(); }
  [[nodiscard]] const T& front() const { return *begin(); }
  [[nodiscard]] T& back() { return items_.back(); }

  void push_back(const T& item) { items_.push_back(item); }
  void push_front(const T& item) { items_.insert(items_.begin() + first_, item); }
  /// The items move up once half of the places are vacant, which is one move a call on average.
  void pop_front() {
    if (++first_ == items_.size()) return clear();
    if (2 * first_ < items_.size()) return;
    items_.erase(items_.begin(), items_.begin() + first_);
    first_ = 0;
  }
  void clear() {
    items_.clear();
    first_ = 0;
  }

 private:
  std::size_t first_ = 0;
  /// A small_vector has room for one item even if it is asked for none.
  std::conditional_t<Inline == 0, boost::container::vector<T>, boost::container::small_vector<T, Inline>> items_;
};

}  // namespace mscsim::records
