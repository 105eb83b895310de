#include "cuda_backend/engine/host/checks/copy_checks.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/analysis/arrays/atomics.h"
#include "core/explain/kernel_name.h"
#include "core/explain/wording.h"
#include "cuda_backend/engine/host/calls/transfer.h"

namespace wg::engine {
namespace {

/// As where a kernel is told how much to write, or has atomics hand out the places.
bool leaves_room_on_purpose(const HostArray& array, const ArrayUse& use, const LaunchUse& launch) {
  const auto hands_out = [](const Site& site) { return site.kind == SiteKind::Atomic && returns_old_value(site); };
  if (std::ranges::any_of(launch.plan->kernel->sites, hands_out)) return true;
  if (array.pitch.row_bytes != 0) return false;
  const std::uint64_t element = std::max<std::uint32_t>(array.element_bytes, 1);
  const auto is_a_size = [&](ByteRange run) {
    const std::uint64_t count = (run.bytes() + element - 1) / element;
    return launch.sizes.contains(count);
  };
  const auto written = launch.touches.writes.find(array.base);
  return is_a_size({0, use.write_end}) || (launch.blocks > 1 && use.write_end == launch.blocks * element) ||
         (written != launch.touches.writes.end() && std::ranges::all_of(written->second.list, is_a_size));
}

/// Without the padding of its rows and structs.
std::vector<ByteRange> unwritten_values(const HostArray& array, const ByteRanges& copied,
                                        const UnwrittenMemory& unwritten) {
  std::vector<ByteRange> holes = common_bytes(unwritten.within(array.base, array.bytes), copied.list);
  if (const Pitch& pitch = array.pitch; pitch.row_bytes != 0 && !holes.empty()) {
    const cudaExtent rows{pitch.used_bytes, array.bytes / pitch.row_bytes, 1};
    holes = common_bytes(holes, Rows{array.base, pitch.row_bytes}.ranges(rows).list);
  }
  std::erase_if(holes, [&](ByteRange hole) { return hole.bytes() < array.element_bytes; });
  return holes;
}

}  // namespace

std::optional<std::string> CopyChecks::shortfall_text(const Partial& partial, const HostArray& array,
                                                      const History& history) {
  const std::uint64_t meant = partial.bytes * array.element_bytes;
  if (array.element_bytes < 2 || partial.bytes == array.element_bytes || meant > array.bytes ||
      (meant != array.bytes && !history.sizes.contains(partial.bytes))) {
    return std::nullopt;
  }
  const bool is_sum = partial.size.find_first_of("+-<?") != std::string::npos;
  const std::string count = partial.size.empty() || is_sum ? std::to_string(partial.bytes) : partial.size;
  return fmt::format("{} counts bytes, so {} covers only {} of the {} of {}. Use {} * sizeof({}).", partial.function,
                     grouped(partial.bytes), grouped(partial.bytes / array.element_bytes),
                     counted(partial.bytes, "element"), array.name(), count,
                     array.type.empty() ? "*" + array.name() : array.type);
}

void CopyChecks::note_transfer(const HostCall& call, const HostArray& array, std::string_view size) {
  std::optional<Partial> partial;
  if (call.offset == 0 && call.span == call.bytes && call.bytes < array.bytes && size.find("sizeof") == size.npos)
    partial = {place_of(call), call.function, call.bytes, std::string(size)};
  if (call.source_base != 0) {
    History& source = histories_[call.source_base];
    source.short_output.reset();
    source.is_fetched_otherwise = true;
  }
  History& history = histories_[array.base];
  if (call.kind != HostCallKind::CopyToHost) {
    history.only_input = std::exchange(history.is_written, true) ? std::nullopt : partial;
    return;
  }
  std::optional<std::string> text;
  if (partial && history.write_end > call.bytes) text = shortfall_text(*partial, array, history);
  history.is_fetched_otherwise = history.is_fetched_otherwise || !text;
  history.short_output.reset();
  if (partial && text && !history.is_fetched_otherwise) history.short_output.emplace(*partial, *text);
}

void CopyChecks::note_use(const HostArray& array, const ArrayUse& use, const LaunchUse& launch, CallPlace place) {
  has_launch_ = true;
  History& history = histories_[array.base];
  history.sizes = launch.sizes;
  const std::optional<Partial> input = std::exchange(history.only_input, std::nullopt);
  const std::uint64_t needed = std::max(use.read_end, use.has_atomics ? use.write_end : 0);
  if (input && needed > input->bytes && array.home == ArrayHome::Device) {
    if (std::optional<std::string> text = shortfall_text(*input, array, history))
      findings_->add(FindingKind::ShortCopy, Severity::Warning, {input->place}, std::move(*text));
  }
  if (use.write_end == 0 && history.write_end != 0) return;
  history.launch = place;
  history.kernel = short_kernel_name(launch.plan->kernel->name);
  if (use.write_end == 0) return;
  history.is_written = true;
  history.write_end = std::max(history.write_end, use.write_end);
  history.has_known_holes =
      history.has_known_holes || launch.leaves_output_out || leaves_room_on_purpose(array, use, launch);
}

void CopyChecks::note_library_use(const HostArray& array, bool writes) {
  if (!writes) return;
  History& history = histories_[array.base];
  history.only_input.reset();
  history.is_written = true;
  // The gaps between the columns of a matrix are meant to be there.
  history.has_known_holes = true;
}

void CopyChecks::check_output(const HostCall& call, const HostArray& array, const ByteRanges& copied,
                              const UnwrittenMemory& unwritten) {
  History& history = histories_[array.base];
  // A program that only copies is timing its copies.
  if (!has_launch_ || history.has_known_holes || findings_->has_error()) return;
  const std::vector<ByteRange> holes = unwritten_values(array, copied, unwritten);
  if (holes.empty()) return;
  history.has_known_holes = true;
  const std::uint64_t element = std::max<std::uint32_t>(array.element_bytes, 1);
  const std::uint64_t missing =
      std::accumulate(holes.begin(), holes.end(), std::uint64_t{0},
                      [&](std::uint64_t sum, ByteRange hole) { return sum + hole.bytes() / element; });
  const std::string amount = counted(call.bytes / element, array.element_bytes != 0 ? "element" : "byte");
  std::string text =
      missing == call.bytes / element
          ? fmt::format("This copies {} of {} to the host, but nothing has written there.", amount, array.name())
          : fmt::format("This copies {} of {} to the host, but nothing has written {} of them, from {} on.", amount,
                        array.name(), grouped(missing), array.element_text(holes.front().begin));
  if (!history.launch) {
    text += " No kernel has been given that array.";
  } else {
    text += fmt::format(" The launch of {}{} {}.", history.kernel, source_->on_line(history.launch->line, call.file),
                        history.write_end == 0 ? "has the array, and stores nothing in it" : "leaves those out");
  }
  if (array.pitch.row_bytes > array.pitch.used_bytes && history.write_end != 0) {
    text += fmt::format(" Its rows are {} bytes apart, not {}: row y starts at (char*)pointer + y * pitch.",
                        array.pitch.row_bytes, array.pitch.used_bytes);
  }
  findings_->add(FindingKind::UnwrittenOutput, Severity::Warning, {place_of(call)}, std::move(text));
}

void CopyChecks::close(std::uint64_t base) {
  auto entry = histories_.extract(base);
  if (!entry) return;
  if (const auto& output = entry.mapped().short_output)
    findings_->add(FindingKind::ShortCopy, Severity::Warning, {output->first.place}, output->second);
}

void CopyChecks::close_all() {
  while (!histories_.empty()) close(histories_.begin()->first);
}

}  // namespace wg::engine
