// Logic, shifts, and operations on fields of bits.
#include <algorithm>
#include <functional>
#include <limits>

#include "cuda_backend/cpu/arithmetic/families.h"
#include "cuda_backend/cpu/arithmetic/per_lane.h"

namespace wg::engine::cpu {
namespace {

constexpr U32 kNotFound = ~U32{0};

U64 low_bits(U32 count) { return count >= 64 ? ~U64{0} : (U64{1} << count) - 1; }

/// A count of bits, limited as `.clamp` or `.wrap` says.
U32 limited(Mode mode, U32 count) { return mode.clamp ? std::min(count, 32U) : count % 32; }

template <class Logic, class T, class... More>
T logic(Mode, T a, More... more) {
  return static_cast<T>(Logic()(a, more...));
}

U32 look_up_logic(Mode, U32 a, U32 b, U32 c, U32 table) {
  U32 result = 0;
  for (U32 row = 0; row < 8; ++row) {
    if ((table >> row & 1) != 0)
      result |= ((row & 4) != 0 ? a : ~a) & ((row & 2) != 0 ? b : ~b) & ((row & 1) != 0 ? c : ~c);
  }
  return result;
}

template <class T>
T shift_left(Mode, T a, U32 count) {
  return count >= kBits<T> ? 0 : static_cast<T>(a << count);
}

template <class T>
T shift_right(Mode, T a, U32 count) {
  if (std::is_unsigned_v<T> && count >= kBits<T>) return 0;
  return static_cast<T>(a >> std::min(count, kBits<T> - 1));
}

U32 funnel_shift(Mode mode, U32 low, U32 high, U32 count) {
  return static_cast<U32>((U64{high} << 32 | low) >> (mode.left ? 32 - limited(mode, count) : limited(mode, count)));
}

/// Which of the eight bytes goes to `position`. Bit 3 asks for its sign instead.
U32 selector(Mode mode, U32 control, U32 position) {
  const U32 start = control & 3;
  switch (mode.choice) {
    case kForward:
      return start + position;
    case kBackward:
      return (start - position) & 7;
    case kReplicate8:
      return start;
    case kClampLeft:
      return std::max(start, position);
    case kClampRight:
      return std::min(start, position);
    case kReplicate16:
      return (start & 1) * 2 + (position & 1);
    default:
      return control >> (4 * position) & 15;
  }
}

U32 permute(Mode mode, U32 low, U32 high, U32 control) {
  U32 result = 0;
  for (U32 position = 0; position < 4; ++position) {
    const U32 chosen = selector(mode, control, position);
    const auto byte = static_cast<U8>((U64{high} << 32 | low) >> (8 * (chosen & 7)));
    result |= (chosen < 8 ? U32{byte} : (byte >> 7) * 0xffU) << (8 * position);
  }
  return result;
}

template <class T>
U32 count_ones(Mode, T a) {
  return std::popcount(a);
}

template <class T>
U32 count_leading_zeros(Mode, T a) {
  return std::countl_zero(a);
}

template <class T>
U32 find_highest(Mode mode, T a) {
  const auto bits = static_cast<std::make_unsigned_t<T>>(std::cmp_less(a, 0) ? ~a : a);
  if (bits == 0) return kNotFound;
  return mode.shift_amount ? std::countl_zero(bits) : std::bit_width(bits) - 1;
}

U32 find_nth_one(Mode, U32 mask, U32 base, S32 offset) {
  if (offset == std::numeric_limits<S32>::min()) return 0;  // As a GPU does.
  if (offset == 0) return base < 32 && (mask >> base & 1) != 0 ? base : kNotFound;
  const S32 step = offset > 0 ? 1 : -1;
  for (U32 position = base; position < 32; position += step) {
    if ((mask >> position & 1) == 0) continue;
    offset -= step;
    if (offset == 0) return position;
  }
  return kNotFound;
}

template <class T>
T reverse(Mode, T a) {
  // Swaps the halves, then the halves of those, and so on.
  T mask = ~T{0};
  for (U32 width = kBits<T> / 2; width != 0; width /= 2) {
    mask ^= mask << width;
    a = (a >> width & mask) | (a << width & ~mask);
  }
  return a;
}

/// The low `count` bits, extended as T is.
template <class T>
T extended(Mode mode, T a, U32 count) {
  if (count == 0) return 0;
  const U32 spare = kBits<T> - std::min(count, kBits<T>);
  return shift_left(mode, a, spare) >> spare;
}

template <class T>
T extend(Mode mode, T a, U32 count) {
  return extended(mode, a, limited(mode, count));
}

/// The manual takes the low byte of a field's start and length, but a GPU does so only for 32-bit types.
template <class T>
constexpr U32 kFieldLimit = sizeof(T) == 4 ? 0xff : ~U32{0};

template <class T>
T extract_field(Mode mode, T a, U32 start, U32 length) {
  return extended(mode, shift_right(mode, a, start & kFieldLimit<T>), length & kFieldLimit<T>);
}

template <class T>
T insert_field(Mode mode, T field, T into, U32 start, U32 length) {
  const T mask = shift_left(mode, static_cast<T>(low_bits(length & kFieldLimit<T>)), start & kFieldLimit<T>);
  return (into & ~mask) | (shift_left(mode, field, start & kFieldLimit<T>) & mask);
}

U32 field_mask(Mode mode, U32 start, U32 length) {
  return static_cast<U32>(low_bits(limited(mode, length)) << limited(mode, start));
}

template <class T>
void add_untyped(Families& families, std::string_view type) {
  families.add({"and", type}, "T=TT", per_lane<logic<std::bit_and<>, T, T>>);
  families.add({"or", type}, "T=TT", per_lane<logic<std::bit_or<>, T, T>>);
  families.add({"xor", type}, "T=TT", per_lane<logic<std::bit_xor<>, T, T>>);
  families.add({"not", type}, "T=T", per_lane<logic<std::bit_not<>, T>>);
  families.add({"cnot", type}, "T=T", per_lane<logic<std::logical_not<>, T>>);
  families.add({"shl", type}, "T=Tu", per_lane<shift_left<T>>);
  families.add({"shr", type}, "T=Tu", per_lane<shift_right<T>>);
  if constexpr (sizeof(T) >= 4) {
    families.add({"popc", type}, "u=T", per_lane<count_ones<T>>);
    families.add({"clz", type}, "u=T", per_lane<count_leading_zeros<T>>);
    families.add({"brev", type}, "T=T", per_lane<reverse<T>>);
    families.add({"bfi", type}, "T=TTuu", per_lane<insert_field<T>>);
  }
}

}  // namespace

void add_bit_operations(Families& families) {
  add_untyped<U16>(families, "b16");
  add_untyped<U32>(families, "b32");
  add_untyped<U64>(families, "b64");
  for_each_integer([&]<class T>(T, std::string_view type) {
    families.add({"shr", type}, "T=Tu", per_lane<shift_right<T>>);
    if constexpr (sizeof(T) >= 4) {
      families.add({"bfind shiftamt?", type}, "u=T", per_lane<find_highest<T>>);
      families.add({"bfe", type}, "T=Tuu", per_lane<extract_field<T>>);
    }
    if constexpr (sizeof(T) == 4) families.add({"szext clamp|wrap", type}, "T=Tu", per_lane<extend<T>>);
  });
  families.add({"lop3 b32"}, "T=TTTu", per_lane<look_up_logic>);
  families.add({"shf l|r clamp|wrap b32"}, "T=TTu", per_lane<funnel_shift>);
  families.add({"prmt b32 f4e|b4e|rc8|ecl|ecr|rc16?"}, "T=TTT", per_lane<permute>);
  families.add({"fns b32"}, "T=Tus", per_lane<find_nth_one>);
  families.add({"bmsk clamp|wrap b32"}, "T=uu", per_lane<field_mask>);
}

}  // namespace wg::engine::cpu
