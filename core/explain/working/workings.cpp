#include "core/explain/working/workings.h"

#include <algorithm>

namespace wg {

class WorkingContext {
 public:
  const LaunchSteps* steps = nullptr;
};

Workings::Workings(const Recording& /*recording*/, const Launch& /*launch*/, const LaunchSteps& steps)
    : context_(std::make_unique<WorkingContext>()) {
  context_->steps = &steps;
}

Workings::~Workings() = default;

std::shared_ptr<const ThreadWorking> Workings::of(ThreadId thread) const {
  return std::make_shared<const ThreadWorking>(start_of(thread, SIZE_MAX));
}

ThreadWorking Workings::start_of(ThreadId thread, std::size_t most_steps) const {
  ThreadWorking working;
  working.steps.resize(std::min(most_steps, context_->steps->of(thread).size()));
  return working;
}

std::string turn_text(const LoopTurn& turn) {
  return "turn " + std::to_string(turn.turn) + (turn.turns ? " of " + std::to_string(*turn.turns) : "");
}

}  // namespace wg
