#include "cuda_backend/engine/memory/launch_arrays.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>

namespace wg::engine {
namespace {

constexpr std::size_t kMaxArrays = 256;

std::uint64_t read_word(const void* argument, std::size_t offset, std::size_t bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, static_cast<const std::byte*>(argument) + offset, std::min(bytes, sizeof word));
  return word;
}

std::string pointer_text(const Array& pointee, std::uint64_t address, const MemoryMap& memory) {
  const Allocation* allocation = memory.find(address);
  if (allocation == nullptr) return address == 0 ? "null" : "no device memory";
  const std::uint64_t bytes = allocation->base + allocation->bytes - address;
  if (pointee.element_bytes == 0) return fmt::format("{} bytes", bytes);
  return fmt::format("{}[{}]", pointee.type, bytes / pointee.element_bytes);
}

std::string scalar_text(const ParameterPlan& parameter, std::uint64_t word, const MemoryMap& memory) {
  const std::uint32_t unused_bits = 64 - 8 * parameter.bytes;
  switch (parameter.value_type) {
    case ValueType::Float:
      if (parameter.bytes == 4) return fmt::format("{}", std::bit_cast<float>(static_cast<std::uint32_t>(word)));
      return fmt::format("{}", std::bit_cast<double>(word));
    case ValueType::Signed:
      return std::to_string(static_cast<std::int64_t>(word << unused_bits) >> unused_bits);
    case ValueType::Unsigned:
      return std::to_string(word);
    default:
      return pointer_text(*parameter.pointee, word, memory);
  }
}

void take_pitch(Array& array, const Pitch& pitch) {
  const std::uint64_t element = array.element_bytes;
  if (pitch.row_bytes == 0 || element == 0 || pitch.used_bytes < element || !array.extents.empty()) return;
  const std::uint64_t rows = array.bytes / pitch.row_bytes;
  array.extents = {rows, pitch.used_bytes / element};
  if (pitch.rows_per_slice != 0 && pitch.rows_per_slice < rows)
    array.extents = {rows / pitch.rows_per_slice, pitch.rows_per_slice, pitch.used_bytes / element};
  array.row_bytes = pitch.row_bytes;
}

}  // namespace

std::vector<ArgumentWord> possible_pointers(const KernelPlan& plan, void* const* arguments) {
  constexpr std::size_t kWord = sizeof(std::uint64_t);
  std::vector<ArgumentWord> words;
  for (std::size_t i = 0; i < plan.parameters.size(); ++i) {
    for (std::size_t offset = 0; offset + kWord <= plan.parameters[i].bytes; offset += kWord) {
      if (const std::uint64_t value = read_word(arguments[i], offset, kWord); value != 0) words.push_back({i, value});
    }
  }
  return words;
}

std::vector<std::string> argument_texts(const KernelPlan& plan, void* const* arguments, const MemoryMap& memory) {
  std::vector<std::string> texts;
  for (std::size_t i = 0; i < plan.parameters.size(); ++i) {
    const ParameterPlan& parameter = plan.parameters[i];
    texts.push_back(parameter.is_scalar ? scalar_text(parameter, read_word(arguments[i], 0, parameter.bytes), memory)
                                        : fmt::format("{{{} bytes}}", parameter.bytes));
  }
  return texts;
}

LaunchArrays::LaunchArrays(const KernelPlan& plan, void* const* arguments, const MemoryMap& memory) : plan_(&plan) {
  for (std::size_t i = 0; i < plan.parameters.size(); ++i)
    arguments_.emplace_back(static_cast<const char*>(arguments[i]), plan.parameters[i].bytes);
  std::vector<ArgumentWord> pointers = possible_pointers(plan, arguments);
  std::erase_if(pointers, [&](const ArgumentWord& word) { return memory.find(word.value) == nullptr; });
  std::map<std::size_t, int> seen_in_parameter;
  for (const ArgumentWord& pointer : pointers) {
    const Allocation& allocation = *memory.find(pointer.value);
    Array array = *plan.parameters[pointer.parameter].pointee;
    // The names of a struct's members are not known.
    if (std::ranges::count(pointers, pointer.parameter, &ArgumentWord::parameter) > 1) {
      array.name += fmt::format(" (pointer {})", ++seen_in_parameter[pointer.parameter]);
    }
    if (const std::optional<std::uint32_t> known = index_of(allocation.base)) {
      if (plan.parameters[pointer.parameter].is_scalar) arrays_[*known].name += " / " + array.name;
      continue;
    }
    array.origin = pointer.value;
    list_allocation(std::move(array), allocation, {});
  }
}

void LaunchArrays::list(Array array, Source source) {
  arrays_.push_back(std::move(array));
  sources_.push_back(source);
  ++revision_;
}

void LaunchArrays::list_allocation(Array array, const Allocation& allocation, Source source) {
  array.space = Space::Global;
  array.base = allocation.base;
  array.bytes = allocation.bytes;
  array.is_host_visible = allocation.is_shared;
  take_pitch(array, allocation.pitch);
  source.number = allocation.number;
  global_by_base_[array.base] = static_cast<std::uint32_t>(arrays_.size());
  list(std::move(array), source);
}

void LaunchArrays::replace(std::vector<Array> arrays) {
  if (arrays == arrays_) return;
  arrays_ = std::move(arrays);
  ++revision_;
}

void LaunchArrays::follow_pointers(const ReadArray& /*read*/) {}
void LaunchArrays::carve(Dim3 /*grid*/, Dim3 /*block*/) {}
std::vector<WrittenShape> LaunchArrays::written_shapes(Dim3 /*grid*/, Dim3 /*block*/) const { return {}; }

std::optional<std::uint32_t> LaunchArrays::index_of(std::uint64_t base) const {
  const auto found = global_by_base_.find(base);
  return found == global_by_base_.end() ? std::nullopt : std::optional(found->second);
}

void LaunchArrays::add(const Allocation& allocation) {
  if (global_by_base_.size() >= kMaxArrays || global_by_base_.contains(allocation.base)) return;
  Array array;
  if (allocation.variable != nullptr) {
    array = *allocation.variable;
  } else {
    array.name = allocation.number != 0 ? fmt::format("allocation {}", allocation.number) : "other memory";
  }
  array.origin = allocation.base;
  list_allocation(std::move(array), allocation, {.is_nameless = allocation.variable == nullptr});
}

void LaunchArrays::add_variable(Array array, std::uint64_t address, std::uint64_t dynamic_shared_bytes) {
  std::uint64_t parts_bytes = 0;
  for (const Array& part : plan_->local_arrays) parts_bytes += part.bytes;
  if (array.space == Space::Local && plan_->local_arrays.size() > 1 && parts_bytes == array.bytes) {
    for (const Array& part : plan_->local_arrays) add_variable(part, address + part.base, 0);
    return;
  }
  array.base = array.origin = address;
  if (array.space == Space::Shared && array.bytes == 0) array.bytes = dynamic_shared_bytes;
  // Every `extern __shared__` name is the same memory.
  const auto is_same = [&](const Array& other) { return other.space == array.space && other.base == array.base; };
  if (array.bytes > 0 && std::ranges::none_of(arrays_, is_same)) list(std::move(array), {});
}

}  // namespace wg::engine
