#include "viz/model/motion/motion_words.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/explain/wording.h"

namespace wg::viz {
namespace {

std::string reuse_words(const Reuse& reuse) {
  return (reuse.least == reuse.most ? "" : "up to ") + counted(reuse.most, "thread");
}

std::string times_words(std::uint64_t count) {
  return count == 1 ? "once" : count == 2 ? "twice" : grouped(count) + " times";
}

std::string content_words(const std::string& name, const CellContent& content) {
  switch (content.state) {
    case CellContent::State::Value:
      return fmt::format("{} = {}", name, component_text(content.type, content.bits));
    case CellContent::State::Unwritten:
      return name + ": nothing has written it";
    case CellContent::State::Unknown:
      break;
  }
  return name + ": its value is not recorded";
}

}  // namespace

std::string brief_number(Component type, std::uint64_t bits) {
  constexpr double kLongest = 1e6;
  constexpr double kNoFraction = 100;
  constexpr double kTwoDigits = 1;
  if (!type.is_float()) return short_component_text(type, bits);
  const double number = type.number(bits);
  const double size = std::abs(number);
  if (size < kLongest && (size >= kNoFraction || number == std::trunc(number))) return fmt::format("{:.0f}", number);
  return fmt::format("{:.{}g}", number, size < kTwoDigits || size >= kLongest ? 2 : 3);
}

std::string number_apart(Component type, std::uint64_t bits, std::optional<std::uint64_t> other) {
  const std::string brief = brief_number(type, bits);
  return other && other != bits && brief == brief_number(type, *other) ? component_text(type, bits) : brief;
}

std::string thread_name(const LaunchBegin& launch, ThreadId thread, bool with_block) {
  return "thread " + position_text(launch.block, thread.thread) +
         (with_block ? " of block " + position_text(launch.grid, thread.block) : "");
}

std::string slot_name(const BlockFlow& flow, const Slot& slot) {
  return element_text(flow.array(slot.array), slot.address, slot.type.bytes);
}

std::string block_and_sm(const Recording& recording, const Launch& launch, std::uint64_t block) {
  std::string text = "block " + position_text(launch.begin.grid, block);
  if (!launch.schedule || block >= launch.schedule->sm.size()) return text;
  return fmt::format("{}, on {}SM {}", text, recording.device()->simulated ? "simulated " : "",
                     launch.schedule->sm[block]);
}

std::string cell_story(const BlockMoment& now, std::uint32_t array, Spot spot) {
  const BlockFlow& flow = now.flow();
  const CellContent content = now.content(array, spot);
  const Array& whole = flow.array(array);
  std::string story =
      content.slot != nullptr
          ? content_words(slot_name(flow, *content.slot), content)
          : content_words(element_text(whole, whole.base + flow.geometry(array).byte_of(spot)), content);
  for (const Slot* part = content.slot; part != nullptr && part->next != kNoIndex;) {
    part = &flow.slots()[part->next];
    story += "\n" + content_words(slot_name(flow, *part), now.content(*part));
  }
  if (content.writer) {
    const Touch* origin =
        content.write != nullptr && whole.space == Space::Shared ? origin_of(flow, *content.write) : nullptr;
    const std::string who = thread_name(now.launch().begin, *content.writer, content.writer->block != flow.block());
    story += origin == nullptr ? "\nWritten by " + who
                               : fmt::format("\n{} from {} by {}", content.write->is_copy ? "Copied" : "Computed",
                                             slot_name(flow, flow.slot_of(*origin)), who);
  }
  if (whole.space == Space::Shared && content.write != nullptr) {
    story += content.write->readers == 0 ? "\nNo thread reads this value"
                                         : "\nUsed by " + counted(content.write->readers, "thread");
    if (now.staging().arrays[array].is_halo(spot)) story += "\nA halo cell: no thread of the block is centred on it";
  } else if (content.slot != nullptr && content.slot->fetches > 0) {
    story += "\nThe block reads it " + times_words(content.slot->fetches);
  }
  return story;
}

Headline staging_headline(const BlockMoment& now) {
  const Staging& staging = now.staging();
  const BlockFlow& flow = now.flow();
  if (now.reads_unwritten()) {
    const std::string first = slot_name(flow, flow.slots()[staging.unwritten_reads.front()]);
    const std::size_t more = staging.unwritten_reads.size() - 1;
    return {more == 0 ? first + " is read, but nothing has written it"
                      : fmt::format("{} and {} more are read, but nothing has written them", first, grouped(more)),
            Tone::Error};
  }
  if (staging.raced_read && std::ranges::count(now.launch().findings, FindingKind::Race, &Finding::kind) > 0) {
    const Touch& read = flow.touches()[*staging.raced_read];
    const Slot& slot = flow.slot_of(read);
    const std::uint64_t written = flow.touches()[read.source].bits;
    return {fmt::format("A race: {} reads {} from {}, not the {} written",
                        thread_name(now.launch().begin, {flow.block(), read.thread}, false),
                        number_apart(slot.type, read.bits, written), slot_name(flow, slot),
                        number_apart(slot.type, written, read.bits)),
            Tone::Error};
  }
  if (staging.shared_updates > 0) {
    return {fmt::format("{} {} in shared memory, {} in global", flow.is_cut() ? "So far," : "This block makes",
                        counted(staging.shared_updates, "atomic update"), grouped(staging.global_updates))};
  }
  if (staging.staged.most > 1) {
    if (staging.fetches_once)
      return {fmt::format("The block fetches each value once, and {} use it", reuse_words(staging.staged))};
    return {"Each value is put in shared memory and used by " + reuse_words(staging.staged)};
  }
  if (staging.turn == TileTurn::RowsToColumns) return {"Values enter the tile by rows, and leave it by columns"};
  if (staging.turn == TileTurn::ColumnsToRows) return {"Values enter the tile by columns, and leave it by rows"};
  if (staging.staged.values == 0 && staging.computed.most > 1)
    return {"Each value in shared memory is used by " + reuse_words(staging.computed)};
  if (staging.hands_over) return {"Threads hand values to each other through shared memory"};
  if (staging.staged.values + staging.computed.values > 0)
    return {"Each value in shared memory is used only by its own thread"};
  if (staging.uses_shared)
    return {flow.is_cut() ? "The block fills its shared memory" : "Nothing reads what the block puts in shared memory"};
  const Reuse& fetched = staging.fetched;
  return {fmt::format("With no tile, the block fetches each value {}{}", fetched.least == fetched.most ? "" : "up to ",
                      times_words(fetched.most))};
}

Headline tree_headline(const ValueTree& tree) {
  const std::string values = counted(tree.values, "value");
  const std::string steps = counted(tree.steps, "step");
  switch (tree.kind) {
    case TreeKind::Reduction:
      if (tree.lost > 0)
        return {fmt::format("Only {} of {} reach the result", grouped(tree.values),
                            counted(tree.values + tree.lost, "value")),
                Tone::Waste};
      return {fmt::format("{} become {} in {}", values, grouped(tree.results), steps)};
    case TreeKind::Scan:
      return {fmt::format("A scan of {} in {}: each gathers those before it", values, steps)};
    case TreeKind::Sort:
      return {fmt::format("{} are sorted in {}", values, steps)};
    case TreeKind::Other:
      break;
  }
  return {fmt::format("{} pass from cell to cell in {}", values, steps)};
}

std::string flow_remark(const BlockFlow& flow) {
  if (flow.is_cut()) return "The block goes on beyond its recorded steps";
  return flow.steps().twin() != nullptr ? "Values from a debug build" : "From the trace, in the compiler's order";
}

Response offer_thread(std::string tooltip, std::optional<ThreadId> thread, const Mouse& mouse) {
  Response response{std::move(tooltip)};
  if (thread && mouse.clicked) {
    response.actions = {action::SelectBlock{thread->block},
                        action::SelectThread{thread->thread / kWarpSize, thread->thread % kWarpSize}};
  }
  return response;
}

}  // namespace wg::viz
