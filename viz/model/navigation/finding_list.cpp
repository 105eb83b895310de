#include "viz/model/navigation/finding_list.h"

#include <algorithm>
#include <cctype>

#include "core/analysis/arrays/element_names.h"
#include "core/analysis/arrays/elements.h"
#include "core/analysis/races/moments.h"
#include "core/explain/findings.h"
#include "core/trace/array_offset.h"

namespace wg::viz {
namespace {

bool has_word(std::string_view text, std::string_view word) {
  const auto is_letter = [&](std::size_t at) {
    return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
  };
  for (std::size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
    if (!is_letter(at - 1) && !is_letter(at + word.size())) return true;
  }
  return false;
}

}  // namespace

void FindingList::update(const Recording& recording, const Launch& launch) {
  const std::array<std::size_t, 5> known{recording.findings().size(), launch.findings.size(), launch.traces.size(),
                                         launch.arrays.size(), launch.counts && launch.counts->complete ? 1U : 0U};
  if (launch_ == &launch && known_ == known) return;
  std::optional<Finding> before;
  if (launch_ == &launch && open_) before = all_[*open_];
  kernel_ = &recording.kernel_of(launch);
  launch_ = &launch;
  known_ = known;
  all_ = findings_of(recording, launch);
  all_.insert(all_.end(), recording.findings().begin(), recording.findings().end());
  std::ranges::stable_sort(all_, std::greater(), &Finding::severity);
  // Advice is worded anew from each trace that arrives.
  const auto same = std::ranges::find_if(all_, [&](const Finding& now) {
    return before && (now == *before || (now.severity == Severity::Advice && now.kind == before->kind &&
                                         now.file == before->file && now.lines == before->lines));
  });
  open(same - all_.begin(), moment_);
}

void FindingList::open(std::optional<std::size_t> index, std::size_t moment) {
  open_ = index && *index < all_.size() ? index : std::nullopt;
  events_.clear();
  if (!open_) return;
  for (const Moment& each : opened()->moments) {
    const auto trace = launch_->traces.find(each.block());
    events_.push_back(trace == launch_->traces.end() ? std::nullopt : event_of(*kernel_, trace->second, each));
  }
  moment_ = moment < events_.size() ? moment : 0;
}

const Array* array_meant(const Launch& launch, const Finding& finding, const Moment& moment) {
  if (finding.kind != FindingKind::OutOfBounds) {
    const std::optional<std::size_t> index = array_at(launch.arrays, moment.space(), moment.address());
    return index ? &launch.arrays[*index] : nullptr;
  }
  // An overrun often lands in or nearer to another array. Only the engine knows which was meant, and names it.
  const Array* meant = nullptr;
  for (const Array& array : launch.arrays) {
    if (array.space != moment.space() || array.name.empty() || !has_word(finding.message, array.name)) continue;
    const std::int64_t offset = offset_in(array, moment.address());
    const std::int64_t size = array.element_bytes != 0 && offset % array.element_bytes == 0 ? array.element_bytes : 1;
    const std::string element = declared_element_text(array, moment.address(), 1);
    if (finding.message.find(element.substr(0, element.rfind(']'))) == std::string::npos &&
        !has_word(finding.message, std::to_string(offset / size)))
      continue;
    // A name such as "a" or "in" may be a word of the sentence, and its index may be a thread's number.
    if (meant == nullptr || moment.address() - meant->base < meant->bytes) meant = &array;
  }
  return meant;
}

}  // namespace wg::viz
