#include "core/explain/layout_advice.h"

#include <fmt/format.h>

#include "core/analysis/arrays/elements.h"
#include "core/explain/wording.h"

namespace wg {
namespace {

std::string outcome_text(const ArrayRequests& all, std::uint64_t wavefronts, bool conflicts_remain) {
  const char* remainder =
      all.is_of_one_warp ? ", though some conflicts remain in this warp" : ", though some conflicts remain";
  return counted(wavefronts, "wavefront") + (conflicts_remain ? remainder : "");
}

}  // namespace

std::string padding_sentence(const ArrayRequests& all, const Site& site, const Request& request) {
  const std::optional<Padding> padding = find_padding(all, site, request);
  if (!padding) return {};
  const std::string& type = all.array->type;
  // A name such as __half has no plural.
  const std::string_view element =
      type.empty() || type.starts_with('_') || type == "half" ? "element" : std::string_view(type);
  const std::string change =
      row_elements_of(*all.array) != 0 || padding->is_of_strides
          ? fmt::format("rows of {}", counted(padding->row_elements + padding->extra_elements, element))
          : fmt::format("{} of padding after every {}", counted(padding->extra_elements, element),
                        padding->row_elements);
  return fmt::format("With {}: {}.", change, outcome_text(all, padding->wavefronts, padding->conflicts_remain));
}

std::vector<std::string> layout_sentences(const ArrayRequests& all, const Site& site, const Request& request) {
  std::vector<std::string> sentences;
  if (std::string padding = padding_sentence(all, site, request); !padding.empty())
    sentences.push_back(std::move(padding));
  const std::optional<SwizzleAdvice> advice = find_swizzle(all, request);
  if (!advice) return sentences;
  const std::string by_machine =
      all.may_be_laid_out_by_machine
          ? fmt::format(", as a tensor map's swizzle of {} bytes has it", advice->swizzle.span_bytes())
          : "";
  sentences.push_back(fmt::format("{} to lie at {}{}: {}.", sentences.empty() ? "Swizzled" : "Or, swizzled",
                                  swizzle_text(advice->swizzle, *all.array), by_machine,
                                  outcome_text(all, advice->wavefronts, advice->conflicts_remain)));
  return sentences;
}

std::string swizzle_text(const Swizzle& swizzle, const Array& array) {
  const std::uint32_t element = std::max(array.element_bytes, 1U);
  const std::uint64_t row_bytes = row_elements_of(array) * element;
  const bool is_by_rows =
      row_bytes != 0 && swizzle.line_bytes % row_bytes == 0 && row_bytes % swizzle.span_bytes() == 0;
  const auto term = [](char sign, std::uint64_t number) {
    return number <= 1 ? "" : fmt::format(" {} {}", sign, number);
  };
  return fmt::format("{}{} % {}{})", is_by_rows ? "column ^ (row" : "i ^ (i",
                     term('/', swizzle.line_bytes / (is_by_rows ? row_bytes : element)), swizzle.pieces,
                     term('*', swizzle.piece_bytes / element));
}

}  // namespace wg
