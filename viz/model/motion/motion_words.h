// The words of the pictures of data in motion.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/analysis/motion/value_tree.h"
#include "core/explain/headline.h"
#include "viz/model/motion/followed_block.h"
#include "viz/model/response.h"

namespace wg::viz {

/// A number for a small cell: whole ones in full, others to three digits.
[[nodiscard]] std::string brief_number(Component type, std::uint64_t bits);
/// The same, with all its digits if it would else read like another number.
[[nodiscard]] std::string number_apart(Component type, std::uint64_t bits, std::optional<std::uint64_t> other);
/// "thread (2, 1)", or "thread (2, 1) of block 3".
[[nodiscard]] std::string thread_name(const LaunchBegin& launch, ThreadId thread, bool with_block);
[[nodiscard]] std::string slot_name(const BlockFlow& flow, const Slot& slot);
/// "block (1, 0), on SM 4"; without the SM where that was not recorded.
[[nodiscard]] std::string block_and_sm(const Recording& recording, const Launch& launch, std::uint64_t block);

/// Its name and value, where that came from, and how many threads use it.
[[nodiscard]] std::string cell_story(const BlockMoment& now, std::uint32_t array, Spot spot);

[[nodiscard]] Headline staging_headline(const BlockMoment& now);
[[nodiscard]] Headline tree_headline(const ValueTree& tree);
/// Where the values come from, and whether the steps end early.
[[nodiscard]] std::string flow_remark(const BlockFlow& flow);

/// A tooltip, and on a click the selection of a thread.
[[nodiscard]] Response offer_thread(std::string tooltip, std::optional<ThreadId> thread, const Mouse& mouse);

}  // namespace wg::viz
