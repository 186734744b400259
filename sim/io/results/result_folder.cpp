#include "io/results/result_folder.hpp"

#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <vector>

#include "model/error.hpp"

namespace mscsim {
namespace {

namespace fs = std::filesystem;

/// Drafts are named after the machine and the process, so that one whose process has died can be told and removed.
std::string draft_prefix() {
  std::string host(64, '\0');
  gethostname(host.data(), host.size() - 1);
  return ".mscsim-unfinished-" + host.substr(0, host.find('\0')) + "-";
}

void remove_dead_drafts(const fs::path& folder) {
  const std::string prefix = draft_prefix();
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(prefix) || fs::exists(entry.path() / "summary.json", ignored)) continue;
    const int process = std::atoi(name.c_str() + prefix.size());
    if (process > 0 && kill(process, 0) != 0 && errno == ESRCH) fs::remove_all(entry.path(), ignored);
  }
}

}  // namespace

ResultFolder::ResultFolder(const std::string& path, std::string marker) : marker_(std::move(marker)) {
  const Location where = Location::in(path);
  if (path.empty()) throw InputError("the results folder has no name; give one with --out");
  try {
    fs::path folder = fs::weakly_canonical(fs::absolute(path));
    if (!folder.has_filename()) folder = folder.parent_path();
    path_ = folder;
    if (fs::exists(folder)) {
      if (!fs::is_directory(folder)) throw InputError(where, "this is a file; give --out a folder");
      remove_dead_drafts(folder);
      within_ = fs::is_empty(folder);
      if (!within_ && !fs::exists(folder / marker_)) {
        throw InputError(where, "this folder holds something other than such results; give --out a new or empty one");
      }
    }
    const fs::path beside = within_ ? folder : folder.parent_path();
    remove_dead_drafts(beside);
    static int drafts = 0;
    do {
      draft_ = beside / (draft_prefix() + std::to_string(getpid()) + "-" + std::to_string(drafts++));
    } while (!fs::create_directories(draft_));
  } catch (const fs::filesystem_error& error) {
    throw InputError(where, "results cannot be written there (" + error.code().message() + "); choose another --out");
  }
}

ResultFolder::~ResultFolder() {
  std::error_code ignored;
  if (!keep_) fs::remove_all(draft_, ignored);
}

std::string ResultFolder::publish() {
  keep_ = true;
  std::string earlier;
  try {
    if (within_) {
      std::vector<fs::path> files(fs::directory_iterator(draft_), {});
      std::erase(files, fs::path(file(marker_)));
      files.emplace_back(file(marker_));
      for (const fs::path& each : files) fs::rename(each, path_ / each.filename());
      fs::remove(draft_);
      return earlier;
    }
    if (fs::exists(path_)) {
      for (int copy = 1; earlier.empty() || fs::exists(earlier); ++copy) earlier = path_ + "." + std::to_string(copy);
      fs::rename(path_, earlier);
    }
    fs::rename(draft_, path_);
  } catch (const fs::filesystem_error& error) {
    throw std::runtime_error("cannot move the results to " + path_ + " (" + error.code().message() + "); they are in " +
                             draft_);
  }
  return earlier;
}

}  // namespace mscsim
