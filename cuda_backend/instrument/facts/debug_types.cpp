#include "cuda_backend/instrument/facts/debug_types.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "cuda_backend/plan/symbols.h"

namespace wg::instrument {
namespace {

using debug::DebugInfo;
using debug::TypeId;
using debug::TypeKind;

constexpr std::size_t kMostLeaves = 256;
constexpr std::size_t kMostPointers = 256;
constexpr int kMostPointerDepth = 3;
constexpr int kMostTypeDepth = 16;
constexpr std::size_t kMostExtents = 3;

/// A number or pointer within a value.
struct Leaf {
  std::string name;
  TypeId type = debug::kVoid;
  std::uint64_t offset = 0;
};

bool is_half_type(const debug::Type& type) {
  return type.bytes == 2 && (type.name == "__half" || type.name == "__nv_bfloat16");
}

/// What is left of a type without its [], and the lengths of those.
std::pair<TypeId, std::vector<std::uint64_t>> without_extents(const DebugInfo& info, TypeId type) {
  std::vector<std::uint64_t> extents;
  for (int depth = 0; depth < kMostTypeDepth && info.plain(type).kind == TypeKind::Array; ++depth) {
    const debug::Type& array = info.plain(type);
    extents.insert(extents.end(), array.extents.begin(), array.extents.end());
    if (array.extents.empty()) extents.push_back(0);
    type = array.inner;
  }
  return {type, extents};
}

std::uint64_t bytes_of(const debug::Type& type) { return is_pointer_type(type) ? sizeof(void*) : type.bytes; }

void add_leaves(std::vector<Leaf>& leaves, const DebugInfo& info, const Leaf& whole, int depth) {
  const debug::Type& type = info.plain(whole.type);
  if (depth == kMostTypeDepth || leaves.size() == kMostLeaves) return;
  if (type.kind == TypeKind::Array) {
    const auto [element, extents] = without_extents(info, whole.type);
    std::uint64_t count = 1;
    for (const std::uint64_t extent : extents) count *= extent;
    for (std::uint64_t index = 0; index < std::min<std::uint64_t>(count, kMostLeaves); ++index) {
      std::string subscripts;
      std::uint64_t rest = index;
      for (std::size_t axis = extents.size(); axis-- > 0; rest /= extents[axis])
        subscripts.insert(0, fmt::format("[{}]", rest % extents[axis]));
      add_leaves(leaves, info, {whole.name + subscripts, element, whole.offset + index * bytes_of(info.plain(element))},
                 depth + 1);
    }
  } else if ((type.kind == TypeKind::Struct && !is_half_type(type)) || type.kind == TypeKind::Union) {
    for (const debug::Member& member : type.members) {
      if (member.is_bit_field) continue;
      add_leaves(leaves, info,
                 {member.name.empty() ? whole.name : whole.name + "." + member.name, member.type,
                  whole.offset + member.offset},
                 depth + 1);
      // Which member of a union is meant cannot be known.
      if (type.kind == TypeKind::Union) break;
    }
  } else if (std::has_single_bit(bytes_of(type)) && bytes_of(type) <= sizeof(std::uint64_t)) {
    leaves.push_back(whole);
  }
}

std::vector<Leaf> leaves_of(const DebugInfo& info, TypeId type) {
  std::vector<Leaf> leaves;
  add_leaves(leaves, info, {.type = type}, 0);
  std::ranges::stable_sort(leaves, {}, &Leaf::offset);
  return leaves;
}

/// With typedefs resolved, unless one is all the name that a struct has.
std::string type_name(const DebugInfo& info, TypeId type) {
  const std::string& own = info.plain(type).name;
  return plain_type(own.empty() ? info.types[type].name : own);
}

ValueType value_type_of(const DebugInfo& info, const debug::Type& type) {
  if (type.kind == TypeKind::Float || is_half_type(type)) return ValueType::Float;
  if (type.kind == TypeKind::Enum)
    return info.plain(type.inner).kind == TypeKind::Unsigned ? ValueType::Unsigned : ValueType::Signed;
  if (type.kind == TypeKind::Signed) return ValueType::Signed;
  return type.kind == TypeKind::Unsigned || type.kind == TypeKind::Bool ? ValueType::Unsigned : ValueType::Bits;
}

void describe_elements(Array& array, const DebugInfo& info, TypeId element, std::vector<std::uint64_t> extents) {
  const std::uint64_t bytes = bytes_of(info.plain(element));
  array.type = type_name(info, element);
  array.element_bytes = bytes <= UINT32_MAX ? static_cast<std::uint32_t>(bytes) : 0;
  array.rank = static_cast<std::uint32_t>(extents.size());
  // A vector may still turn out to be indexed as a matrix.
  array.extents =
      extents.size() > 1 && extents.size() <= kMostExtents ? std::move(extents) : std::vector<std::uint64_t>{};
  array.fields.clear();
  for (const Leaf& leaf : leaves_of(info, element)) {
    const debug::Type& type = info.plain(leaf.type);
    if (leaf.offset + bytes_of(type) > array.element_bytes) continue;
    array.fields.push_back(Field{.name = leaf.name,
                                 .type = type_name(info, leaf.type),
                                 .value_type = value_type_of(info, type),
                                 .offset = static_cast<std::uint32_t>(leaf.offset),
                                 .bytes = static_cast<std::uint32_t>(bytes_of(type))});
  }
}

void add_pointers(std::vector<PointerPlan>& pointers, const PointerPlan& holder, const DebugInfo& info, TypeId type,
                  int depth) {
  for (const Leaf& leaf : leaves_of(info, without_extents(info, type).first)) {
    if (!is_pointer_type(info.plain(leaf.type)) || pointers.size() >= kMostPointers) continue;
    PointerPlan& pointer = pointers.emplace_back(holder);
    pointer.offset = static_cast<std::uint32_t>(leaf.offset);
    pointer.target = std::make_unique<Array>(Array{.name = leaf.name, .space = Space::Global});
    describe_as_pointee(*pointer.target, info, leaf.type);
    PointerPlan inner;
    inner.within = static_cast<std::int32_t>(pointers.size() - 1);
    if (depth < kMostPointerDepth) add_pointers(pointers, inner, info, info.plain(leaf.type).inner, depth + 1);
  }
}

}  // namespace

bool is_pointer_type(const debug::Type& type) {
  return type.kind == TypeKind::Pointer || type.kind == TypeKind::Reference;
}

void describe_as_variable(Array& array, const DebugInfo& info, TypeId type) {
  auto [element, extents] = without_extents(info, type);
  describe_elements(array, info, element, std::move(extents));
}

void describe_as_pointee(Array& array, const DebugInfo& info, TypeId pointer) {
  auto [element, extents] = without_extents(info, info.plain(pointer).inner);
  if (!extents.empty()) extents.insert(extents.begin(), 0);
  describe_elements(array, info, element, std::move(extents));
}

void list_pointers(std::vector<PointerPlan>& pointers, const PointerPlan& root, const DebugInfo& info, TypeId type) {
  add_pointers(pointers, root, info, type, 1);
}

}  // namespace wg::instrument
