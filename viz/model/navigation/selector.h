// The part of the Navigator that owns the selection: a launch, a block, a thread and an element.
#pragma once

#include <cstdint>
#include <optional>

#include "core/trace/lanes.h"
#include "core/trace/recording.h"
#include "viz/model/navigation/actions.h"

namespace wg::viz {

struct NavigatorParts;

struct Selection {
  std::uint32_t launch = 0;  ///< 0 until there is one.
  std::uint32_t trial = 0;   ///< The trial of that launch that is shown in its place, else 0.
  std::uint64_t block = 0;
  std::uint32_t warp = 0;
  std::uint32_t lane = 0;
  std::optional<Element> element;

  [[nodiscard]] std::uint32_t thread() const { return warp * kWarpSize + lane; }
  [[nodiscard]] ThreadId thread_id() const { return {block, thread()}; }
  [[nodiscard]] std::uint32_t shown() const { return trial != 0 ? trial : launch; }
};

class Selector {
 public:
  void on(action::SelectLaunch action, NavigatorParts& parts);
  void on(action::SelectBlock action, NavigatorParts& parts);
  void on(action::SelectThread action, NavigatorParts& parts);
  void on(action::SelectElement action, NavigatorParts& parts);

  /// Starts afresh, in every part, on a launch or on one of its trials.
  void show(std::uint32_t launch, std::uint32_t trial, NavigatorParts& parts);
  /// Goes to a live run's newest launch, unless the user has gone back to an earlier one.
  void follow_launches(NavigatorParts& parts);
  /// Until the user chooses a block, moves to the one that says most of those that have a trace.
  void follow_traces(NavigatorParts& parts);
  /// Moves to a thread that says more, unless the user has chosen a block or a thread.
  void suggest(ThreadId thread, NavigatorParts& parts);
  /// Goes back to where follow_traces() would be.
  void drop_suggestion(NavigatorParts& parts);
  /// Takes the user's choice of a block back, and stays there until another trace comes.
  void release_block(const Launch* launch);

  /// Unlike action::SelectThread, these leave the cursor alone.
  void take_warp(std::uint32_t warp) { selection_.warp = warp; }
  void take_lane(std::uint32_t lane) { chosen_lane_ = lane; }
  /// Selects the chosen lane, or the last of a warp that lacks it. Returns whether that is another lane than before.
  bool fit_lane(const Launch& launch);

  [[nodiscard]] const Selection& selection() const { return selection_; }
  [[nodiscard]] std::uint32_t chosen_lane() const { return chosen_lane_; }
  [[nodiscard]] bool is_block_chosen() const { return is_block_chosen_; }

 private:
  void move_to_block(std::uint64_t index, NavigatorParts& parts);

  Selection selection_;
  std::uint32_t chosen_lane_ = 0;
  bool is_block_chosen_ = false;
  bool is_thread_chosen_ = false;
  bool is_suggested_ = false;
  std::size_t known_launches_ = 0;
  std::size_t known_traces_ = 0;
};

}  // namespace wg::viz
