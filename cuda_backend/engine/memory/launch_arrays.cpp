#include "cuda_backend/engine/memory/launch_arrays.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "core/analysis/arrays/elements.h"
#include "cuda_backend/engine/memory/carved_arrays.h"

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

/// A pointer to rows does not say how many there are.
void fit_extents(Array& array) {
  if (array.extents.empty() || array.extents[0] != 0) return;
  std::uint64_t bytes = array.element_bytes;
  for (std::size_t axis = 1; axis < array.extents.size(); ++axis) bytes *= array.extents[axis];
  array.extents[0] = bytes != 0 ? array.bytes / bytes : 0;
  if (array.extents[0] == 0) array.extents.clear();
}

/// For a `void*`, such as that of a cudaPitchedPtr: what all of the kernel's accesses of unknown arrays agree on.
void take_accessed_type(Array& array, const KernelPlan& plan) {
  std::uint32_t bytes = 0;
  bool has_floats = false;
  for (std::uint32_t index = 0; index < plan.origins.size(); ++index) {
    const Site& site = plan.kernel->sites[index];
    const std::int32_t parameter = plan.origins[index].parameter;
    if (!is_access(site.kind) || !may_be_global(plan, index) || !plan.origins[index].symbol.empty() ||
        (parameter >= 0 && plan.parameters[parameter].pointee->element_bytes != 0))
      continue;
    if (bytes != 0 && site.bytes != bytes) return;
    bytes = site.bytes;
    has_floats = has_floats || (site.value_type == ValueType::Float && site.component_bytes == bytes);
  }
  array.element_bytes = bytes;
  if (has_floats && bytes >= sizeof(float)) array.type = bytes == sizeof(float) ? "float" : "double";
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
      if (const std::uint64_t value = read_word(arguments[i], offset, kWord); value != 0)
        words.push_back({i, value, offset});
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
    const bool has_others = std::ranges::count(pointers, pointer.parameter, &ArgumentWord::parameter) > 1;
    list_argument(pointer, has_others ? ++seen_in_parameter[pointer.parameter] : 0, *memory.find(pointer.value));
  }
}

void LaunchArrays::list_argument(const ArgumentWord& word, int ordinal, const Allocation& allocation) {
  const ParameterPlan& parameter = plan_->parameters[word.parameter];
  Array array = *parameter.pointee;
  Source source;
  const auto declared = std::ranges::find_if(plan_->pointers, [&](const PointerPlan& pointer) {
    return std::cmp_equal(pointer.parameter, word.parameter) && pointer.offset == word.offset;
  });
  if (declared != plan_->pointers.end()) {
    array = *declared->target;
    array.name.insert(0, parameter.pointee->name);
    source.pointer = static_cast<std::int32_t>(declared - plan_->pointers.begin());
  } else if (ordinal != 0) {
    array.name += fmt::format(" (pointer {})", ordinal);
  }
  if (const std::optional<std::uint32_t> known = index_of(allocation.base)) {
    if (parameter.is_scalar) arrays_[*known].name += " / " + array.name;
    return;
  }
  array.origin = word.value;
  list_allocation(std::move(array), allocation, source);
}

void LaunchArrays::list(Array array, Source source) {
  fit_extents(array);
  arrays_.push_back(std::move(array));
  sources_.push_back(source);
  ++revision_;
}

void LaunchArrays::list_allocation(Array array, const Allocation& allocation, Source source) {
  source.number = allocation.number;
  source.pitch = allocation.pitch;
  global_by_base_[allocation.base] = static_cast<std::uint32_t>(arrays_.size());
  list({.base = allocation.base, .bytes = allocation.bytes, .is_host_visible = allocation.is_shared}, source);
  place(arrays_.size() - 1, std::move(array));
}

void LaunchArrays::place(std::size_t index, Array array) {
  Array& listed = arrays_[index];
  array.space = Space::Global;
  array.base = listed.base;
  array.bytes = listed.bytes;
  array.is_host_visible = listed.is_host_visible;
  if (array.type == "void" && sources_[index].pitch.row_bytes != 0) take_accessed_type(array, *plan_);
  fit_extents(array);
  take_pitch(array, sources_[index].pitch);
  listed = std::move(array);
  ++revision_;
}

void LaunchArrays::replace(std::vector<Array> arrays) {
  if (arrays == arrays_) return;
  arrays_ = std::move(arrays);
  ++revision_;
}

std::string_view LaunchArrays::variable_of(std::size_t index) const {
  return sources_[index].is_dynamic ? std::string_view() : arrays_[index].name;
}

void LaunchArrays::carve(Dim3 grid, Dim3 block) {
  for (std::size_t index = 0; index < arrays_.size(); ++index) {
    if (arrays_[index].space != Space::Shared || arrays_[index].part_of >= 0 || has_parts(arrays_, index)) continue;
    for (Array& part : carved_arrays(arrays_[index], variable_of(index), *plan_, {arguments_, grid, block})) {
      part.part_of = static_cast<std::int32_t>(index);
      list(std::move(part), {});
    }
  }
}

std::vector<WrittenShape> LaunchArrays::written_shapes(Dim3 grid, Dim3 block) const {
  const FormulaInputs inputs{arguments_, grid, block};
  const auto bytes_in = [&](std::span<const Term> formula) {
    return static_cast<std::uint64_t>(std::max<std::int64_t>(0, formula_value(formula, inputs).value_or(0)));
  };
  std::vector<WrittenShape> shapes;
  for (const IndexPlan& index : plan_->indices) {
    std::optional<std::size_t> found;
    if (!index.is_variable) found = array_at(arrays_, Space::Global, bytes_in(index.start));
    for (std::size_t whole = 0; index.is_variable && !found && whole < arrays_.size(); ++whole) {
      const Array& array = arrays_[whole];
      if (variable_of(whole) == index.variable)
        found = array_at(arrays_, array.space, array.base + bytes_in(index.start));
    }
    const std::uint64_t element = found ? arrays_[*found].element_bytes : 0;
    const std::uint64_t row = bytes_in(index.row_bytes);
    const std::uint64_t slice = bytes_in(index.slice_bytes);
    if (element != 0 && row != 0 && row % element == 0)
      shapes.push_back({*found, row / element, slice % row == 0 ? slice / row : 0});
  }
  return shapes;
}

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
  if (array.space == Space::Local &&
      (plan_->has_exact_local_arrays || (plan_->local_arrays.size() > 1 && parts_bytes == array.bytes))) {
    for (Array part : plan_->local_arrays) {
      part.origin = part.base += address;
      if (part.base + part.bytes <= address + array.bytes && !array_at(arrays_, Space::Local, part.base))
        list(std::move(part), {});
    }
    return;
  }
  array.base = array.origin = address;
  const bool is_dynamic = array.space == Space::Shared && array.bytes == 0;
  if (is_dynamic) array.bytes = dynamic_shared_bytes;
  // Every `extern __shared__` name is the same memory.
  const auto is_same = [&](const Array& other) { return other.space == array.space && other.base == array.base; };
  if (array.bytes > 0 && std::ranges::none_of(arrays_, is_same)) list(std::move(array), {.is_dynamic = is_dynamic});
}

}  // namespace wg::engine
