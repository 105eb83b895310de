#include "cuda_backend/ptx/types.h"

#include <array>
#include <utility>

namespace wg::ptx {
namespace {

constexpr auto kTypes = [] {
  using enum Modifier;
  using enum Type::Kind;
  return std::to_array<std::pair<Modifier, Type>>({
      {B8, {Bits, 1}},     {B16, {Bits, 2}},     {B32, {Bits, 4}},     {B64, {Bits, 8}},     {B128, {Bits, 16}},
      {U8, {Unsigned, 1}}, {U16, {Unsigned, 2}}, {U32, {Unsigned, 4}}, {U64, {Unsigned, 8}}, {S8, {Signed, 1}},
      {S16, {Signed, 2}},  {S32, {Signed, 4}},   {S64, {Signed, 8}},   {F16, {Float, 2}},    {F32, {Float, 4}},
      {F64, {Float, 8}},   {Bf16, {Bits, 2}},    {F16x2, {Bits, 4}},   {Bf16x2, {Bits, 4}},  {Pred, {Predicate, 0}},
  });
}();

constexpr auto kSpaces = std::to_array<std::pair<Modifier, StateSpace>>({
    {Modifier::Reg, StateSpace::Register},
    {Modifier::Param, StateSpace::Parameter},
    {Modifier::ParamEntry, StateSpace::Parameter},
    {Modifier::ParamFunc, StateSpace::Parameter},
    {Modifier::Global, StateSpace::Global},
    {Modifier::Shared, StateSpace::Shared},
    {Modifier::SharedCta, StateSpace::Shared},
    {Modifier::SharedCluster, StateSpace::ClusterShared},
    {Modifier::Local, StateSpace::Local},
    {Modifier::Const, StateSpace::Constant},
    {Modifier::Tex, StateSpace::Texture},
});

constexpr auto kVectorLengths =
    std::to_array<std::pair<Modifier, std::uint32_t>>({{Modifier::V2, 2}, {Modifier::V4, 4}, {Modifier::V8, 8}});

template <class Meaning, std::size_t Count>
std::optional<Meaning> meaning_in(const std::array<std::pair<Modifier, Meaning>, Count>& table, Modifier modifier) {
  for (const auto& [name, meaning] : table) {
    if (name == modifier) return meaning;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Type> type_named(Modifier modifier) { return meaning_in(kTypes, modifier); }

std::optional<StateSpace> space_named(Modifier modifier) { return meaning_in(kSpaces, modifier); }

std::optional<std::uint32_t> vector_length_named(Modifier modifier) { return meaning_in(kVectorLengths, modifier); }

const Modifiers& type_modifiers() {
  static const Modifiers kAll = [] {
    Modifiers all;
    for (const auto& [modifier, type] : kTypes) all.add(modifier);
    return all;
  }();
  return kAll;
}

}  // namespace wg::ptx
