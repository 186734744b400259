#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace mscsim {

/// A place in an input. Lines and columns count from 1; 0 means unknown.
struct Location {
  std::shared_ptr<const std::string> file;
  int line = 0;
  int column = 0;

  static Location in(std::string file, int line = 0, int column = 0);
  /// "file:line:column: message", leaving out what is unknown.
  [[nodiscard]] std::string prefix(std::string_view message) const;
};

/// The user's input is at fault (exit status 2). The message gives the cause and the cure.
class InputError : public std::runtime_error {
 public:
  explicit InputError(const std::string& message) : std::runtime_error(message) {}
  InputError(const Location& where, std::string_view message) : std::runtime_error(where.prefix(message)) {}
};

/// The cure for an unknown name: "did you mean 'x'?" if one of `known` is close, or else a list of them.
std::string suggest(std::string_view unknown, const std::vector<std::string>& known);

}  // namespace mscsim
