// Copying, packing and selecting, and the logic of predicates.
#include <functional>

#include "cuda_backend/cpu/arithmetic/families.h"
#include "cuda_backend/cpu/arithmetic/float_rules.h"
#include "cuda_backend/cpu/arithmetic/per_lane.h"

namespace wg::engine::cpu {
namespace moves {
namespace {

template <class T>
T copy(Mode, T a) {
  return a;
}

template <class Whole, class... Parts>
Whole pack(Mode, Parts... parts) {
  U64 whole = 0;
  U32 shift = 0;
  ((whole |= U64{parts} << std::exchange(shift, shift + kBits<Parts>)), ...);
  return static_cast<Whole>(whole);
}

template <class Whole, class Part>
std::array<Part, sizeof(Whole) / sizeof(Part)> unpack(Mode, Whole whole) {
  std::array<Part, sizeof(Whole) / sizeof(Part)> parts{};
  for (U32 i = 0; i < parts.size(); ++i) parts[i] = static_cast<Part>(whole >> (i * kBits<Part>));
  return parts;
}

template <class T>
T select(Mode, T a, T b, bool first) {
  return first ? a : b;
}

template <class T>
T select_by_sign(Mode mode, T a, T b, U32 c) {
  const bool first =
      mode.source == DataType::S32 ? static_cast<S32>(c) >= 0 : flushed(mode, std::bit_cast<float>(c)) >= 0;
  return first ? a : b;
}

template <class Logic, std::size_t... Input>
void on_predicates(std::byte* registers, const Operands& operands, LaneMask active) {
  write_predicate(registers + operands.offsets[0],
                  Logic()(read_lane<LaneMask>(registers + operands.offsets[Input], 0)...), active);
}

template <class T>
void add_for(Families& families, std::string_view types) {
  families.add({"mov", types}, "T=T", per_lane<copy<T>>);
  families.add({"selp", types}, "T=TTp", per_lane<select<T>>);
  families.add({"slct", types, "s32"}, "T=TTS", per_lane<select_by_sign<T>>);
  families.add({"slct ftz?", types, "f32"}, "T=TTS", per_lane<select_by_sign<T>>);
}

}  // namespace
}  // namespace moves

void add_moves(Families& families) {
  using namespace moves;
  add_for<U16>(families, "b16|u16");
  add_for<S16>(families, "s16");
  add_for<U32>(families, "b32|u32|s32|f32");
  add_for<U64>(families, "b64|u64|s64|f64");

  families.add({"mov b16"}, "T={HH}", per_lane<pack<U16, U8, U8>>);
  families.add({"mov b32"}, "T={HH}", per_lane<pack<U32, U16, U16>>);
  families.add({"mov b64"}, "T={HH}", per_lane<pack<U64, U32, U32>>);
  families.add({"mov b32"}, "T={QQQQ}", per_lane<pack<U32, U8, U8, U8, U8>>);
  families.add({"mov b64"}, "T={QQQQ}", per_lane<pack<U64, U16, U16, U16, U16>>);
  families.add({"mov b16"}, "{HH}=T", per_lane<unpack<U16, U8>>);
  families.add({"mov b32"}, "{HH}=T", per_lane<unpack<U32, U16>>);
  families.add({"mov b64"}, "{HH}=T", per_lane<unpack<U64, U32>>);
  families.add({"mov b32"}, "{QQQQ}=T", per_lane<unpack<U32, U8>>);
  families.add({"mov b64"}, "{QQQQ}=T", per_lane<unpack<U64, U16>>);

  families.add({"mov pred"}, "p=p", on_predicates<std::identity, 1>);
  families.add({"not pred"}, "p=p", on_predicates<std::bit_not<>, 1>);
  families.add({"and pred"}, "p=pp", on_predicates<std::bit_and<>, 1, 2>);
  families.add({"or pred"}, "p=pp", on_predicates<std::bit_or<>, 1, 2>);
  families.add({"xor pred"}, "p=pp", on_predicates<std::bit_xor<>, 1, 2>);
}

}  // namespace wg::engine::cpu
