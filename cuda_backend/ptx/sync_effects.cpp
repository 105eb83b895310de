// The effects of barriers, and of the instructions at which the lanes of a warp meet.
#include "cuda_backend/ptx/decoding.h"

namespace wg::ptx {
namespace {

/// `bar.sync a {, b}`, `bar.arrive a, b` and `bar.red d, a {, b}, c`.
void decode_block_barrier(Decoding& it) {
  using enum Wait::Reduction;
  const bool reduces = it.has(Modifier::Red);
  const auto reduction =
      it.form().choose<Wait::Reduction>({{Modifier::Popc, Count}, {Modifier::And, All}, {Modifier::Or, Any}});
  if (reduces != reduction.has_value() || !it.takes(reduces ? "wrr" : "r")) return;
  const OperandIndex number = reduces ? 1 : 0;
  Arrive arrive{.at = {Barrier::Kind::Block, number}};
  if (it.operand_count() > (reduces ? 3 : 1)) arrive.count = number + 1;
  it.add(arrive);
  if (it.form().waits()) it.add(Wait{.at = arrive.at, .reduction = reduction.value_or(None)});
}

/// `mbarrier.arrive state, [address] {, count}`. With `.expect_tx` the count is of bytes.
void decode_arrival_in_memory(Decoding& it) {
  if (!it.takes("wa")) return;
  const Barrier at{Barrier::Kind::InMemory, 1, it.instruction().space()};
  const bool expects = it.has(Modifier::ExpectTx);
  it.add(Arrive{.at = at, .count = expects ? std::nullopt : it.optional_operand(2)});
  if (expects) it.add(BarrierUpkeep{BarrierUpkeep::Kind::ExpectBytes, at, it.optional_operand(2)});
  if (it.has(Modifier::ArriveDrop)) it.add(BarrierUpkeep{BarrierUpkeep::Kind::LeaveForGood, at});
}

}  // namespace

void decode_barrier(Decoding& it) {
  if (it.has(Modifier::Warp)) return decode_collective(it, "r", Collective::Kind::Sync);
  if (!it.has(Modifier::Cluster)) return decode_block_barrier(it);
  if (!it.takes("")) return;
  if (it.has(Modifier::Arrive)) it.add(Arrive{.at = {Barrier::Kind::Cluster}});
  if (it.has(Modifier::Wait)) it.add(Wait{.at = {Barrier::Kind::Cluster}});
}

void decode_barrier_in_memory(Decoding& it) {
  using enum BarrierUpkeep::Kind;
  const StateSpace space = it.instruction().space();
  if (it.has(Modifier::Arrive) || it.has(Modifier::ArriveDrop)) return decode_arrival_in_memory(it);
  if (it.has(Modifier::TestWait) || it.has(Modifier::TryWait)) {
    if (it.takes("war")) it.add(Wait{.at = {Barrier::Kind::InMemory, 1, space}, .only_tries = true, .until = 2});
  } else if (it.has(Modifier::PendingCount)) {
    // It reads the state that an arrival gave, and no memory.
    if (it.takes("wr")) it.add(BarrierUpkeep{CountPending, {Barrier::Kind::InMemory}});
  } else if (const auto kind = it.form().choose<BarrierUpkeep::Kind>({{Modifier::Init, Initialise},
                                                                      {Modifier::Inval, Invalidate},
                                                                      {Modifier::ExpectTx, ExpectBytes},
                                                                      {Modifier::CompleteTx, CompleteBytes}})) {
    if (it.takes("a")) it.add(BarrierUpkeep{*kind, {Barrier::Kind::InMemory, 0, space}, it.optional_operand(1)});
  }
}

bool decode_group(Decoding& it, Barrier::Kind groups) {
  // To wait for all is to close the open group first.
  const bool closes = it.has(Modifier::CommitGroup) || it.has(Modifier::WaitAll);
  const bool waits = it.has(Modifier::WaitGroup) || it.has(Modifier::WaitAll);
  if ((!closes && !waits) || !it.takes("")) return false;
  if (closes) it.add(Arrive{.at = {groups}});
  if (waits) it.add(Wait{.at = {groups}, .until = it.optional_operand(0)});
  return true;
}

void decode_collective(Decoding& it, std::string_view roles, Collective::Kind kind) {
  using enum Collective::Mode;
  // The forms with no `.sync` are for GPUs older than any that Warpglass supports.
  if (!it.has(Modifier::Sync) || !it.takes(roles)) return;
  const auto mode = it.form().choose<Collective::Mode>({{Modifier::Up, Up},
                                                        {Modifier::Down, Down},
                                                        {Modifier::Bfly, Butterfly},
                                                        {Modifier::Idx, Index},
                                                        {Modifier::All, All},
                                                        {Modifier::Any, Any},
                                                        {Modifier::Uni, Uniform},
                                                        {Modifier::Ballot, Ballot}});
  it.add(Collective{kind, mode.value_or(None), it.form().operation(), it.operand_count() - 1});
}

}  // namespace wg::ptx
