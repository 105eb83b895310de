#include "core/speed/timeline/call_arrays.h"

#include <algorithm>
#include <map>

namespace wg {
namespace {

class CallArrayFinder {
 public:
  CallArrays find(const RunTimeline& timeline) {
    for (const TimedCall& timed : timeline.calls) found_.ends.push_back(ends_of(timed));
    for (const CallEnds& ends : found_.ends) {
      if (!ends.device || !ends.other) continue;
      const Array*& one = found_.arrays[*ends.device].typed;
      const Array*& other = found_.arrays[*ends.other].typed;
      if (one == nullptr) one = other;
      if (other == nullptr) other = one;
    }
    choose_names();
    return std::move(found_);
  }

 private:
  std::size_t add(CallArray array) {
    found_.arrays.push_back(std::move(array));
    return found_.arrays.size() - 1;
  }

  [[nodiscard]] std::optional<std::size_t> allocation_at(std::uint64_t base) const {
    const auto known = by_base_.find(base);
    return known != by_base_.end() ? std::optional(known->second) : std::nullopt;
  }

  std::size_t variable_named(const std::string& name, std::uint64_t bytes) {
    const auto [entry, is_new] = variables_.try_emplace(name);
    if (is_new) entry->second = add({.name = name, .is_on_device = true});
    found_.arrays[entry->second].bytes = std::max(found_.arrays[entry->second].bytes, bytes);
    return entry->second;
  }

  /// Copies of one name are of one array if they are also of the same device array, or of the same bytes.
  std::size_t pageable_for(const HostCall& call, std::optional<std::size_t> device) {
    const auto [entry, is_new] = pageable_.try_emplace(call.host_label);
    auto& [index, partner] = entry->second;
    const std::uint64_t reach = partner == device && device ? found_.arrays[*device].bytes : 0;
    const std::uint64_t end = call.host_base + call.bytes;
    if (CallArray* known = is_new ? nullptr : &found_.arrays[index]) {
      const std::uint64_t first = std::min(known->base, call.host_base);
      const std::uint64_t bytes = std::max(known->base + known->bytes, end) - first;
      if (bytes < known->bytes + call.bytes || bytes <= reach) {
        known->base = first;
        known->bytes = bytes;
        return index;
      }
    }
    partner = device;
    return index = add({.name = call.host_label, .base = call.host_base, .bytes = call.bytes});
  }

  CallEnds ends_of(const TimedCall& timed) {
    const HostCall& call = *timed.call;
    if (call.kind == HostCallKind::Allocate)
      by_base_[call.base] = add({call.label, true, call.host_memory, call.base, call.bytes});
    if (call.kind == HostCallKind::AllocateOnHost)
      by_base_[call.host_base] = add({call.host_label, false, call.host_memory, call.host_base, call.bytes});
    CallEnds ends{.device = call.name.empty() ? allocation_at(call.base) : variable_named(call.name, call.bytes),
                  .other = allocation_at(call.source_base != 0 ? call.source_base : call.host_base)};
    if (call.host_base != 0 && call.host_memory == HostMemory::Pageable) ends.other = pageable_for(call, ends.device);
    if (timed.launch == nullptr) return ends;
    for (const Array& array : timed.launch->arrays) {
      std::optional<std::size_t> index = array.space == Space::Global ? allocation_at(array.base) : std::nullopt;
      if (const auto variable = variables_.find(array.name); !index && variable != variables_.end())
        index = variable->second;
      if (index && found_.arrays[*index].typed == nullptr) found_.arrays[*index].typed = &array;
      ends.of_launch.push_back(index);
    }
    return ends;
  }

  void choose_names() {
    std::map<std::pair<bool, std::string>, int> uses;
    for (const CallArray& array : found_.arrays) ++uses[{array.is_on_device, array.name}];
    for (CallArray& array : found_.arrays) {
      const bool is_own = !array.name.empty() && uses[{array.is_on_device, array.name}] == 1;
      if (!is_own && array.typed != nullptr && array.is_on_device) array.name = array.typed->name;
      if (array.name.empty()) array.name = "an array";
    }
  }

  CallArrays found_;
  std::map<std::uint64_t, std::size_t> by_base_;
  std::map<std::string, std::size_t> variables_;
  /// By name: the latest such array, and the device array that it was first copied with.
  std::map<std::string, std::pair<std::size_t, std::optional<std::size_t>>> pageable_;
};

}  // namespace

CallArrays call_arrays_of(const RunTimeline& timeline) { return CallArrayFinder().find(timeline); }

}  // namespace wg
