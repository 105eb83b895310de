#include "viz/model/motion/race_layout.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/analysis/opcodes/opcode.h"
#include "core/explain/wording.h"
#include "viz/model/motion/motion_words.h"
#include "viz/model/sizes.h"

namespace wg::viz {
namespace {

std::string raced_cell_name(const RaceOrders& race, const Launch& launch) {
  return race.array ? element_text(launch.arrays[*race.array], race.address, race.type.bytes)
                    : fmt::format("{:#x}", race.address);
}

/// Two results that differ must not read alike.
std::string raced_number(const RaceOrders& race, const RaceValue& value) {
  if (!value.bits) return "?";
  const auto& [first, second] = race.orders;
  return number_apart(race.type, *value.bits, value == first.result ? second.result.bits : first.result.bits);
}

std::string order_title(const RaceOrders& race, const RaceLayout& layout, std::size_t order) {
  switch (race.kind) {
    case RaceKind::LostUpdate:
      return order == 0 ? "One after the other" : "Both read first";
    case RaceKind::ReadWrite:
      return order == 0 ? "The write comes first" : "The read comes first";
    case RaceKind::WriteWrite:
      break;
  }
  const bool by_block = race.threads[0].block != race.threads[1].block;
  const std::string& who = layout.parties[order][by_block ? 1 : 0];
  return (by_block ? "B" + who.substr(who.find("lock")) : "T" + who.substr(1)) + " writes first";
}

/// Whether other threads went on to leave something that neither order of these two does.
bool ends_otherwise(const RaceOrders& race) {
  return race.kind != RaceKind::ReadWrite && race.at_end &&
         std::ranges::none_of(race.orders, [&](const RaceOrder& order) { return order.result.bits == race.at_end; });
}

std::string order_result(const RaceOrders& race, const RaceLayout& layout, const RaceValue& result) {
  const std::string reader = "T" + layout.parties[1][0].substr(1);
  if (result.is_unwritten) return reader + " reads an unwritten value";
  if (!result.bits) return "The result cannot be known";
  const std::string number = raced_number(race, result);
  if (ends_otherwise(race)) return "These two leave " + number;
  return race.kind == RaceKind::ReadWrite ? reader + " reads " + number
                                          : fmt::format("{} = {}", layout.cell_name, number);
}

void place_moves(RaceCard& card, const RaceOrders& race, const RaceOrder& order, Rect room) {
  constexpr float kCellShare = 0.26F;
  constexpr float kArrowRoom = 44;
  constexpr float kMostPitch = 140;
  constexpr float kMostCell = 84;
  const auto lane = [](Rect row, std::size_t index) {
    constexpr std::array kEdges{0.0F, (1 - kCellShare) / 2, (1 + kCellShare) / 2, 1.0F};
    return row.span(kEdges[index], kEdges[index + 1]);
  };
  const Rect heads = room.cut_top(2 * size::kTextRow + size::kGap);
  for (std::size_t index = 0; index < 3; ++index) card.heads[index] = lane(heads, index);
  const float pitch = std::min(kMostPitch, room.h / static_cast<float>(order.moves.size() + 1));
  const auto add_row = [&](const RaceValue& value) -> RaceRow& {
    const Rect row = room.cut_top(pitch).centered(room.w, std::min(kMostCell, pitch - size::kGap));
    return card.rows.emplace_back(RaceRow{.cell = lane(row, 1),
                                          .value = value.is_unwritten ? "" : raced_number(race, value),
                                          .is_unwritten = value.is_unwritten,
                                          .deed = row});
  };
  add_row(race.start).deed = {};
  for (const RaceMove& move : order.moves) {
    RaceRow& row = add_row(move.value);
    row.move = &move;
    row.deed = lane(row.deed, 2 * move.party);
    move.party == 0 ? row.deed.cut_right(kArrowRoom) : row.deed.cut_left(kArrowRoom);
    row.words = fmt::format("{} {}", move.kind == SiteKind::Atomic ? "leaves" : access_verb(move.kind),
                            raced_number(race, move.value));
    row.place = fmt::format("line {}{}", move.line.line, move.is_lost ? ", lost" : "");
  }
}

}  // namespace

RaceLayout RaceLayout::of(const RaceOrders& race, const Launch& launch, Rect area) {
  RaceLayout layout{.cell_name = raced_cell_name(race, launch)};
  for (std::size_t party = 0; party < 2; ++party) {
    layout.parties[party][0] = thread_name(launch.begin, race.threads[party], false);
    if (race.threads[0].block != race.threads[1].block)
      layout.parties[party][1] = "of block " + position_text(launch.begin.grid, race.threads[party].block);
  }
  for (std::size_t index = 0; index < 2; ++index) {
    const RaceOrder& order = race.orders[index];
    RaceCard& card = layout.cards[index];
    card.card = area.column(static_cast<float>(index), 2, 2 * size::kPad);
    Rect room = card.card.inset(size::kPad, size::kGap);
    card.title_row = room.cut_top(size::kControl + size::kGap);
    card.title = order_title(race, layout, index);
    card.is_recorded = order.is_recorded;
    card.source = order.is_recorded ? "Recorded" : "Worked out";
    card.result_row = room.cut_bottom(2 * size::kHeading);
    card.result = order_result(race, layout, order.result);
    card.is_known = order.result.bits.has_value();
    place_moves(card, race, order, room);
  }
  return layout;
}

Headline race_headline(const RaceOrders& race, const Launch& launch) {
  const std::string name = raced_cell_name(race, launch);
  const RaceValue& first = race.orders[0].result;
  const RaceValue& second = race.orders[1].result;
  const auto words = [&](const RaceValue& value) { return raced_number(race, value); };
  if (!first.bits || (!second.bits && !second.is_unwritten))
    return {fmt::format("A race: what {} holds depends on which thread is first", name), Tone::Error};
  if (first == second)
    return {fmt::format("A race on {}, though here both orders give {}", name, words(first)), Tone::Error};
  if (second.is_unwritten)
    return {fmt::format("A race: {} can be read before its {} is written", name, words(first)), Tone::Error};
  if (race.kind == RaceKind::ReadWrite) {
    return {fmt::format("A race: {} is read as {} or {}, depending on the order", name, words(first), words(second)),
            Tone::Error};
  }
  if (race.at_end && ends_otherwise(race)) {
    return {fmt::format("A race: two threads leave {} or {} in {}; all together left {}", words(first), words(second),
                        name, brief_number(race.type, *race.at_end)),
            Tone::Error};
  }
  return {fmt::format("A race: two threads leave {} or {} in {}, depending on the order", words(first), words(second),
                      name),
          Tone::Error};
}

std::string race_remark(const RaceOrders& race) {
  if (!race.is_traced[0] || !race.is_traced[1]) return "One thread's access is in no trace";
  if (race.kind == RaceKind::LostUpdate && !race.orders[0].result.bits != !race.orders[1].result.bits)
    return "The arithmetic between read and write is not recorded";
  if (!race.orders[0].is_recorded && !race.orders[1].is_recorded) return "The recorded order is not known to be either";
  if (race.at_end && race.kind != RaceKind::ReadWrite)
    return "Two threads are shown; the whole launch left " + brief_number(race.type, *race.at_end);
  return "Only these two threads are shown";
}

std::vector<const Finding*> races_to_show(const Kernel& kernel, const Launch& launch) {
  std::vector<const Finding*> races;
  for (const Finding& finding : launch.findings) {
    // A copy that is still in flight has no place in an order of two threads' accesses.
    const auto is_async = [&](const Moment& moment) { return opcode_of(kernel.sites[moment.site()]).is_async(); };
    if (shows_two_orders(kernel, finding) && std::ranges::none_of(finding.moments, is_async)) races.push_back(&finding);
  }
  std::ranges::stable_sort(races, std::greater(), &Finding::severity);
  return races;
}

Response respond(const RaceLayout& layout, const RaceOrders& race, const Launch& launch, const Mouse& mouse) {
  for (const RaceCard& card : layout.cards) {
    if (mouse.over(card.title_row).hovered) {
      return {card.is_recorded ? "The two threads went in this order in the recorded run."
                               : "CUDA allows this order. Its values are worked out from the recorded ones."};
    }
    for (std::size_t party = 0; party < 2; ++party) {
      if (mouse.over(card.heads[2 * party]).hovered)
        return offer_thread("Select " + thread_name(launch.begin, race.threads[party], true), race.threads[party],
                            mouse);
    }
    for (const RaceRow& row : card.rows) {
      if (!mouse.over(row.cell).hovered && !mouse.over(row.deed).hovered) continue;
      const RaceValue& value = row.move != nullptr ? row.move->value : race.start;
      std::string story = layout.cell_name + (value.bits           ? " = " + component_text(race.type, *value.bits)
                                              : value.is_unwritten ? ": nothing has written it"
                                                                   : ": its value cannot be known");
      if (row.move == nullptr) return {story};
      const ThreadId thread = race.threads[row.move->party];
      story += fmt::format("\n{} by {}", row.move->kind == SiteKind::Load ? "Read" : "Written",
                           thread_name(launch.begin, thread, true));
      return offer_thread(std::move(story), thread, mouse);
    }
  }
  return {};
}

}  // namespace wg::viz
