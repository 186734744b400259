#pragma once

#include <string>

namespace mscsim {

/// A folder of results that appears only when it is complete, and never at the cost of earlier ones.
/// Files are written in a hidden folder, which is removed unless `publish` is reached.
class ResultFolder {
 public:
  /// Throws InputError if `path` cannot be written, or holds something other than results. `marker` is the file that
  /// every complete folder of this kind has.
  explicit ResultFolder(const std::string& path, std::string marker = "summary.json");
  ResultFolder(const ResultFolder&) = delete;
  ResultFolder& operator=(const ResultFolder&) = delete;
  ~ResultFolder();

  /// Where to write the file of that name.
  [[nodiscard]] std::string file(const std::string& name) const { return draft_ + "/" + name; }
  /// Returns the folder to which earlier results were moved; empty if there were none.
  std::string publish();

 private:
  std::string path_;
  std::string marker_;
  std::string draft_;
  bool within_ = false;  ///< The folder was there, empty. It may be a mount point, so it is filled and not replaced.
  bool keep_ = false;
};

}  // namespace mscsim
