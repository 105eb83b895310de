// Makes a Compute of a function for one lane.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "cuda_backend/cpu/arithmetic/mode.h"
#include "cuda_backend/cpu/arithmetic/operation.h"

namespace wg::engine::cpu {

using U8 = std::uint8_t;
using U16 = std::uint16_t;
using U32 = std::uint32_t;
using U64 = std::uint64_t;
using S8 = std::int8_t;
using S16 = std::int16_t;
using S32 = std::int32_t;
using S64 = std::int64_t;
__extension__ using U128 = unsigned __int128;
__extension__ using S128 = __int128;

template <class T>
inline constexpr U32 kBits = sizeof(T) * 8;

/// What holds one lane's T in a register.
template <class T>
using Word = std::conditional_t<(sizeof(T) >= 4), T, std::conditional_t<std::is_signed_v<T>, S32, U32>>;

/// Calls `add(T{}, name)` for each integer type that arithmetic takes.
template <class Add>
void for_each_integer(Add add) {
  add(U16{}, "u16");
  add(U32{}, "u32");
  add(U64{}, "u64");
  add(S16{}, "s16");
  add(S32{}, "s32");
  add(S64{}, "s64");
}

template <class T>
[[nodiscard]] T read_lane(const std::byte* place, U32 lane) {
  if constexpr (std::is_same_v<T, bool>) {
    return ((read_lane<LaneMask>(place, 0) >> lane) & 1U) != 0;
  } else {
    Word<T> word;
    std::memcpy(&word, place + lane * sizeof word, sizeof word);
    return static_cast<T>(word);
  }
}

inline void write_predicate(std::byte* place, LaneMask value, LaneMask active) {
  const LaneMask merged = (value & active) | (read_lane<LaneMask>(place, 0) & ~active);
  std::memcpy(place, &merged, sizeof merged);
}

/// A result, held back until all inputs have been read, since one of another width may lie in its place.
template <class T>
class PendingResult {
 public:
  void set(U32 lane, T value) { words_[lane] = value; }

  void write(std::byte* place, LaneMask active) const {
    if (active == ~LaneMask{0}) {
      std::memcpy(place, words_.data(), sizeof words_);
      return;
    }
    for (; active != 0; active &= active - 1) {
      const int lane = std::countr_zero(active);
      std::memcpy(place + lane * sizeof(Word<T>), &words_[lane], sizeof(Word<T>));
    }
  }

 private:
  std::array<Word<T>, kWarpSize> words_;
};

template <>
class PendingResult<bool> {
 public:
  void set(U32 lane, bool value) { mask_ |= LaneMask{value} << lane; }
  void write(std::byte* place, LaneMask active) const { write_predicate(place, mask_, active); }

 private:
  LaneMask mask_ = 0;
};

template <auto Function>
struct LaneLoop;

template <class Result, class... Inputs, Result (*Function)(Mode, Inputs...)>
struct LaneLoop<Function> {
  static void compute(std::byte* registers, const Operands& operands, LaneMask active) {
    run(registers, operands, active, std::index_sequence_for<Inputs...>());
  }

  template <std::size_t... Input>
  static void run(std::byte* registers, const Operands& operands, LaneMask active, std::index_sequence<Input...>) {
    const auto mode = std::bit_cast<Mode>(operands.mode);
    const auto for_each_lane = [&](std::size_t results, auto keep) {
      const std::array inputs{registers + operands.offsets[results + Input]...};
      for (LaneMask left = active; left != 0; left &= left - 1) {
        const U32 lane = std::countr_zero(left);
        keep(lane, Function(mode, read_lane<Inputs>(inputs[Input], lane)...));
      }
    };
    if constexpr (std::is_arithmetic_v<Result>) {
      PendingResult<Result> result;
      for_each_lane(1, [&](U32 lane, Result value) { result.set(lane, value); });
      result.write(registers + operands.offsets[0], active);
    } else {
      [&]<std::size_t... Part>(std::index_sequence<Part...>) {
        std::tuple<PendingResult<std::tuple_element_t<Part, Result>>...> results;
        for_each_lane(sizeof...(Part), [&](U32 lane, const Result& values) {
          (std::get<Part>(results).set(lane, std::get<Part>(values)), ...);
        });
        (std::get<Part>(results).write(registers + operands.offsets[Part], active), ...);
      }(std::make_index_sequence<std::tuple_size_v<Result>>());
    }
  }
};

/// `Function` takes the Mode and one lane's inputs, and returns its result, or a pair or array of them. Their C++
/// types give the layouts, with `bool` for a predicate. It is called for active lanes only.
template <auto Function>
inline constexpr Compute per_lane = LaneLoop<Function>::compute;

/// Applies a 16-bit operation to both halves of its operands.
template <auto Function, class... Words>
U32 on_both_halves(Mode mode, Words... words) {
  const auto half = [&](U32 shift) { return U32{static_cast<U16>(Function(mode, words >> shift...))} << shift; };
  return half(0) | half(16);
}

}  // namespace wg::engine::cpu
