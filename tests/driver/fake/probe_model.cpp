#include "tests/driver/fake/probe_model.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <set>

#include "core/trace/values.h"
#include "cuda_backend/probes/differences.h"
#include "tests/driver/fake/host_cells.h"
#include "tests/driver/fake/settings.h"

namespace wg::test::fake {

std::uint32_t sm_of(std::uint64_t block) { return static_cast<std::uint32_t>(block % kSmCount * 2); }

std::uint64_t& ProbeModel::shard_word(std::uint64_t word) const {
  return memory_->at(control_.shards, std::uint64_t{sm_of(block_) & control_.shard_mask} * control_.shard_words + word);
}

std::uint32_t ProbeModel::region_at(std::uint64_t address) const {
  std::uint32_t index = 0;
  while (index + 1 < control_.region_count && memory_->at(control_.regions, index + 1).base <= address) ++index;
  return index;
}

probes::CellJob on_host(const Memory& memory, probes::CellJob job) {
  const auto move = [&](auto*& list, std::uint64_t count) { list = &memory.at(list, count - 1) - (count - 1); };
  move(job.values, job.lattice.bytes);
  move(job.tallies, job.count);
  move(job.marks, std::uint64_t{job.count} * job.marks_per_cell);
  move(job.before, std::uint64_t{job.count} * job.lattice.cell_bytes);
  move(job.after, std::uint64_t{job.count} * job.lattice.cell_bytes);
  move(job.states, job.count);
  move(job.writers, job.count);
  move(job.reads, job.count);
  return job;
}

std::uint64_t ProbeModel::traced_place() const {
  std::uint64_t place = 0;
  while (place < control_.traced_count && memory_->at(control_.traced_blocks, place) != block_) ++place;
  return place;
}

bool ProbeModel::start_block(std::uint64_t block, std::uint32_t threads) {
  block_ = block;
  block_threads_ = threads;
  if (is_counting()) ++shard_word(control_.started_word);
  return control_.runs_traced_only == 0 || traced_place() < control_.traced_count;
}

void ProbeModel::end_thread_unseen(std::uint32_t thread) const {
  if (const std::uint64_t place = traced_place(); place < control_.traced_count)
    memory_->at(control_.trace_lengths, place * block_threads_ + thread) = probes::kLaneExited;
}

std::uint64_t ProbeModel::linked(std::uint64_t own) const {
  for (std::uint32_t index = 0; index < control_.link_count; ++index) {
    if (memory_->at(control_.links, index).own == own) return memory_->at(control_.links, index).used;
  }
  return own;
}

void ProbeModel::use_cells(const LaneStep& access, std::uint32_t thread, std::uint32_t region) const {
  if (access.parameter >= 0 && control_.parameters[access.parameter].quick_bytes != 0) {
    const auto offset = static_cast<std::uint32_t>(access.address - control_.parameters[access.parameter].base);
    if (!probes::may_touch_cell(control_.sieves[access.parameter], offset, access.bytes)) return;
  }
  for (std::uint32_t job = memory_->at(control_.first_jobs, region); job < memory_->at(control_.first_jobs, region + 1);
       ++job) {
    probes::note_access<HostCells>(
        on_host(*memory_, memory_->at(control_.cell_jobs, job)),
        {access.kind, access.address, access.bytes, (1U << access.bytes) - 1, 1, 1 + block_ * block_threads_ + thread});
  }
}

bool ProbeModel::leaves_loop(std::uint32_t line) const {
  for (int block = 0; block < kSmCount; ++block) {
    if (memory_->at(control_.stop_flags, sm_of(block) % probes::kMaxShards).is_set == 0) return false;
  }
  memory_->at(control_.status).stopped_in_loop = std::uint64_t{1} << 32 | line;
  return true;
}

void ProbeModel::report(const LaneStep& access, std::uint32_t thread, probes::Problem problem,
                        std::uint64_t origin) const {
  probes::Fault& fault = memory_->at(control_.faults, access.site);
  if (fault.problem != probes::Problem::None) return;
  if (origin != 0) memory_->at(control_.origins, access.site) = origin + 1;
  fault = probes::Fault{access.address, problem, probes::Space::Global, thread, block_};
  memory_->at(control_.status).any_fault = 1;
}

void ProbeModel::use_marks(const LaneStep& access, std::uint32_t thread, const probes::Region& region) const {
  using probes::kBytesPerMark;
  const std::uint64_t first = region.first_mark + access.address / kBytesPerMark - region.base / kBytesPerMark;
  if (control_.mark_use == probes::MarkUse::CheckedWrites && !access.writes() &&
      memory_->at(control_.marks, first) == 0)
    report(access, thread, probes::Problem::Unwritten, region.base);
  if (access.writes() == (control_.mark_use == probes::MarkUse::Reads)) return;
  for (std::uint32_t word = 0; word < access.bytes / kBytesPerMark; ++word)
    memory_->at(control_.marks, first + word) = probes::kWholeMark;
}

bool ProbeModel::admits(const LaneStep& access, std::uint32_t thread) {
  const auto fits = [&](std::uint64_t base, std::uint64_t bytes) {
    return access.address >= base && access.address + access.bytes <= base + bytes;
  };
  const probes::ParameterRegion target =
      access.parameter >= 0 ? control_.parameters[access.parameter] : probes::ParameterRegion{};
  const bool is_quick = !tally_rows_.empty();
  if (is_quick && !fits(target.base, target.quick_bytes)) {
    memory_->at(control_.status).gave_up = 1;
    return false;
  }
  const std::uint32_t index = is_quick ? target.region : region_at(access.address);
  const probes::Region& region = memory_->at(control_.regions, index);
  const bool is_confined = target.confining_bytes != 0;
  if (!fits(region.base, region.bytes) || (is_confined && !fits(target.base, target.confining_bytes))) {
    report(access, thread, probes::Problem::OutOfBounds, is_confined ? target.base : 0);
    return false;
  }
  probes::RegionUse& use = memory_->at(control_.region_uses, index);
  (access.writes() ? use.written : use.read) = 1;
  if (control_.marks != nullptr) use_marks(access, thread, region);
  if (control_.pass == probes::Pass::Cells) use_cells(access, thread, index);
  if (!is_counting()) return true;

  std::uint64_t& end = shard_word(control_.ends_word + access.site);
  if (access.writes()) end = std::max(end, access.address + access.bytes);
  const std::uint64_t slot = is_quick ? target.slot : region.slot;
  if (slot == probes::kNoSlot) return true;
  const std::uint64_t row = slot * 2 + (access.writes() ? 1 : 0);
  const std::uint64_t bin = (access.address - region.base) / (is_quick ? target.bin_bytes : region.bin_bytes);
  memory_->at(control_.footprints, row * control_.footprint_entries + (block_ >> control_.footprint_shift)) |=
      std::uint64_t{1} << bin;
  return true;
}

void ProbeModel::count(const Request& request) const {
  constexpr std::uint64_t kSectorBytes = 32;
  constexpr std::uint64_t kCounterWords = sizeof(probes::Counter) / sizeof(std::uint64_t);
  const LaneStep& first = request.steps.front();
  std::set<std::uint64_t> addresses;
  std::set<std::uint64_t> sectors;
  for (const LaneStep& step : request.steps) {
    if (!step.is_access()) continue;
    addresses.insert(step.address);
    if (!sectors.insert(step.address / kSectorBytes).second || step.detail || !tally_rows_.empty()) continue;
    const std::uint32_t slot = memory_->at(control_.regions, region_at(step.address)).slot;
    if (slot != probes::kNoSlot) ++shard_word(control_.traffic_word + slot * 2 + (step.writes() ? 1 : 0));
  }
  const bool diverges = request.detail != 0 && request.detail != request.lanes;
  const std::uint64_t ideal = (addresses.size() * first.bytes + kSectorBytes - 1) / kSectorBytes;
  const std::uint64_t cost = first.is_access() ? sectors.size() : diverges ? 1 : 0;

  const std::uint64_t row = !tally_rows_.empty()
                                ? tally_rows_[first.site]
                                : probes::kTallyRows + probes::kFirstGeneralPlane * control_.site_count + first.site;
  auto& counter = reinterpret_cast<probes::Counter&>(shard_word(row * kCounterWords));
  ++counter.requests;
  counter.idle_lanes += kWarpSize - request.steps.size();
  counter.more_ideal +=
      ideal - probes::usual_ideal(first.is_access() ? probes::Space::Global : probes::Space::None, first.bytes);
  counter.excess += cost - ideal;
  if (first.kind == probes::Kind::Barrier)
    memory_->at(control_.barrier_signatures, block_ & control_.block_mask) += request.steps.size() * (row + 1);
  if (first.kind == probes::Kind::Exit)
    memory_->at(control_.finished_threads, block_ & control_.block_mask) += request.steps.size();
}

void ProbeModel::trace(std::uint32_t warp, const Request& request) {
  const std::uint64_t place = traced_place();
  const LaneStep& first = request.steps.front();
  const bool bears_on_order =
      control_.known_uses == nullptr ||
      (first.is_access() ? memory_->at(control_.known_uses, region_at(first.address)).written != 0
                         : first.kind != probes::Kind::Branch);
  if (place == control_.traced_count || !bears_on_order) return;
  clock_ += 10;
  std::uint32_t rest = request.lanes;
  for (const LaneStep& step : request.steps) {
    const int lane = std::countr_zero(rest);
    rest &= rest - 1;
    const std::uint64_t thread = place * block_threads_ + std::uint64_t{warp} * kWarpSize + lane;
    std::uint32_t& length = memory_->at(control_.trace_lengths, thread);
    const std::uint32_t number = length;
    if (number <= control_.trace_cap)
      length = (number + 1) | (step.kind == probes::Kind::Exit ? probes::kLaneExited : 0);
    if (number >= control_.trace_room) continue;
    const std::uint64_t offset =
        (std::uint64_t{number} * control_.traced_count * block_threads_ + thread) * control_.entry_bytes;
    std::byte* entry =
        memory_->on_device(reinterpret_cast<std::uint64_t>(control_.trace), offset + control_.entry_bytes) + offset;
    const probes::TraceEntry leading{step.address,   clock_,
                                     step.site,      request.lanes,
                                     request.detail, step.is_access() ? probes::Space::Global : probes::Space::None};
    std::memcpy(entry, &leading, &step == &first ? sizeof leading : sizeof leading.address);
    std::memcpy(entry + sizeof leading, &step.value, step.bytes);
  }
}

void ProbeModel::end_warp(std::uint32_t warp, std::span<const std::vector<LaneStep>> lanes) {
  std::vector<std::size_t> done(lanes.size());
  const auto next_site = [&](std::size_t lane) {
    return done[lane] < lanes[lane].size() ? lanes[lane][done[lane]].site : UINT32_MAX;
  };
  while (true) {
    std::uint32_t site = UINT32_MAX;
    for (std::size_t lane = 0; lane < lanes.size(); ++lane) site = std::min(site, next_site(lane));
    if (site == UINT32_MAX) return;
    Request request;
    request.steps.reserve(lanes.size());
    for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
      if (next_site(lane) != site) continue;
      request.lanes |= 1U << lane;
      if (request.steps.emplace_back(lanes[lane][done[lane]++]).detail) request.detail |= 1U << lane;
    }
    is_counting() ? count(request) : trace(warp, request);
  }
}

}  // namespace wg::test::fake
