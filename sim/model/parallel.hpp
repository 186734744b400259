#pragma once

#include <functional>

namespace mscsim {

/// Calls `task` with 0 … count − 1, on up to `threads` threads of which the caller's is one. All have ended when it
/// returns or throws, so the process may fork afterwards.
void for_each_in_parallel(int count, int threads, const std::function<void(int)>& task);

}  // namespace mscsim
