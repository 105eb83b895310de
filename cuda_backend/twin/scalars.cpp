#include "cuda_backend/twin/scalars.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <span>

namespace wg::twin {
namespace {

using debug::TypeKind;

/// A 4 x 4 matrix is still shown.
constexpr std::size_t kMostScalars = 16;

/// Names that are kept for the compiler and its libraries, and that of the state of a cooperative group.
bool is_internal(std::string_view name) {
  return name == "_data" || (name.size() > 1 && name[0] == '_' && (name[1] == '_' || std::isupper(name[1]) != 0));
}

class ScalarList {
 public:
  explicit ScalarList(const debug::DebugInfo& info) : info_(info) {}

  void add(const std::string& name, debug::TypeId id, std::uint64_t offset) {
    const debug::Type& type = info_.plain(id);
    Variable scalar{.name = name, .type = info_.types[id].name, .bytes = static_cast<std::uint32_t>(type.bytes)};
    switch (type.kind) {
      case TypeKind::Bool:
        scalar.kind = VariableKind::Truth;
        [[fallthrough]];
      case TypeKind::Unsigned:
        scalar.value_type = ValueType::Unsigned;
        break;
      case TypeKind::Signed:
        scalar.value_type = ValueType::Signed;
        break;
      case TypeKind::Enum:
        scalar.value_type = info_.plain(type.inner).kind == TypeKind::Signed ? ValueType::Signed : ValueType::Unsigned;
        break;
      case TypeKind::Float:
        scalar.value_type = ValueType::Float;
        break;
      case TypeKind::Pointer:
      case TypeKind::Reference:
        scalar.kind = VariableKind::Pointer;
        scalar.pointee_bytes = static_cast<std::uint32_t>(info_.plain(type.inner).bytes);
        break;
      case TypeKind::Array:
        return add_elements(name, type, type.extents, offset, type.bytes);
      case TypeKind::Struct:
      case TypeKind::Union:
        if (type.name != "__half" && type.name != "__nv_bfloat16") return add_members(name, type, offset);
        scalar.type = type.name;
        scalar.value_type = ValueType::Float;
        break;
      case TypeKind::Void:
      case TypeKind::Alias:
        return;
    }
    // A packed member cannot be loaded at once.
    if (std::has_single_bit(type.bytes) && type.bytes <= sizeof(std::uint64_t) && offset % type.bytes == 0)
      scalars_.push_back({std::move(scalar), offset});
  }

  [[nodiscard]] std::vector<Scalar> take() { return scalars_.size() > kMostScalars ? std::vector<Scalar>() : scalars_; }

 private:
  void add_members(const std::string& name, const debug::Type& type, std::uint64_t offset) {
    if (type.name == "lambda") return;
    for (const debug::Member& member : type.members) {
      if (member.is_bit_field || is_internal(member.name)) continue;
      add(member.name.empty() ? name : name + "." + member.name, member.type, offset + member.offset);
    }
  }

  void add_elements(const std::string& name, const debug::Type& array, std::span<const std::uint64_t> extents,
                    std::uint64_t offset, std::uint64_t bytes) {
    if (extents.empty()) return add(name, array.inner, offset);
    for (std::uint64_t i = 0; i < std::min<std::uint64_t>(extents.front(), kMostScalars + 1); ++i) {
      const std::uint64_t step = bytes / extents.front();
      add_elements(fmt::format("{}[{}]", name, i), array, extents.subspan(1), offset + i * step, step);
    }
  }

  const debug::DebugInfo& info_;
  std::vector<Scalar> scalars_;
};

}  // namespace

std::vector<Scalar> scalars_of(const debug::Variable& variable, const debug::DebugInfo& info) {
  if (variable.name.empty() || is_internal(variable.name) || info.plain(variable.type).kind == TypeKind::Array)
    return {};
  ScalarList list(info);
  list.add(variable.name, variable.type, 0);
  std::vector<Scalar> scalars = list.take();
  for (Scalar& scalar : scalars) {
    scalar.variable.line = variable.at.line;
    scalar.variable.is_parameter = variable.is_parameter;
  }
  return scalars;
}

}  // namespace wg::twin
