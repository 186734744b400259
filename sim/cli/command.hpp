#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace mscsim {

/// A flag ("--out") or a positional argument ("EXPERIMENT"), and the variable that receives it.
struct Argument {
  using Target = std::variant<bool*, std::string*, std::vector<std::string>*, std::optional<double>*,
                              std::optional<std::int64_t>*>;
  std::string name;
  std::string help;
  Target target;
  bool required = false;
};

/// A subcommand. The file `cli/NAME_command.cpp` defines `Command NAME_command()`, and the build lists it.
/// Describing commands as values keeps CLI11, which is slow to compile, in one file.
struct Command {
  std::string name;
  std::string help;
  std::vector<Argument> arguments;
  /// Owns the variables that the arguments point to. Returns the exit status, or throws: InputError gives 2.
  std::function<int()> run;
};

/// Runs the mscsim command line and returns its exit status.
int run_command_line(int argc, char** argv);

}  // namespace mscsim
