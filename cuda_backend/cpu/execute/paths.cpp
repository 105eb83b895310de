#include "cuda_backend/cpu/execute/paths.h"

#include <algorithm>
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
  const auto holds_it_up = [&](const Path& path) { return path.wait == Wait::Held && is_earlier(path, *earliest); };
  if (earliest == nullptr || std::ranges::any_of(paths_, holds_it_up)) return nullptr;
  for (Path& path : paths_) {
    if (&path != earliest && path.wait <= Wait::Yielded && path.pc == earliest->pc && path.frame == earliest->frame)
      earliest->lanes |= std::exchange(path.lanes, 0);
  }
  return earliest;
}

bool Paths::overtake() {
  const auto can_run = [](const Path& path) { return path.wait == Wait::None && path.lanes != 0; };
  if (std::ranges::none_of(paths_, can_run)) return false;
  bool any = false;
  for (Path& path : paths_) {
    if (path.wait != Wait::Held) continue;
    path.wait = Wait::Overtaken;
    any = true;
  }
  return any;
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
