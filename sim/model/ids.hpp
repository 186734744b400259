#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

namespace mscsim {

/// An application, numbered in order of submission.
enum class AppId : std::int32_t {};
/// An operator of the merged graph. Ids grow along every edge and are never reused.
enum class OperatorId : std::int32_t {};
/// A node, numbered site after site.
enum class NodeId : std::int32_t {};

/// Sites, engines and links are positions in the lists of a Platform; this marks "none" or "any".
inline constexpr int none = -1;

template <class Id>
requires std::is_enum_v<Id>
constexpr int number(Id id) { return static_cast<int>(id); }

/// A flat array that only its own kind of id can index.
template <class Id, class T>
class Table {
 public:
  Table() = default;
  explicit Table(int size) : items_(size) {}

  T& operator[](Id id) { return items_[number(id)]; }
  const T& operator[](Id id) const { return items_[number(id)]; }

  /// The item at `id`, growing the table to reach it.
  T& reach(Id id) {
    if (!holds(id)) items_.resize(number(id) + 1);
    return (*this)[id];
  }
  Id add(T item) {
    items_.push_back(std::move(item));
    return Id{size() - 1};
  }
  [[nodiscard]] bool holds(Id id) const { return number(id) < size(); }
  [[nodiscard]] int size() const { return static_cast<int>(items_.size()); }
  auto begin() { return items_.begin(); }
  auto end() { return items_.end(); }
  auto begin() const { return items_.begin(); }
  auto end() const { return items_.end(); }

 private:
  std::vector<T> items_;
};

/// The size of a container as the signed type that indexes it.
template <class Container>
constexpr int count_of(const Container& items) {
  return static_cast<int>(items.size());
}

template <class Id>
std::vector<Id> sorted_unique(std::vector<Id> ids) {
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  return ids;
}

/// The position of `id` among increasing ids, or `none`.
inline int position_in(const std::vector<OperatorId>& sorted, OperatorId id) {
  const auto found = std::ranges::lower_bound(sorted, id);
  return found != sorted.end() && *found == id ? static_cast<int>(found - sorted.begin()) : none;
}

}  // namespace mscsim
