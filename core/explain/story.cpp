#include "core/explain/story.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <optional>
#include <set>

#include "core/analysis/arrays/elements.h"
#include "core/analysis/costs/request_cost.h"
#include "core/analysis/matrix/traced_tiles.h"
#include "core/analysis/opcodes/opcode.h"
#include "core/analysis/races/moments.h"
#include "core/explain/async_story.h"
#include "core/explain/layout_advice.h"
#include "core/explain/wording.h"
#include "core/trace/cluster_address.h"

namespace wg {
namespace {

/// An access together with what the sentences need to know about its array.
struct Access {
  const Kernel& kernel;
  const WarpTrace& warp;
  const Site& site;
  Request request;
  Tally cost;
  const Array* array = nullptr;
  std::uint64_t row_elements = 0;
  std::vector<std::uint64_t> addresses;  ///< Of the active lanes, lowest lane first.

  [[nodiscard]] std::size_t distinct() const { return std::set(addresses.begin(), addresses.end()).size(); }

  /// The distance from each active lane to the next, if it is always the same.
  [[nodiscard]] std::optional<std::uint64_t> stride() const {
    if (addresses.size() < 2) return std::nullopt;
    const std::uint64_t step = addresses[1] - addresses[0];
    for (std::size_t i = 2; i < addresses.size(); ++i) {
      if (addresses[i] - addresses[i - 1] != step) return std::nullopt;
    }
    return std::min(step, 0 - step);
  }

  /// Where a warp spans several rows of its block: the same distance within each row, and how many rows there are.
  [[nodiscard]] std::optional<std::pair<std::uint64_t, std::size_t>> stride_in_rows() const {
    if (addresses.size() < 4 || stride()) return std::nullopt;
    const std::uint64_t step = addresses[1] - addresses[0];
    std::size_t width = 2;
    while (addresses[width] - addresses[width - 1] == step) ++width;
    if (addresses.size() % width != 0 || step == 0) return std::nullopt;
    for (std::size_t i = width; i < addresses.size(); ++i) {
      if (addresses[i] - addresses[i - width] != addresses[width] - addresses[0]) return std::nullopt;
    }
    return std::pair(std::min(step, 0 - step), addresses.size() / width);
  }

  [[nodiscard]] bool walks_a_column() const {
    return row_elements != 0 && stride() == row_elements * array->element_bytes;
  }
};

std::string why_sectors(const Access& access) {
  const std::optional<std::uint64_t> stride = access.stride();
  const bool ideal = access.cost.cost <= access.cost.ideal;
  if (access.addresses.size() == 1) return "One lane is active, and memory moves no less than a 32-byte sector.";
  if (access.request.space == Space::Local) {
    return access.distinct() == 1
               ? "Local memory interleaves the lanes word by word, so the same index in every lane is coalesced."
               : "Local memory interleaves the lanes word by word, so different indices land in different sectors.";
  }
  if (!ideal && moves_wmma_tile(access.site))
    return "The machine takes only part of each row of the tile at once, and its next request comes back for more.";
  if (access.distinct() == 1) return "Every lane names the same address, so one sector serves them all.";
  if (stride == access.request.bytes) {
    if (ideal) return "Neighbouring lanes touch neighbouring elements, so the request is coalesced.";
    return fmt::format("The lanes touch neighbouring elements, but start {} into a sector and spill into one more.",
                       counted(std::ranges::min(access.addresses) % kSectorBytes, "byte"));
  }
  if (access.walks_a_column() && stride >= kSectorBytes) {
    return fmt::format("The lanes walk down a column of {}. A row is {}, so each lane needs a sector of its own.",
                       array_label(*access.array), counted(*stride, "byte"));
  }
  if (stride) {
    return fmt::format("The addresses are {} apart, but each lane uses {}, and memory moves whole 32-byte sectors.",
                       counted(*stride, "byte"), access.request.bytes);
  }
  if (const auto rows = access.stride_in_rows();
      rows && !ideal && access.row_elements != 0 && rows->first == access.row_elements * access.array->element_bytes) {
    return fmt::format(
        "The lanes walk down a column of {}. A row is {}, so only the warp's {} rows of threads share a sector.",
        array_label(*access.array), counted(rows->first, "byte"), rows->second);
  }
  return fmt::format("The lanes name {}, which {} {}.", counted(access.distinct(), "address"),
                     ideal ? "fit in" : "are spread over", counted(access.cost.cost, "sector"));
}

void tell_sectors(const Access& access, Story& story) {
  story.sentences.push_back(why_sectors(access));
  if (access.request.space == Space::Local) {
    story.sentences.emplace_back("It is private to each thread, but lives in device memory like a global array.");
  }
  if (access.site.kind == SiteKind::Atomic && access.distinct() < access.addresses.size()) {
    story.sentences.emplace_back(
        access.site.merges_lanes
            ? "The assembler has one lane add the whole warp's sum, so the lanes need not take turns."
            : "Lanes that update the same address take turns, which sectors do not show.");
  }
}

/// For a request whose lanes give the rows of matrices.
std::string why_rows_conflict(const Access& access) {
  const std::span<const std::uint64_t> rows = std::span(access.request.addresses).first(kPhaseLanes);
  const auto is_uneven = [&](std::uint64_t one, std::uint64_t next) { return next - one != rows[1] - rows[0]; };
  const std::uint64_t most = (access.cost.cost + access.cost.ideal - 1) / access.cost.ideal;
  const std::string how_many = most == kPhaseLanes ? "all 8" : fmt::format("{} at a time", most);
  if (rows[1] < rows[0] || std::ranges::adjacent_find(rows, is_uneven) != rows.end())
    return fmt::format("Each phase moves 8 rows of 16 bytes, and {} lie in the same banks.", how_many);
  return fmt::format("Each phase moves 8 rows of 16 bytes. They are {} apart, so {} lie in the same banks.",
                     counted(rows[1] - rows[0], "byte"), how_many);
}

std::string why_conflict(const Access& access) {
  if (access.request.by_rows) return why_rows_conflict(access);
  if (access.request.copy) {
    Request plain = access.request;
    plain.copy.reset();
    if (const Tally alone = cost_of(plain); alone.cost <= alone.ideal)
      return "The lanes write to different banks, but their bytes come from global memory in several turns.";
  }
  if (const std::optional<std::uint64_t> stride = wmma_stride_bytes(access.site, access.request.addresses)) {
    return fmt::format("The lanes are spread over the tile, whose stride of {} brings them to the same banks.",
                       counted(*stride, "byte"));
  }
  std::set<std::uint64_t> banks;
  for (const std::uint64_t address : access.addresses) banks.insert(address / kBankBytes % kBanks);
  const std::optional<std::uint64_t> stride = access.stride();
  if (access.site.kind == SiteKind::Atomic && !access.site.merges_lanes &&
      access.distinct() < access.addresses.size()) {
    return "Lanes that update the same word, or the same bank, take turns.";
  }
  const std::string where =
      banks.size() == 1
          ? fmt::format("every lane's {} in bank {}",
                        access.request.bytes > kBankBytes ? "element starts" : "word lies", *banks.begin())
          : fmt::format("{} crowd into {}", counted(access.addresses.size(), "lane"), counted(banks.size(), "bank"));
  constexpr std::string_view kRule = "A bank serves one word at a time.";
  if (access.walks_a_column()) {
    return fmt::format("A row of {} is {}, so {}. {}", array_label(*access.array), counted(*stride, "byte"), where,
                       kRule);
  }
  if (stride) return fmt::format("The addresses are {} apart, so {}. {}", counted(*stride, "byte"), where, kRule);
  if (const auto rows = access.stride_in_rows(); rows && access.request.bytes <= kBankBytes) {
    return fmt::format("The warp spans {} rows of threads, whose words meet in the same banks. {}",
                       rows->second == 2 ? "two" : std::to_string(rows->second), kRule);
  }
  return fmt::format("The lanes want up to {} different words from one bank. {}",
                     (access.cost.cost + access.cost.ideal - 1) / access.cost.ideal, kRule);
}

std::string why_no_conflict(const Access& access) {
  if (access.request.by_rows)
    return "Each phase moves 8 rows of 16 bytes. No two of them share a bank, so one wavefront serves them all.";
  const std::uint64_t groups = access.cost.ideal / (access.request.compares_and_swaps ? 2 : 1);
  if (groups > 1) {
    const bool could_merge = access.site.kind == SiteKind::Load && 2 * access.distinct() <= access.addresses.size();
    return fmt::format(
        "A wavefront carries 128 bytes, so {}-byte accesses are served in {} of lanes. None conflicts.{}",
        access.request.bytes, counted(groups, "group"),
        could_merge ? " Groups merge in pairs only if each lane has the address of lane ^ 1, or each that of lane ^ 2."
                    : "");
  }
  if (access.addresses.size() == 1) return "One lane is active, so nothing can conflict.";
  if (access.distinct() < access.addresses.size()) {
    return "Lanes that name the same word are served together, and no bank is asked for two words.";
  }
  if (access.walks_a_column()) {
    return fmt::format("A row of {} is {}, so each step down a column moves on to another bank.",
                       array_label(*access.array), counted(*access.stride(), "byte"));
  }
  return "No bank is asked for two different words, so all lanes are served at once.";
}

/// Empty if no other layout helps.
std::vector<std::string> advice_for(const Access& access, std::span<const WarpTrace> warps) {
  if (access.array == nullptr || access.site.kind == SiteKind::Atomic || access.request.space != Space::Shared)
    return {};
  return layout_sentences(requests_to(*access.array, access.kernel, warps), access.site, access.request);
}

void tell_banks(const Access& access, Story& story) {
  if (access.cost.cost <= access.cost.ideal) {
    story.sentences.push_back(why_no_conflict(access));
    return;
  }
  story.sentences.push_back(why_conflict(access));
  for (std::string& advice : advice_for(access, {&access.warp, 1})) story.sentences.push_back(std::move(advice));
}

void tell_absorbed(const Kernel& kernel, const Site& site, Story& story) {
  story.headline = "No request";
  if (site.fused_into < 0 && !site.fused_across_turns) {
    story.verdict = "removed by the assembler";
    story.sentences.emplace_back("The PTX has this access, but the machine code has no instruction for it.");
    return;
  }
  const Site& carrier = site.fused_into < 0 ? site : kernel.sites[site.fused_into];
  story.verdict = "fused into a wider access";
  story.sentences.push_back(fmt::format(
      "The assembler fused this access into the {}-byte {} on line {}, which bears the whole cost.",
      carrier.machine_bytes, carrier.machine_opcode.empty() ? "access" : carrier.machine_opcode, carrier.line));
}

void tell_cost(const Access& access, Story& story) {
  const Space space = access.request.space;
  const bool wasteful = access.cost.cost > access.cost.ideal;
  story.headline = counted(access.cost.cost, cost_unit(space));
  story.verdict = wasteful ? fmt::format("{} would do", access.cost.ideal) : "the fewest possible";
  story.tone = wasteful ? Tone::Waste : Tone::Good;
  if (has_banks(space)) {
    tell_banks(access, story);
    if (access.request.compares_and_swaps)
      story.sentences.emplace_back("A compare-and-swap takes each wavefront twice.");
  } else if (space == Space::Constant) {
    story.sentences.emplace_back(wasteful ? "Constant memory serves one address at a time, so the lanes take turns."
                                          : "Every lane names the same address, so one read is broadcast to all.");
  } else {
    tell_sectors(access, story);
  }
  if (access.site.machine_bytes > access.site.bytes) {
    story.sentences.push_back(fmt::format("The assembler fused neighbouring {}-byte accesses into this {}-byte {}.",
                                          access.site.bytes, access.site.machine_bytes,
                                          access.site.machine_opcode.empty() ? "one" : access.site.machine_opcode));
  }
}

Access access_of(const Kernel& kernel, std::span<const Array> arrays, const WarpTrace& warp, const TraceEvent& event) {
  const Site& site = kernel.sites[event.site()];
  Access access{kernel, warp, site, machine_request(site, warp, event)};
  access.cost = cost_of(access.request);
  for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
    if (has_lane(access.request.mask, lane)) access.addresses.push_back(access.request.addresses[lane]);
  }
  const std::optional<std::size_t> index =
      event.space() == Space::Cluster
          ? array_at(arrays, Space::Shared, ClusterAddress::of(warp.addresses[event.first_address()]).offset)
          : array_of(arrays, warp, event);
  if (index) {
    access.array = &arrays[*index];
    access.row_elements = row_elements_of(arrays[*index]);
  }
  return access;
}

/// "32 of 32 lanes read tile".
std::string action_of(const Access& access, const TraceEvent& event) {
  const Site& site = access.site;
  std::string place =
      access.array != nullptr ? array_label(*access.array) : fmt::format("{} memory", space_name(access.request.space));
  if (event.space() == Space::Cluster) place = "another block's " + (access.array != nullptr ? place : "shared memory");
  std::string_view verb = access_verb(site.kind);
  if (site.by_rows)
    return fmt::format("The warp {} {} of {}", verb, counted(std::popcount(event.mask()), "row"), place);
  if (moves_wmma_tile(site)) return fmt::format("The warp {} part of a tile of {}", verb, place);
  const bool is_one = std::popcount(event.mask()) == 1;
  if (!is_one) verb.remove_suffix(1);
  if (mnemonic_of(site) == Mnemonic::Cp) {
    return fmt::format("{} of 32 lanes {} a copy {} {}", std::popcount(event.mask()), is_one ? "starts" : "start",
                       site.kind == SiteKind::Load ? "from" : "into", place);
  }
  return fmt::format("{} of 32 lanes {}{} {}", std::popcount(event.mask()),
                     site.kind == SiteKind::Atomic ? "atomically " : "", verb, place);
}

/// What sets it apart from a plain access.
void tell_instruction(const Access& access, const TraceEvent& event, Story& story) {
  const auto index = static_cast<std::size_t>(&event - access.warp.events.data());
  if (const EventRun run = moves_wmma_tile(access.site) ? run_of(access.site, access.warp, index) : EventRun{};
      run.count > 1) {
    story.sentences.push_back(fmt::format("This is request {} of the {} that the machine makes for the tile.",
                                          index - run.first + 1, run.count));
  }
  if (opcode_of(access.site).is_async())
    story.sentences.emplace_back("The threads go on at once. The data is safe to read only after a wait for it.");
  if (event.space() == Space::Cluster)
    story.sentences.emplace_back("The request crosses to the SM of another block of the cluster, and uses its banks.");
}

Story access_story(const Kernel& kernel, std::span<const Array> arrays, const WarpTrace& warp,
                   const TraceEvent& event) {
  const Access access = access_of(kernel, arrays, warp, event);
  const Site& site = access.site;
  Story story{.action = action_of(access, event)};
  if (event.detail() != 0) {
    story.headline = counted(std::popcount(event.detail()), "bad lane");
    story.verdict = "out of bounds or misaligned";
    story.tone = Tone::Error;
    story.sentences.emplace_back("Bad accesses were kept from touching memory, so that the trace could go on.");
  } else if (access.request.mask == 0) {
    tell_absorbed(kernel, site, story);
  } else {
    tell_cost(access, story);
    tell_instruction(access, event, story);
  }
  return story;
}

Story branch_story(const Site& site, const TraceEvent& event) {
  const LaneMask jumped = event.mask() & event.detail();
  const LaneMask stayed = event.mask() & ~jumped;
  const std::string action = fmt::format("{} at a branch", lanes_text(event.mask()));
  if (!splits(event)) {
    return {action, "One path", "the warp stays together", Tone::Neutral, {"Every active lane goes the same way."}};
  }
  Story story{action,
              "Two paths",
              fmt::format("{} one way, {} the other", std::popcount(stayed), std::popcount(jumped)),
              Tone::Waste,
              {"A warp runs one instruction at a time, so the lanes of each path sit idle while the other runs."}};
  if (site.predicated) {
    story.sentences.emplace_back(
        "The machine code has no jump here: the assembler switches lanes off for each instruction of the path. --debug "
        "keeps the jump.");
  }
  return story;
}

/// For the operations at which a warp's lanes meet.
Story meeting_story(const Site& site, const TraceEvent& event) {
  const std::string name = event_name(site, event);
  const Mnemonic mnemonic = mnemonic_of(site);
  const auto story = [&](const char* headline, const char* verdict, const char* sentence) {
    return Story{
        fmt::format("{} at a {}", lanes_text(event.mask()), name), headline, verdict, Tone::Neutral, {sentence}};
  };
  if (mnemonic == Mnemonic::Vote) {
    return story(
        "Vote", "no memory is touched",
        "Each named lane gives a yes or a no, and all get the same answer: whether any or all said yes, or which.");
  }
  if (mnemonic == Mnemonic::Match) {
    return story(
        "Match", "no memory is touched",
        "The named lanes compare their values, and each learns whether all, or which, hold the same as its own.");
  }
  if (mnemonic == Mnemonic::Elect) {
    return story("Election", "one lane is chosen",
                 "One of the named lanes is told that it leads, so that it alone starts a copy or arrives.");
  }
  if (mnemonic == Mnemonic::Redux) {
    return story("Warp reduction", "no memory is touched",
                 "One instruction combines a value from each named lane, and all of them get the result.");
  }
  return story("Warp sync", "the lanes meet",
               "The named lanes wait for one another. What they wrote before, they can read safely afterwards.");
}

}  // namespace

std::string cause_of(const Kernel& kernel, std::span<const Array> arrays, const BlockTrace& trace, EventId id) {
  const WarpTrace& warp = trace.warps[id.warp];
  const Access access = access_of(kernel, arrays, warp, warp.events[id.index]);
  const bool is_shared = access.request.space == Space::Shared;
  std::string advice;
  for (const std::string& sentence : advice_for(access, trace.warps)) advice += " " + sentence;
  return fmt::format("The costliest traced request takes {}. {}{}", grouped(access.cost.cost),
                     is_shared ? why_conflict(access) : why_sectors(access), advice);
}

Story story_of(const Kernel& kernel, std::span<const Array> arrays, const WarpTrace& warp, const TraceEvent& event) {
  const auto plain = [&](std::string_view place, const char* headline, const char* verdict, const char* sentence) {
    return Story{
        fmt::format("{} at {}", lanes_text(event.mask()), place), headline, verdict, Tone::Neutral, {sentence}};
  };
  switch (kernel.sites[event.site()].kind) {
    case SiteKind::Branch:
      return branch_story(kernel.sites[event.site()], event);
    case SiteKind::Barrier:
      return plain("a barrier", "Barrier", "the warp waits for its block",
                   "No warp goes on until every warp that is still running has arrived. What was written before the "
                   "barrier can be read safely after it.");
    case SiteKind::WarpSync:
      return meeting_story(kernel.sites[event.site()], event);
    case SiteKind::Shuffle:
      return plain("a shuffle", "Shuffle", "no memory is touched",
                   "Each lane takes a value straight from a register of another lane in the same warp.");
    case SiteKind::Arrive:
    case SiteKind::Wait:
    case SiteKind::Upkeep:
    case SiteKind::BulkCopy:
    case SiteKind::Matrix:
    case SiteKind::Texel:
      return async_story(kernel.sites[event.site()], arrays, warp, event);
    case SiteKind::Fence:
      if (opcode_of(kernel.sites[event.site()]).has(Modifier::Proxy)) {
        return plain("a fence", "Fence", "between threads and their copies",
                     "Bulk copies and a warpgroup's products that start after it see what was written before it.");
      }
      return plain("a fence", "Fence", "orders this thread's accesses",
                   "Other threads see the accesses before the fence earlier than those after it.");
    case SiteKind::Exit:
      return plain("the end of the kernel", "Exit", "these threads are done",
                   "The block keeps its place on the SM until its last warp has left.");
    case SiteKind::Trap: {
      Story story = plain("a trap", "Trap", "or a failed assert", "Without Warpglass the whole kernel ends here.");
      story.tone = Tone::Error;
      return story;
    }
    case SiteKind::Load:
    case SiteKind::Store:
    case SiteKind::Atomic:
      break;
  }
  return access_story(kernel, arrays, warp, event);
}

}  // namespace wg
