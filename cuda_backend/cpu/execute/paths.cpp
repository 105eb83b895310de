#include "cuda_backend/cpu/execute/paths.h"

#include <utility>

namespace wg::engine::cpu {
namespace {

/// Lanes within a call count as being at that call.
bool is_earlier(const Path& first, const Path& second) {
  std::pair a{first.frame.get(), first.pc};
  std::pair b{second.frame.get(), second.pc};
  while (a.first != b.first) {
    auto& deeper = a.first->depth > b.first->depth ? a : b;
    deeper = {deeper.first->caller.get(), deeper.first->call_pc};
  }
  return a.second < b.second;
}

}  // namespace

Path* Paths::choose() {
  Path* earliest = nullptr;
  std::erase_if(paths_, [](const Path& path) { return path.lanes == 0; });
  for (Path& path : paths_) {
    if (path.wait == Wait::None && (earliest == nullptr || is_earlier(path, *earliest))) earliest = &path;
  }
  if (earliest == nullptr) return nullptr;
  for (Path& path : paths_) {
    if (&path != earliest && path.wait <= Wait::Yielded && path.pc == earliest->pc && path.frame == earliest->frame)
      earliest->lanes |= std::exchange(path.lanes, 0);
  }
  return earliest;
}

bool Paths::end_yields() {
  bool any = false;
  for (Path& path : paths_) {
    if (path.wait != Wait::Yielded) continue;
    path.wait = Wait::None;
    any = true;
  }
  return any;
}

}  // namespace wg::engine::cpu
