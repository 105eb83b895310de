#include "core/explain/working/recorded.h"

#include <fmt/format.h>

#include "core/analysis/arrays/atomics.h"
#include "core/analysis/arrays/element_names.h"
#include "core/analysis/opcodes/opcode.h"
#include "core/analysis/pointee.h"
#include "core/explain/async_story.h"
#include "core/explain/wording.h"
#include "core/explain/working/term.h"

namespace wg {
namespace {

std::optional<NumberType> type_of_component(Component component) {
  if (component.type == ValueType::Bits || (component.type == ValueType::Float && !component.is_float()))
    return std::nullopt;
  using Kind = NumberType::Kind;
  return NumberType{component.is_float()                  ? Kind::Float
                    : component.type == ValueType::Signed ? Kind::Signed
                                                          : Kind::Unsigned,
                    component.bytes};
}

ValueText text_of_number(Number number) {
  Term term = term_of(number);
  return {std::move(term.text), term.is_rounded};
}

const Array* accessed_array(const LaunchSteps& steps, const Deed& deed) {
  return deed.array ? &steps.arrays()[*deed.array] : nullptr;
}

ValueText moved_text(const LaunchSteps& steps, const Deed& deed, std::span<const std::uint32_t> words) {
  const Array* array = accessed_array(steps, deed);
  if (const std::optional<NumberType> type = number_type_of(*deed.site, array))
    return text_of_number({*type, bits_at(words, 0, type->bytes)});
  std::string text = value_text(*deed.site, array, words);
  return {text.find(',') == std::string::npos ? text : fmt::format("{{{}}}", text)};
}

std::string atomic_text(const LaunchSteps& steps, const Deed& deed) {
  const std::string name = accessed_text(steps, deed);
  const auto given = deed.words.first(deed.words.size() / 2);
  const auto got = deed.words.subspan(deed.words.size() / 2);
  if (!returns_old_value(*deed.site))
    return fmt::format("updates {} atomically with {}", name, moved_text(steps, deed, given).text);
  const std::optional<NumberType> type = number_type_of(*deed.site, accessed_array(steps, deed));
  const std::uint64_t old = bits_at(got, 0, deed.site->bytes);
  const std::uint64_t operand = bits_at(given, 0, deed.site->bytes);
  const std::optional<std::uint64_t> left = type ? atomic_result(*deed.site, old, operand) : std::nullopt;
  if (!left) return fmt::format("updates {} atomically; it was {}", name, moved_text(steps, deed, got).text);
  const Term result = term_of({*type, *left});
  if (opcode_of(*deed.site).operation() != AtomicOperation::Add)
    return fmt::format("{}{}, atomically; it was {}", name, equation_text(result, &result), term_of({*type, old}).text);
  const Term sum = combined(term_of({*type, old}), Operator::Add, term_of({*type, operand}));
  return fmt::format("{}{}, atomically", name, equation_text(sum, &result));
}

std::string access_text(const LaunchSteps& steps, const Deed& deed) {
  // The twin keeps some variables in local memory, and those speak for themselves.
  if (deed.space == Space::Local && steps.twin() != nullptr && (!deed.array || accessed_array(steps, deed)->rank == 0))
    return {};
  const std::string name = accessed_text(steps, deed);
  if (deed.is_left_out) return fmt::format("{} {}: out of bounds", access_verb(deed.site->kind), name);
  if (deed.site->kind == SiteKind::Atomic) return atomic_text(steps, deed);
  // The values go to the registers of other lanes, or come from them.
  if (deed.site->by_rows) return fmt::format("gives its warp the row at {}", name);
  return (deed.site->kind == SiteKind::Load ? "reads " : "") + moved_text(steps, deed, deed.words).of(name);
}

}  // namespace

std::string pointer_text(std::span<const Array> arrays, std::uint64_t pointer) {
  if (pointer == 0) return "nullptr";
  const std::optional<Pointee> pointee = pointee_of(arrays, pointer);
  return pointee ? fmt::format("&{}", element_text(arrays[pointee->array], pointee->address))
                 : fmt::format("{:#x}", pointer);
}

std::optional<NumberType> number_type_of(const Variable& variable) {
  if (variable.kind == VariableKind::Pointer) return std::nullopt;
  return variable.kind == VariableKind::Truth ? kTruthType : type_of_component({variable.value_type, variable.bytes});
}

std::optional<NumberType> number_type_of(const Site& site, const Array* array) {
  const Component component = component_of(site, array);
  return component.bytes == site.bytes ? type_of_component(component) : std::nullopt;
}

std::string ValueText::of(std::string_view name) const {
  return fmt::format("{} {} {}", name, is_rounded ? "≈" : "=", text);
}

ValueText binding_text(const LaunchSteps& steps, Binding binding) {
  const Variable& variable = steps.twin()->variables[binding.variable];
  if (variable.kind == VariableKind::Pointer) return {pointer_text(steps.arrays(), binding.bits)};
  if (const std::optional<NumberType> type = number_type_of(variable)) return text_of_number({*type, binding.bits});
  return {component_text({variable.value_type, variable.bytes, variable.type.find("bfloat") != std::string::npos},
                         binding.bits)};
}

Binding binding_of(const LaunchSteps& steps, const Deed& mark) {
  return {mark.variable, bits_at(mark.words, 0, steps.twin()->variables[mark.variable].bytes)};
}

std::string accessed_text(const LaunchSteps& steps, const Deed& access) {
  if (access.array) return element_text(steps.arrays()[*access.array], access.address, access.site->bytes);
  if (access.space == Space::Cluster)
    return place_text(steps.arrays(), access.space, access.address, access.site->bytes);
  return fmt::format("{} memory at {:#x}", space_name(access.space), access.address);
}

std::string deed_text(const LaunchSteps& steps, const Deed& deed) {
  if (deed.site == nullptr)
    return binding_text(steps, binding_of(steps, deed)).of(steps.twin()->variables[deed.variable].name);
  switch (deed.site->kind) {
    case SiteKind::Load:
    case SiteKind::Store:
    case SiteKind::Atomic:
      return access_text(steps, deed);
    case SiteKind::Barrier:
      return fmt::format("barrier {}: waits for its block", deed.barriers + 1);
    case SiteKind::WarpSync:
      return "waits for its warp";
    case SiteKind::Shuffle:
      return fmt::format("gets a value from lane {}", deed.address);
    case SiteKind::Trap:
      return "stops the kernel";
    case SiteKind::Arrive:
    case SiteKind::Wait:
    case SiteKind::Upkeep:
    case SiteKind::BulkCopy:
    case SiteKind::Matrix:
    case SiteKind::Texel:
      return words_of(*deed.site).deed;
    case SiteKind::Branch:
    case SiteKind::Fence:
    case SiteKind::Exit:
      break;
  }
  return {};
}

}  // namespace wg
