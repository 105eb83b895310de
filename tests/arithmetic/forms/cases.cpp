#include "tests/arithmetic/forms/cases.h"

#include <algorithm>
#include <random>

#include "cuda_backend/cpu/arithmetic/float_format.h"

namespace wg::test {
namespace {

using namespace engine;

using cpu::DataType;
using cpu::FloatFormat;
using Edges = std::vector<std::uint64_t>;

/// How many of its edges each input brings, by the number of inputs that are not predicates.
constexpr std::array<std::size_t, 5> kEdgesCrossed{2, 4096, 32, 13, 7};
/// The fraction bits of the formats that a value can be rounded to.
constexpr std::array kPrecisions{7, 10, 23, 52};

constexpr std::uint64_t bit(int index) { return std::uint64_t{1} << index; }

/// Fractions of `width` bits that lie on and beside ties when they are shortened.
Edges fractions(int width) {
  Edges all{0, 1, bit(width) / 2, bit(width) - 1};
  for (const int precision : kPrecisions) {
    if (precision >= width) break;
    const std::uint64_t half = bit(width - precision - 1);
    all.insert(all.end(), {half, half + 1, 3 * half, bit(width) - half, bit(width) - half - 1, bit(width) - 2 * half,
                           bit(width) - 2 * half + 1});
  }
  return all;
}

/// The most telling come first. Small ones serve as shifts, positions and lengths.
Edges integer_edges(int bits) {
  const std::uint64_t top = bit(bits - 1);
  const auto minus = [](std::uint64_t value) { return 0 - value; };
  Edges edges{0,
              1,
              minus(1),
              top,
              0x9e3779b9'7f4a7c15,
              31,
              8,
              top - 1,
              32,
              0x101,
              64,
              minus(3),
              0xc2b2ae3d'a7d4eb4f,
              2,
              3,
              7,
              15,
              16,
              17,
              33,
              63,
              65,
              0xff,
              0x100,
              top + 1,
              minus(2),
              bit(bits / 2) - 1,
              bit(bits / 2),
              bit(bits / 2 - 1),
              0x80'0000,
              0xff'ffff,
              0x1'0001};
  for (int power = 1; power < bits; ++power) {
    const bool is_near_limit = power % 8 == 0 || power % 8 == 7 || power == 11 || power == 53;
    for (const std::uint64_t fraction : is_near_limit ? fractions(power) : Edges{0})
      edges.insert(edges.end(), {bit(power) + fraction, minus(bit(power) + fraction)});
  }
  return edges;
}

/// The most telling come first.
Edges float_edges(FloatFormat format) {
  const std::uint64_t minus = format.sign();
  const std::uint64_t infinity = format.infinity();
  const std::uint64_t unit = format.smallest_normal();
  const std::uint64_t quiet = unit / 2;
  const auto power = [&](int exponent) { return (exponent + format.bias()) * unit; };
  const std::uint64_t one = power(0);
  Edges edges{0,
              minus,
              one,
              minus | one,
              infinity,
              minus | infinity,
              infinity | quiet | quiet / 4 | 5,
              minus | infinity | quiet / 2 | 3,
              unit,
              one - 1,
              minus | 1,
              infinity - 1,
              one + 1,
              unit - 1,
              unit + 1,
              minus | unit,
              1,
              one - 2,
              minus | (infinity - 1),
              infinity | 1,
              minus | infinity | quiet,
              format.nan(),
              power(-format.fraction_bits - 1),
              power(-1),
              power(1),
              power(1) | quiet,
              minus | one | quiet,
              power(-2) | unit / 3,
              power(format.bias() - 1),
              power(format.bias() - 1) + 1,
              2 * unit - 1,
              minus | quiet};
  for (const int exponent :
       {-1023, -150, -149, -134, -133, -127, -126, -25, -24, -15, -14, -8, -2, -1, 0,  1,   2,   4,   6,
        7,     8,    14,   15,   16,   22,   23,   30,  31,  32,  51,  52, 62, 63, 64, 127, 128, 1022}) {
    if (std::abs(exponent) > format.bias()) continue;
    for (const std::uint64_t fraction : fractions(format.fraction_bits))
      edges.insert(edges.end(), {power(exponent) | fraction, minus | power(exponent) | fraction});
  }
  return edges;
}

/// The values of one input.
class Source {
 public:
  explicit Source(DataType type) : type_(type), bits_(is_pair(type) ? 16 : static_cast<int>(bits_in(type))) {
    if (type == DataType::Pred) {
      edges_ = {0, 1};
    } else {
      edges_ = is_float(type) ? float_edges(cpu::format_of(type)) : integer_edges(bits_);
    }
  }

  [[nodiscard]] std::size_t edge_count() const { return edges_.size(); }

  /// The upper half of a pair goes through the same `count` edges, out of step.
  [[nodiscard]] std::uint64_t edge(std::size_t index, std::size_t count) const {
    return joined(edges_[index], edges_[(index + 5) % count]);
  }

  [[nodiscard]] std::uint64_t random(std::mt19937_64& engine) const {
    const std::uint64_t low = random_part(engine);
    return joined(low, random_part(engine));
  }

 private:
  [[nodiscard]] std::uint64_t joined(std::uint64_t low, std::uint64_t high) const {
    return (is_pair(type_) ? high << 16 | (low & 0xffff) : low) & mask_of(type_);
  }

  /// Standard distributions differ between libraries, so this takes the engine's bits itself.
  [[nodiscard]] std::uint64_t random_part(std::mt19937_64& engine) const {
    const std::uint64_t dice = engine();
    const std::uint64_t noise = engine();
    const std::uint64_t amount = dice >> 8;
    if (dice % 4 == 0) return noise;
    if (dice % 4 == 1) return edges_[noise % std::min(edges_.size(), kEdgesCrossed[2])] + amount % 5 - 2;
    if (!is_float(type_))
      return dice % 4 == 2 ? noise % 72 - 4 : (noise & (~std::uint64_t{0} >> (64 - bits_))) >> amount % bits_;
    // Of like sizes, so that sums cancel; and with short fractions, so that results tie.
    const FloatFormat format = cpu::format_of(type_);
    const int zeros = dice % 4 == 2 ? 0 : static_cast<int>(amount / 16 % format.fraction_bits);
    return (noise & format.sign()) | (format.bias() - 7 + amount % 16) << format.fraction_bits |
           (noise % format.smallest_normal()) >> zeros << zeros;
  }

  DataType type_;
  int bits_;
  Edges edges_;
};

/// Products and quotients of either sign, from a few last bits below the smallest normal number to a few above.
void add_underflows(std::vector<Values>& cases, DataType type, std::size_t inputs) {
  const FloatFormat format = cpu::format_of(type);
  const std::uint64_t unit = format.smallest_normal();
  const std::uint64_t one = format.bias() * unit;
  for (const std::uint64_t sign : {std::uint64_t{0}, format.sign()}) {
    for (std::uint64_t step = 0; step < 4 * 7; ++step) {
      const std::uint64_t a = sign | (unit + step % 4);
      const std::uint64_t b = one - 4 + step / 4;
      cases.push_back({a, b});
      if (inputs == 3) cases.push_back({a, b + unit, (sign ^ format.sign()) | unit});
    }
  }
}

}  // namespace

std::vector<Values> cases_of(const Form& form, std::uint32_t random_cases) {
  const auto numbers =
      std::ranges::count_if(form.inputs, [](const Value& input) { return input.type != DataType::Pred; });
  std::vector<Source> sources;
  std::vector<Values> cases(1);
  for (const Value& input : form.inputs) {
    const std::size_t position = sources.size();
    const Source& source = sources.emplace_back(input.type);
    const std::size_t count = std::min(source.edge_count(), kEdgesCrossed[numbers]);
    const std::size_t before = cases.size();
    cases.resize(before * count);
    for (std::size_t edge = 0; edge < count; ++edge) {
      const std::uint64_t value = source.edge(edge, count);
      for (std::size_t i = 0; i < before; ++i) (cases[edge * before + i] = cases[i])[position] = value;
    }
  }
  if (numbers > 1 && is_float(form.inputs.front().type)) add_underflows(cases, form.inputs.front().type, numbers);
  // The same seed for every form, so that related ones have like results, which compress well.
  std::mt19937_64 engine;  // NOLINT(bugprone-random-generator-seed)
  for (std::uint32_t i = 0; i < random_cases; ++i) {
    Values& values = cases.emplace_back();
    for (std::size_t position = 0; position < sources.size(); ++position)
      values[position] = sources[position].random(engine);
  }
  if (form.text.starts_with("fns.")) {
    // A greater base is undefined.
    for (Values& values : cases) values[1] %= 32;
  }
  return cases;
}

}  // namespace wg::test
