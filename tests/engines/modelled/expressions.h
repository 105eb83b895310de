// Random expressions that have one value in C++, whatever the compiler fuses or reorders.
#pragma once

#include <random>
#include <string>
#include <vector>

#include "tests/engines/modelled/machine.h"

namespace wg::test::modelled {

/// The elements of `in` and `weights`, and of the constant array `table`.
inline constexpr int kInputCount = 64;
inline constexpr int kTableCount = 8;

[[nodiscard]] const char* spelling(Type type);
[[nodiscard]] Expression number(int value);
[[nodiscard]] Expression reading(const Name& name);

class Dice {
 public:
  explicit Dice(std::uint32_t seed) : bits_(seed) {}

  /// The same with every standard library, unlike a distribution.
  [[nodiscard]] int between(int least, int most) { return least + static_cast<int>(bits_() % (most - least + 1)); }
  [[nodiscard]] bool one_in(int times) { return between(1, times) == 1; }
  template <class List>
  [[nodiscard]] auto one_of(const List& list) {
    return list[between(0, static_cast<int>(list.size()) - 1)];
  }

 private:
  std::mt19937 bits_;
};

/// An int's size stays below 10,000 and a long long's below 2^61, so that nothing overflows.
class Expressions {
 public:
  /// Only a kernel `has_inputs`.
  Expressions(Dice& dice, std::vector<Name> names, bool has_inputs)
      : dice_(&dice), names_(std::move(names)), has_inputs_(has_inputs) {}

  [[nodiscard]] Expression of(Type type, int depth);

 private:
  [[nodiscard]] Expression leaf(Type type);
  /// An int or float that the compiler cannot know, since a condition that it can decide has no code to step through.
  [[nodiscard]] Expression unforeseen(Type type);
  [[nodiscard]] Expression whole(int depth);
  [[nodiscard]] Expression wrapping(int depth);
  [[nodiscard]] Expression wide(int depth);
  [[nodiscard]] Expression truth(int depth);
  [[nodiscard]] Expression real(Type type, int depth);
  [[nodiscard]] Expression element(const std::string& array, int count, int depth);

  Dice* dice_;
  std::vector<Name> names_;
  bool has_inputs_;
};

}  // namespace wg::test::modelled
