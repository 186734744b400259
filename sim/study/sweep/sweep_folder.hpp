#pragma once

#include "study/sweep/tables.hpp"

namespace mscsim {

/// What a folder lacks of a sweep.
struct SweepSurvey {
  /// The trials to work on, a repeat at a time, so that time left is estimated well and an early stop leaves fair
  /// means.
  std::vector<int> trials;
  int runs_done = 0;
  int outdated = 0;  ///< Trials that go back to a run whose inputs have changed.
  int failed = 0;    ///< Trials that stay as they failed.
};

enum class Retry : std::uint8_t { passing_failures, all_failures };
enum class Survey : std::uint8_t { look, prepare };

/// A run that may have failed by bad luck, or for a file that could not be read, is always made again. To prepare is
/// to forget the failures that will be.
SweepSurvey survey(RunStore& store, Retry retry, Survey mode);

/// Throws InputError if the folder holds anything but a sweep.
void check_sweep_folder(const std::string& folder);

/// The sole right to write a sweep's tables. It ends with this object, or with the process.
class SweepFolder {
 public:
  /// Makes the folder if need be. Throws InputError if it is unfit, or in use.
  explicit SweepFolder(RunStore& store);
  SweepFolder(const SweepFolder&) = delete;
  SweepFolder& operator=(const SweepFolder&) = delete;
  ~SweepFolder();

  /// To call before any run is made. Tables that are about to lose rows move to a folder, whose path it returns.
  std::string begin(const SweepSurvey& lacking);
  SweepTables write_tables();

 private:
  [[nodiscard]] std::string file(const std::string& name) const { return store_.folder() + "/" + name; }

  RunStore& store_;
  int lock_ = -1;
};

}  // namespace mscsim
