#include "io/data_directory.hpp"

#include <cstdlib>
#include <filesystem>
#include <stdexcept>

namespace mscsim {

std::string data_directory() {
  namespace fs = std::filesystem;
  if (const char* chosen = std::getenv("MSCSIM_DATA"); chosen != nullptr && *chosen != '\0') return chosen;
  std::error_code ignored;
  const fs::path programs = fs::read_symlink("/proc/self/exe", ignored).parent_path();
  // The last two serve programs that link the library, and builds outside the checkout.
  for (const fs::path& folder : {programs / MSCSIM_DATA_FROM_PROGRAMS, programs.parent_path(),
                                 fs::path(MSCSIM_CHECKOUT), fs::path(MSCSIM_INSTALLED_DATA)}) {
    if (fs::exists(folder / "platforms" / "engines.yaml", ignored)) return folder.lexically_normal().string();
  }
  throw std::runtime_error("cannot find the bundled files; set MSCSIM_DATA to the folder that holds platforms/");
}

}  // namespace mscsim
