// Names the allocations that a kernel reaches through pointers in memory.
#include <algorithm>
#include <cstring>
#include <utility>

#include "core/analysis/arrays/element_names.h"
#include "core/analysis/arrays/elements.h"
#include "cuda_backend/engine/memory/launch_arrays.h"

namespace wg::engine {
namespace {

/// Only the start of a longer table is read.
constexpr std::uint64_t kMostTableBytes = 1 << 16;

}  // namespace

void LaunchArrays::follow_pointers(const ReadArray& read) {
  // An array that has just got its name may hold pointers too.
  for (std::uint64_t before = revision_ - 1; std::exchange(before, revision_) != revision_;) {
    for (std::size_t index = 0; index < arrays_.size(); ++index) {
      if (std::ranges::none_of(sources_, &Source::is_nameless)) return;
      follow_pointers_in(index, read);
    }
  }
}

void LaunchArrays::follow_pointers_in(std::size_t index, const ReadArray& read) {
  const Array holder = arrays_[index];
  const Source source = sources_[index];
  if (holder.element_bytes == 0 || (holder.space != Space::Global && holder.space != Space::Constant)) return;
  const std::uint64_t first = holder.origin - holder.base;
  const bool is_one = holder.bytes - first < 2 * std::uint64_t{holder.element_bytes} && holder.rank == 0;
  std::vector<std::byte> bytes;
  for (std::size_t which = 0; which < plan_->pointers.size(); ++which) {
    const PointerPlan& pointer = plan_->pointers[which];
    if (source.pointer >= 0 ? pointer.within != source.pointer : pointer.variable != holder.name) continue;
    if (bytes.empty()) {
      bytes.resize(std::min(holder.bytes - first, kMostTableBytes));
      if (!read(holder, first, bytes)) return;
    }
    for (std::uint64_t element = 0; element + pointer.offset + sizeof(void*) <= bytes.size();
         element += holder.element_bytes) {
      std::uint64_t address = 0;
      std::memcpy(&address, &bytes[element + pointer.offset], sizeof address);
      const std::optional<std::size_t> target = array_at(arrays_, Space::Global, address);
      if (!target || !sources_[*target].is_nameless) continue;
      const std::string& member = pointer.target->name;
      Array named = *pointer.target;
      if (is_one && source.pointer < 0) {
        named.name = holder.name + member;
      } else if (is_one && member.starts_with('.')) {
        named.name = holder.name + "->" + member.substr(1);
      } else {
        named.name = element_text(as_declared(holder), holder.origin + element) + member;
      }
      named.origin = address;
      sources_[*target].is_nameless = false;
      sources_[*target].pointer = static_cast<std::int32_t>(which);
      place(*target, std::move(named));
    }
  }
}

}  // namespace wg::engine
