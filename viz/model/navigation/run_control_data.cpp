// How RunControl asks for steps and cells: one request of each kind at a time, and none twice.
#include <algorithm>
#include <utility>
#include <variant>

#include "viz/model/navigation/run_control.h"

namespace wg::viz {

TraceWait RunControl::source_for(const Launch& launch, bool may_rerun) const {
  if (is_constant_trial(launch) || !launch.counts) return TraceWait::None;
  if (is_stopped_at(own_number(launch))) return TraceWait::Engine;
  return may_rerun && can_rerun(launch) ? TraceWait::Rerun : TraceWait::None;
}

void RunControl::want_steps(const Launch& launch, const std::vector<std::uint64_t>& blocks, bool may_rerun) {
  const TraceWait source = source_for(launch, may_rerun);
  const Twin* twin = recording_->twin_of(launch);
  if (source == TraceWait::None || (twin != nullptr && !twin->missing.empty())) return;
  AskSteps ask{.launch = launch.begin.launch};
  for (const std::uint64_t block : blocks) {
    if (!launch.steps.blocks.contains(block) && !asked_steps_.contains({ask.launch, block}))
      ask.blocks.push_back(block);
  }
  if (ask.blocks.empty()) return;
  if (source == TraceWait::Rerun) rerun_for(own_number(launch));
  if (awaited_steps_.from == source) return;
  forget_awaited_steps();
  for (const std::uint64_t block : ask.blocks) asked_steps_.emplace(ask.launch, block);
  if (source == TraceWait::Engine) {
    send_to_engine(ask);
  } else {
    requests_.rerun_steps = ask;
  }
  awaited_steps_ = {std::move(ask), source, answered_at_stop_};
}

void RunControl::want_cells(const Launch& launch, std::uint32_t array, const CellWindow& window, bool may_rerun) {
  const AskCells ask{.launch = launch.begin.launch, .array = array, .window = window};
  const TraceWait source = source_for(launch, may_rerun);
  const auto is_same = [&](const KeptCells& kept) { return kept.array == array && kept.window == window; };
  cells_wish_.reset();
  if (source == TraceWait::None || array >= launch.arrays.size() || std::ranges::count(asked_cells_, ask) > 0 ||
      std::ranges::any_of(launch.cells, is_same)) {
    return;
  }
  if (source == TraceWait::Rerun) rerun_for(own_number(launch));
  if (awaited_cells_.from == source) {
    // A wish that was meant for the engine starts no second run if the program moves on meanwhile.
    cells_wish_ = {&launch, array, window, source == TraceWait::Rerun};
    return;
  }
  forget_awaited_cells();
  asked_cells_.push_back(ask);
  if (source == TraceWait::Engine) {
    send_to_engine(ask);
  } else {
    requests_.rerun_cells = ask;
  }
  awaited_cells_ = {ask, source, answered_at_stop_};
}

void RunControl::follow_answers() {
  const auto is_answered = [this](const auto& awaited) {
    return awaited.from == TraceWait::Engine && (recording_->stops() >= awaited.answered_at_stop || recording_->end());
  };
  if (is_answered(awaited_steps_)) {
    // Any later command, Resume too, ends the engine's wait for the twin.
    const bool may_be_cut_short = answered_at_stop_ > awaited_steps_.answered_at_stop || !can_resume() ||
                                  recording_->stops() > awaited_steps_.answered_at_stop;
    if (may_be_cut_short) forget_awaited_steps();
    awaited_steps_ = {};
  }
  if (is_answered(awaited_cells_)) awaited_cells_ = {};
  if (cells_wish_ && awaited_cells_.from == TraceWait::None) {
    const CellsWish wish = *cells_wish_;
    want_cells(*wish.launch, wish.array, wish.window, wish.may_rerun);
  }
}

void RunControl::note_answered(const Command& request) {
  if (awaited_steps_.from == TraceWait::Rerun && request == Command(awaited_steps_.ask)) awaited_steps_ = {};
  if (awaited_cells_.from == TraceWait::Rerun && request == Command(awaited_cells_.ask)) awaited_cells_ = {};
}

void RunControl::forget_awaited_steps() {
  const AskSteps ask = std::exchange(awaited_steps_, {}).ask;
  for (const std::uint64_t block : ask.blocks) asked_steps_.erase({ask.launch, block});
}

void RunControl::forget_awaited_cells() {
  std::erase(asked_cells_, std::exchange(awaited_cells_, {}).ask);
  cells_wish_.reset();
}

}  // namespace wg::viz
