#include "cuda_backend/instrument/facts/written_indices.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace wg::instrument {
namespace {

using enum TermKind;

constexpr std::size_t kMostSummands = 64;

/// `factor * scale * atom`, where the scale is uniform and the atom is not, and is no sum.
struct Summand {
  ExpressionId atom = 0;
  ExpressionId scale = 0;
  std::int64_t factor = 1;

  auto operator<=>(const Summand&) const = default;
};

struct Sum {
  /// Sorted.
  std::vector<Summand> varying;
  /// Pointer arguments and the addresses of variables.
  std::vector<ExpressionId> starts;
  /// All else.
  ExpressionId uniform = 0;
  bool is_whole = true;
};

Sum sum_of(Expressions& all, ExpressionId id) {
  const ExpressionId one = all.number(1);
  Sum sum{.uniform = all.number(0)};
  std::size_t steps = 0;
  for (std::vector<Summand> open{{id, one}}; !open.empty() && sum.is_whole;
       sum.is_whole = ++steps < 4 * kMostSummands) {
    const Summand next = open.back();
    open.pop_back();
    const Expression part = all[next.atom];
    const bool is_plain = next.scale == one && next.factor == 1;
    const bool is_pointer = part.is(Argument) && part.bytes == sizeof(void*);
    if (is_plain && (is_pointer || part.form == Expression::Form::Address)) {
      sum.starts.push_back(next.atom);
    } else if (part.is(Add)) {
      open.insert(open.end(), {{*part.left, next.scale, next.factor}, {*part.right, next.scale, next.factor}});
    } else if (part.is_uniform) {
      const ExpressionId times = all.join(Multiply, next.scale, all.number(next.factor));
      sum.uniform = all.join(Add, sum.uniform, all.join(Multiply, next.atom, times));
    } else if (part.is(Multiply) && all[*part.right].is(Number)) {
      const ExpressionId factor = all.join(Multiply, *part.right, all.number(next.factor));
      open.push_back({*part.left, next.scale, all[factor].value});
    } else if (part.is(Multiply) && (all[*part.left].is_uniform || all[*part.right].is_uniform)) {
      const auto [atom, scale] =
          all[*part.left].is_uniform ? std::pair(*part.right, *part.left) : std::pair(*part.left, *part.right);
      open.push_back({atom, all.join(Multiply, next.scale, scale), next.factor});
    } else {
      sum.varying.push_back(next);
    }
  }
  std::ranges::sort(sum.varying);
  return sum;
}

/// In units of `unit` bytes.
struct WrittenRows {
  std::int64_t unit = 1;
  ExpressionId row = 0;
  std::optional<ExpressionId> slice;
};

class IndexReader {
 public:
  explicit IndexReader(Expressions& all) : all_(all), one_(all.number(1)) {
    std::set<std::pair<ExpressionId, ExpressionId>> remainders;
    for (ExpressionId id = 0; id < all.count(); ++id) {
      const Expression& each = all[id];
      if (each.is_uniform || !each.left) continue;
      if (each.is(Remainder)) remainders.emplace(*each.left, *each.right);
      // As in `x = i - y * w`.
      for (const auto& [quotient, divisor] : {std::pair(*each.left, *each.right), std::pair(*each.right, *each.left)}) {
        if (each.is(Multiply) && all[quotient].is(Divide) && all[quotient].right == divisor)
          remainders.emplace(*all[quotient].left, divisor);
      }
      if (each.is(Remainder) && all[*each.right].is_uniform) wraps_.try_emplace(*each.left, *each.right);
    }
    for (ExpressionId id = 0; id < all.count(); ++id) {
      const Expression& each = all[id];
      if (is_part(id) && each.is(Divide) && remainders.contains({*each.left, *each.right}))
        splits_.try_emplace(*each.left, *each.right);
    }
  }

  [[nodiscard]] std::optional<WrittenRows> rows_in(const Sum& sum) {
    std::int64_t unit = 0;
    for (const Summand& each : sum.varying) {
      if (each.scale == one_ && each.factor > 0 && (unit == 0 || each.factor < unit)) unit = each.factor;
    }
    if (unit == 0) return std::nullopt;
    const std::optional<WrittenRows> rows = from_row_and_column(sum, unit);
    return rows ? rows : from_whole_number(sum, unit);
  }

 private:
  /// A quotient or remainder of something that differs between threads.
  [[nodiscard]] bool is_part(ExpressionId id) const {
    const Expression& each = all_[id];
    return (each.is(Divide) || each.is(Remainder)) && !each.is_uniform && all_[*each.right].is_uniform;
  }

  /// Warps and pairs are no rows.
  [[nodiscard]] bool is_row_length(ExpressionId id) const {
    return !all_[id].is(Number) || (all_[id].value > 2 && all_[id].value != kWarpSize);
  }

  /// `row * length + column`, where either is a part of a number that was divided.
  std::optional<WrittenRows> from_row_and_column(const Sum& sum, std::int64_t unit) {
    const auto is_column = [&](const Summand& each) { return each.scale == one_ && each.factor == unit; };
    std::vector<ExpressionId> lengths;
    std::optional<ExpressionId> row;
    for (const Summand& down : sum.varying) {
      if (is_column(down) || down.factor % unit != 0 || down.factor == 0) continue;
      // As in `blockIdx.x * 64 + column`, where the block only has a part of a row.
      if (all_[down.atom].form == Expression::Form::Position) continue;
      const ExpressionId length = all_.join(Multiply, down.scale, all_.number(std::abs(down.factor / unit)));
      const auto agrees = [&](ExpressionId part) {
        if (!is_part(part)) return false;
        const ExpressionId divisor = *all_[part].right;
        return divisor == length || (all_[length].is(Argument) && all_[divisor].is(Argument));
      };
      const bool has_column = std::ranges::any_of(sum.varying, [&](const Summand& across) {
        return is_column(across) && (agrees(across.atom) || (agrees(down.atom) && all_[down.atom].is(Divide)));
      });
      if (has_column && (!row || all_[length].is(Argument)) && (!all_[length].is(Number) || all_[length].value > 2))
        row = length;
      if (is_part(down.atom)) lengths.push_back(length);
    }
    if (!row) return std::nullopt;
    std::erase(lengths, *row);
    return WrittenRows{unit, *row, lengths.size() == 1 ? std::optional(lengths[0]) : std::nullopt};
  }

  /// The index is a number that is elsewhere divided into a row and a column.
  std::optional<WrittenRows> from_whole_number(const Sum& sum, std::int64_t unit) {
    for (const auto& [whole, divisor] : splits_) {
      if (!is_row_length(divisor)) continue;
      std::vector<Summand> scaled = sum_of(all_, whole).varying;
      for (Summand& each : scaled)
        each.factor = all_[all_.join(Multiply, all_.number(each.factor), all_.number(unit))].value;
      if (scaled != sum.varying) continue;
      if (const auto rest = splits_.find(all_.join(Remainder, whole, divisor)); rest != splits_.end())
        return WrittenRows{unit, rest->second, divisor};
      const auto rows = wraps_.find(all_.join(Divide, whole, divisor));
      return WrittenRows{
          unit, divisor,
          rows != wraps_.end() ? std::optional(all_.join(Multiply, divisor, rows->second)) : std::nullopt};
    }
    return std::nullopt;
  }

  Expressions& all_;
  ExpressionId one_;
  /// The divisor of each number whose quotient and remainder are both taken, and of each whose remainder is.
  std::map<ExpressionId, ExpressionId> splits_;
  std::map<ExpressionId, ExpressionId> wraps_;
};

}  // namespace

std::optional<UniformAddress> uniform_address(Expressions& expressions, ExpressionId address) {
  const Sum sum = sum_of(expressions, address);
  if (!sum.is_whole || !sum.varying.empty()) return std::nullopt;
  UniformAddress found{.offset = sum.uniform};
  for (const ExpressionId start : sum.starts) {
    if (expressions[start].form != Expression::Form::Address) {
      found.offset = expressions.join(Add, found.offset, start);  // A size_t.
    } else if (!std::exchange(found.symbol, expressions[start].name).empty()) {
      return std::nullopt;
    }
  }
  return found.symbol.empty() ? std::nullopt : std::optional(found);
}

std::vector<IndexPlan> find_written_indices(Expressions& expressions) {
  IndexReader reader(expressions);
  std::vector<IndexPlan> plans;
  const std::set addresses(expressions.addresses().begin(), expressions.addresses().end());
  for (const ExpressionId address : addresses) {
    const Sum sum = sum_of(expressions, address);
    const std::optional<WrittenRows> rows = sum.is_whole && sum.starts.size() == 1 ? reader.rows_in(sum) : std::nullopt;
    if (!rows) continue;
    const auto bytes = [&](ExpressionId length) {
      return expressions.formula_of(expressions.join(Multiply, length, expressions.number(rows->unit)));
    };
    const Expression start = expressions[sum.starts[0]];
    const bool is_variable = start.form == Expression::Form::Address;
    IndexPlan plan{.variable = std::string(start.name),
                   .start = expressions.formula_of(is_variable ? sum.uniform : sum.starts[0]),
                   .row_bytes = bytes(rows->row)};
    if (rows->slice) plan.slice_bytes = bytes(*rows->slice);
    plans.push_back(std::move(plan));
  }
  return plans;
}

}  // namespace wg::instrument
