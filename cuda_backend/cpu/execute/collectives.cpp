#include "cuda_backend/cpu/execute/collectives.h"

#include <algorithm>

namespace wg::engine::cpu {
namespace {

enum CollectiveOperand : std::size_t { kMembers, kResult, kFlag, kA, kB, kC };

/// What all the lanes have passed in.
struct Meeting {
  Collective kind;
  LaneMask present = 0;
  LaneMask yes = 0;
  std::array<U64, kWarpSize> values{};
};

struct Answer {
  U32 value = 0;
  bool flag = false;
};

bool is_shuffle(Collective kind) { return kind >= Collective::ShuffleUp && kind <= Collective::ShuffleIndex; }
bool is_vote(Collective kind) { return kind >= Collective::VoteAll && kind <= Collective::Ballot; }

/// The source lane, and whether it is within the lane's segment.
Answer shuffle_source(Collective kind, U32 lane, U32 b, U32 c) {
  constexpr U32 kLaneBits = kWarpSize - 1;
  const U32 segment = c >> 8 & kLaneBits;
  const auto limit = static_cast<S32>((lane & segment) | (c & kLaneBits & ~segment));
  b &= kLaneBits;
  const auto source = static_cast<S32>(kind == Collective::ShuffleUp          ? lane - b
                                       : kind == Collective::ShuffleDown      ? lane + b
                                       : kind == Collective::ShuffleButterfly ? lane ^ b
                                                                              : (lane & segment) | (b & ~segment));
  const bool is_inside = kind == Collective::ShuffleUp ? source >= limit : source <= limit;
  return {is_inside ? source : lane, is_inside};
}

U32 combine(Collective kind, U32 a, U32 b) {
  switch (kind) {
    case Collective::Add:
      return a + b;
    case Collective::MinSigned:
      return std::min<S32>(a, b);
    case Collective::MinUnsigned:
      return std::min(a, b);
    case Collective::MaxSigned:
      return std::max<S32>(a, b);
    case Collective::MaxUnsigned:
      return std::max(a, b);
    case Collective::And:
      return a & b;
    case Collective::Or:
      return a | b;
    default:
      return a ^ b;
  }
}

/// `group` is the lane's members that are present, and the lane itself.
Answer answer(const Meeting& meeting, U32 lane, LaneMask group) {
  const LaneMask yes = meeting.yes & group;
  const auto matching = [&] {
    return lanes_where(group, [&](U32 other) { return meeting.values[other] == meeting.values[lane]; });
  };
  switch (meeting.kind) {
    case Collective::VoteAll:
      return {.flag = yes == group};
    case Collective::VoteAny:
      return {.flag = yes != 0};
    case Collective::VoteUniform:
      return {.flag = yes == 0 || yes == group};
    case Collective::Ballot:
      return {yes};
    case Collective::MatchAny:
      return {matching()};
    case Collective::MatchAll:
      return matching() == group ? Answer{group, true} : Answer{};
    case Collective::Elect:
      return {static_cast<U32>(std::countr_zero(group)), group % (1U << lane) == 0};
    default:
      break;
  }
  auto total = static_cast<U32>(meeting.values[lane]);
  for_each_lane(group & ~(1U << lane),
                [&](U32 other) { total = combine(meeting.kind, total, static_cast<U32>(meeting.values[other])); });
  return {total};
}

void finish_shuffle(const Meeting& meeting, Party party, WarpState& warp, const Turn& turn) {
  const Op& op = *party.op;
  const LaneMask members = read_lane<U32>(warp.operand(op, kMembers), std::countr_zero(party.lanes));
  LaneAddresses sources;
  const LaneMask inside = lanes_where(party.lanes, [&](U32 lane) {
    const Answer source = shuffle_source(meeting.kind, lane, read_lane<U32>(warp.operand(op, kB), lane),
                                         read_lane<U32>(warp.operand(op, kC), lane));
    sources[lane] = source.value;
    write_lane(warp.operand(op, kResult), lane, static_cast<U32>(meeting.values[source.value]));
    return source.flag;
  });
  write_predicate(warp.operand(op, kFlag), inside, party.lanes);
  turn.block.observers.tell(&BlockObserver::shuffle, LanesAt{op.site, warp.number(), party.lanes}, meeting.present,
                            members, sources);
  turn.worker.tally(op.site, Space::None) += {1, lane_count(party.lanes), 0, 0};
  if (!warp.wants_event()) return;
  LaneBytes values;
  for_each_lane(party.lanes, [&](U32 lane) {
    write_lane(&values[lane * kMaxLaneBytes], 0, meeting.values[lane] | meeting.values[sources[lane]] << 32);
  });
  warp.record(turn, op.site, Space::None, party.lanes, members, sources, values);
}

void check_masks(Party party, WarpState& warp, const BlockObservers& observers) {
  const std::byte* masks = warp.operand(*party.op, kMembers);
  const LaneMask outside =
      lanes_where(party.lanes, [&](U32 lane) { return !has_lane(read_lane<U32>(masks, lane), lane); });
  if (outside == 0) return;
  observers.tell(&BlockObserver::outside_mask, LanesAt{party.op->site, warp.number(), outside},
                 read_lane<U32>(masks, std::countr_zero(outside)));
}

void finish(const Meeting& meeting, Party party, WarpState& warp, const Turn& turn) {
  const Op& op = *party.op;
  if (is_shuffle(meeting.kind)) return finish_shuffle(meeting, party, warp, turn);
  const std::byte* members = warp.operand(op, kMembers);
  warp.note(turn, op, party.lanes, read_lane<U32>(members, std::countr_zero(party.lanes)));
  if (meeting.kind == Collective::Sync) return;
  Answer latest;
  LaneMask latest_group = 0;
  const LaneMask flags = lanes_where(party.lanes, [&](U32 lane) {
    const LaneMask group = (read_lane<U32>(members, lane) & meeting.present) | 1U << lane;
    if (group != latest_group || meeting.kind == Collective::MatchAny || meeting.kind == Collective::Elect)
      latest = answer(meeting, lane, group);
    latest_group = group;
    write_lane(warp.operand(op, kResult), lane, latest.value);
    return latest.flag;
  });
  write_predicate(warp.operand(op, kFlag), flags, party.lanes);
}

}  // namespace

LaneMask members_of(Party party, WarpState& warp) {
  if (party.op->code == Code::Matrix) return kAllLanes;
  LaneMask members = 0;
  for_each_lane(party.lanes, [&](U32 lane) { members |= read_lane<U32>(warp.operand(*party.op, kMembers), lane); });
  return members;
}

void execute_collective(std::span<const Party> parties, WarpState& warp, const Turn& turn) {
  Meeting meeting{static_cast<Collective>(parties.front().op->operands.mode)};
  for (const Party& party : parties) {
    meeting.present |= party.lanes;
    const std::byte* input = warp.operand(*party.op, kA);
    if (is_vote(meeting.kind)) {
      meeting.yes |= read_predicate(input) & party.lanes;
    } else if (meeting.kind != Collective::Sync && meeting.kind != Collective::Elect) {
      for_each_lane(party.lanes, [&](U32 lane) { meeting.values[lane] = read_word(input, lane, party.op->is_wide); });
    }
  }
  if (const BlockObservers& observers = turn.block.observers; !observers.empty()) {
    for (const Party& party : parties) check_masks(party, warp, observers);
    observers.tell(&BlockObserver::meet, warp.number(), meeting.present, warp.live);
  }
  for (const Party& party : parties) finish(meeting, party, warp, turn);
}

}  // namespace wg::engine::cpu
