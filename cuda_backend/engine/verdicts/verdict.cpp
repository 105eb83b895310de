#include "cuda_backend/engine/verdicts/verdict.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/analysis/arrays/components.h"
#include "core/explain/wording.h"
#include "core/trace/site_traits.h"
#include "cuda_backend/plan/symbols.h"

namespace wg::engine {
namespace {

using probes::DifferenceSums;
using probes::ElementLayout;

constexpr std::uint64_t kMaxParts = 1024;
constexpr std::size_t kMaxExamples = 8;
/// How far past a part's first difference to look for more examples.
constexpr std::uint64_t kExampleReach = 4096;
constexpr std::size_t kMaxNamedArrays = 3;
constexpr double kFewestTerms = 256;
constexpr double kMostTolerance = 1e-3;
/// A launch that reads this many elements for each that it writes folds them, and equal bits may hide a few.
constexpr std::uint64_t kLeastFolding = 8;

/// Where it is not listed, a stand-in.
Array array_for(const Allocation& allocation, std::span<const Array> arrays, std::optional<std::uint32_t> index) {
  if (index) return arrays[*index];
  return {.name = "other memory", .base = allocation.base, .bytes = allocation.bytes, .origin = allocation.base};
}

std::optional<std::uint32_t> index_of(const Allocation& allocation, std::span<const Array> arrays) {
  const auto listed = std::ranges::find_if(
      arrays, [&](const Array& array) { return array.space == Space::Global && array.base == allocation.base; });
  return listed != arrays.end() ? std::optional<std::uint32_t>(listed - arrays.begin()) : std::nullopt;
}

DifferenceSums total_of(std::span<const DifferenceSums> parts) {
  DifferenceSums sums;
  for (const DifferenceSums& part : parts) sums.merge(part);
  return sums;
}

/// How two runs differ in one allocation.
struct ArraySums {
  ArraySums(const Outputs& outputs, const Allocation& allocation, const Kernel& kernel, std::span<const Array> arrays);

  std::optional<std::uint32_t> index;
  Array array;
  ElementLayout layout;
  std::vector<DifferenceSums> parts;
  DifferenceSums sums;
};

std::uint32_t capped(std::uint64_t count) {
  return static_cast<std::uint32_t>(std::min<std::uint64_t>(count, UINT32_MAX));
}

/// What the kernel's writes to global memory agree on. Where they do not, words of bits.
Component component_written(const Kernel& kernel, const Array& array) {
  const std::uint32_t known_bytes = size_of_type(array.type);
  if (known_bytes != 0) {
    const Site whole{.bytes = known_bytes, .component_bytes = std::gcd(known_bytes, 8U)};
    return component_of(whole, &array);
  }
  std::optional<Component> agreed;
  for (const Site& site : kernel.sites) {
    const bool writes = traits_of(site).writes;
    if (!writes || (site.space != Space::Global && site.space != Space::Generic)) continue;
    const Component component = component_of(site, nullptr);
    if (agreed && (agreed->type != component.type || agreed->bytes != component.bytes)) return {};
    agreed = component;
  }
  return agreed.value_or(Component());
}

ElementLayout layout_of(const Kernel& kernel, const Array& array) {
  const Component component = component_written(kernel, array);
  ElementLayout layout;
  const std::uint64_t places = array.base | array.origin | array.bytes | component.bytes;
  layout.bytes = 1U << std::countr_zero(places);
  layout.is_float = component.is_float() && layout.bytes == component.bytes;
  layout.count = array.bytes / layout.bytes;
  layout.per_part = (layout.count + kMaxParts - 1) / kMaxParts;
  return layout;
}

ArraySums::ArraySums(const Outputs& outputs, const Allocation& allocation, const Kernel& kernel,
                     std::span<const Array> arrays)
    : index(index_of(allocation, arrays)),
      array(array_for(allocation, arrays, index)),
      layout(layout_of(kernel, array)),
      parts(outputs.sums(allocation, layout)),
      sums(total_of(parts)) {}

/// Rounding errors add up like a random walk, so two orders of n terms differ by about sqrt(n) / 6 epsilons. A sum that
/// has cancelled to nearly nothing keeps the error of its terms, for which the array's mean magnitude stands.
bool is_rounding(const DifferenceSums& sums, const ElementLayout& layout, const LaunchSummary& own) {
  if (!layout.is_float || sums.changed != sums.differing() || sums.written == 0) return false;
  const auto written = static_cast<double>(sums.written);
  const double terms = std::max(static_cast<double>(own.most_lanes) / written, kFewestTerms);
  const double epsilon =
      layout.bytes == sizeof(float) ? std::numeric_limits<float>::epsilon() : std::numeric_limits<double>::epsilon();
  const double tolerance = std::min(epsilon * std::sqrt(terms), kMostTolerance);
  return sums.worst_share <= tolerance || sums.worst_gap <= tolerance * sums.magnitudes / written;
}

std::vector<ElementDifference> examples_of(const Outputs& outputs, const Allocation& allocation, const Array& array,
                                           const ElementLayout& layout, std::span<const DifferenceSums> parts) {
  const auto origin = static_cast<std::int64_t>((array.origin - array.base) / layout.bytes);
  std::vector<ElementDifference> examples;
  const auto add = [&](std::uint64_t index, probes::Element expected, probes::Element actual) {
    if (expected == actual || examples.size() == kMaxExamples) return;
    examples.emplace_back(static_cast<std::int64_t>(index) - origin, expected.bits, actual.bits, expected.written != 0,
                          actual.written != 0);
  };
  for (std::size_t part = 0; part < parts.size() && examples.size() < kMaxExamples; ++part) {
    if (parts[part].differing() == 0) continue;
    const std::uint64_t first = ~parts[part].first_inverted;
    outputs.visit(allocation, layout, first,
                  std::min({first + kExampleReach, (part + 1) * layout.per_part, layout.count}), add);
  }
  return examples;
}

std::string difference_text(const std::string& name, const DifferenceSums& sums, const ElementLayout& layout,
                            std::string_view subject) {
  std::vector<std::string> deeds;
  if (sums.missing > 0) deeds.push_back(fmt::format("leaves {} unwritten", counted(sums.missing, "element")));
  if (sums.extra > 0)
    deeds.push_back(fmt::format("writes {} that the program does not", counted(sums.extra, "element")));
  if (sums.changed > 0) {
    const bool is_finite = layout.is_float && sums.worst_gap < DifferenceSums::kBoundless;
    const bool is_close = layout.is_float && sums.worst_share < 0.01;
    deeds.push_back(fmt::format("writes other values to {}{}", counted(sums.changed, "element"),
                                is_close    ? fmt::format(" (off by up to {:.2g} of their size)", sums.worst_share)
                                : is_finite ? fmt::format(" (off by up to {:.2g})", sums.worst_gap)
                                            : ""));
  }
  return fmt::format("In ‘{}’, this {} {}.", name, subject, fmt::join(deeds, " and "));
}

}  // namespace

std::vector<DifferenceSums> Outputs::sums(const Allocation& array, const ElementLayout& layout) const {
  std::vector<DifferenceSums> parts(layout.parts());
  for (std::uint64_t part = 0; part < parts.size(); ++part) {
    const std::uint64_t first = part * layout.per_part;
    visit(array, layout, first, std::min(first + layout.per_part, layout.count),
          [&](std::uint64_t index, probes::Element expected, probes::Element actual) {
            parts[part].add(layout, index, expected, actual);
          });
  }
  return parts;
}

bool can_reorder(const Kernel& kernel) {
  return std::ranges::any_of(kernel.sites, [](const Site& site) {
    return site.kind == SiteKind::Atomic || traits_of(site).synchronises != Synchronises::Nothing ||
           site.space == Space::Shared;
  });
}

UnreadInput::UnreadInput(const Outputs& reads, const Kernel& kernel, std::span<const Array> arrays,
                         const std::set<std::uint64_t>& written_bases, std::string_view subject)
    : only_searches_(std::ranges::all_of(kernel.sites, [](const Site& site) {
        return site.kind != SiteKind::Load || site.space != Space::Global || site.only_decides;
      })) {
  std::vector<std::string> sentences;
  for (const Allocation& allocation : reads.written()) {
    const auto [index, array, layout, parts, sums] = ArraySums(reads, allocation, kernel, arrays);
    read_elements_ += sums.written;
    // Scratch space, and flags, are read differently in each shape.
    const bool is_input = !written_bases.contains(allocation.base);
    reads_own_output_ = reads_own_output_ || (!is_input && sums.written > 0);
    if (!is_input || sums.missing == 0) continue;
    if (sentences.size() < kMaxNamedArrays) {
      sentences.push_back(fmt::format("This {} never reads {} of ‘{}’ that the program does.", subject,
                                      counted(sums.missing, "element"), array.name));
    }
    if (!index) continue;
    ArrayDifference& difference = arrays_.emplace_back(ArrayDifference{
        .array = *index, .element_bytes = layout.bytes, .elements_per_part = layout.per_part, .unread = sums.missing});
    for (const DifferenceSums& part : parts) difference.parts.push_back(capped(part.missing));
  }
  message_ = fmt::format("{}", fmt::join(sentences, " "));
}

bool UnreadInput::is_folded_into(std::uint64_t written_elements) const {
  return !reads_own_output_ && read_elements_ >= kLeastFolding * written_elements;
}

Judgement::Judgement(const Outputs& outputs, const Kernel& kernel, const LaunchSummary& own,
                     std::span<const Array> arrays, std::string subject)
    : kernel_(&kernel), subject_(std::move(subject)), verdict_{.checked = true}, most_lanes_(own.most_lanes) {
  std::vector<std::string> sentences;
  DifferenceSums rounded;
  for (const Allocation& allocation : outputs.written()) {
    const auto [index, array, layout, parts, sums] = ArraySums(outputs, allocation, kernel, arrays);
    written_elements_ += sums.written;
    written_bases_.insert(allocation.base);
    if (sums.differing() == 0) continue;

    if (can_reorder(kernel) && is_rounding(sums, layout, own)) {
      rounded.merge(sums);
      verdict_.result = std::max(verdict_.result, Result::Reordered);
    } else {
      verdict_.result = Result::Differs;
      if (sentences.size() < kMaxNamedArrays) sentences.push_back(difference_text(array.name, sums, layout, subject_));
    }
    if (!index) continue;
    ArrayDifference& difference = verdict_.arrays.emplace_back(
        ArrayDifference{.array = *index,
                        .element_bytes = layout.bytes,
                        .changed = sums.changed,
                        .missing = sums.missing,
                        .extra = sums.extra,
                        .elements_per_part = layout.per_part,
                        .examples = examples_of(outputs, allocation, array, layout, parts)});
    for (const DifferenceSums& part : parts) difference.parts.push_back(capped(part.differing()));
  }

  if (verdict_.result == Result::Reordered) {
    sentences.push_back(fmt::format(
        "This {} writes the same elements. {} of them {} by at most {:.2g}, as floats do when they are added in "
        "another order.",
        subject_, grouped(rounded.changed), rounded.changed == 1 ? "differs" : "differ", rounded.worst_gap));
  } else if (verdict_.result == Result::Same) {
    sentences.push_back(
        written_elements_ == 0
            ? fmt::format("Like the program's own launch, this {} writes nothing to global memory.", subject_)
            : fmt::format("This {} writes the same {}, with the same bits, as the program.", subject_,
                          counted(written_elements_, "element")));
  }
  if (!own.first_error.empty())
    sentences.emplace_back("The program's own launch has an error, so its output may be no right answer.");
  verdict_.message = fmt::format("{}", fmt::join(sentences, " "));
}

bool Judgement::depends_on_reads() const {
  const bool may_fold = written_elements_ > 0 && can_reorder(*kernel_) && most_lanes_ >= 2 * written_elements_;
  return verdict_.result == Result::Reordered || (verdict_.result == Result::Same && may_fold);
}

void Judgement::weigh_loose_ends(std::optional<std::size_t> own, std::optional<std::size_t> trial, Dim3 own_grid) {
  const bool is_reduction = own == 1 && written_elements_ > 0 && written_elements_ <= own_grid.volume();
  if (verdict_.result > Result::Reordered || !is_reduction || trial.value_or(0) <= 1) return;
  verdict_.result = Result::Differs;
  verdict_.message = fmt::format(
      "In this {}'s first block, {} in shared memory never {} the result, as when halving skips an element. Its output "
      "is right only with these values.",
      subject_, counted(*trial - 1, "partial result"), *trial == 2 ? "reaches" : "reach");
}

void Judgement::weigh_reads(const Outputs& reads, std::span<const Array> arrays) {
  const UnreadInput unread(reads, *kernel_, arrays, written_bases_, subject_);
  const bool is_same = verdict_.result == Result::Same;
  // With equal bits in every element it is in doubt: a tile may take in a margin.
  if (!unread.counts_against(verdict_.result) || (is_same && !unread.is_folded_into(written_elements_))) return;
  verdict_.result = Result::Differs;
  verdict_.message = unread.message() + (is_same ? " Its output is the same only with these values."
                                                 : " Its output is close, but that is no rounding.");
  verdict_.arrays.insert(verdict_.arrays.begin(), unread.arrays().begin(), unread.arrays().end());
}

}  // namespace wg::engine
