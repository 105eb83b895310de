#include "cuda_backend/cpu/pass_timer.h"

namespace wg::engine::cpu {
namespace {

constexpr std::chrono::milliseconds kTick{40};

}  // namespace

void PassTimer::start() {
  latest_finish_ = started_ = Clock::now();
  if (!next_tick_) next_tick_ = started_ + kTick;
}

void PassTimer::end_if_due(const GridRun& grid) {
  if (grid.oldest() != nullptr) {
    const std::optional<ptx::SourcePosition> end = grid.oldest()->busy_loop();
    if (end && end->file >= 0) latest_loop_ = LoopPosition{end->file, end->line};
  }
  if (reporter_->client().has_cancelled()) throw PassCancelled(latest_loop_);
  const double timeout = reporter_->timeout_seconds();
  if (timeout > 0 && elapsed().count() > timeout && !grid.is_finished()) {
    // A launch whose blocks keep finishing is large, not stuck.
    const bool is_stuck = Clock::now() - latest_finish_ > elapsed() / 2;
    throw PassTimeout(is_stuck ? latest_loop_ : std::nullopt, " on the CPU");
  }
}

bool PassTimer::is_tick(const GridRun& grid) {
  end_if_due(grid);
  if (Clock::now() < next_tick_) return false;
  next_tick_ = Clock::now() + kTick;
  return true;
}

}  // namespace wg::engine::cpu
