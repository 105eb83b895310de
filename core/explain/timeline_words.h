// The host's calls, and where a run's time goes, in words.
#pragma once

#include <string>

#include "core/explain/headline.h"
#include "core/speed/timeline/call_arrays.h"

namespace wg {

/// Such as "Copies take 9 times as long as the kernel".
[[nodiscard]] Headline time_headline(const RunTimeline& timeline);

/// "measured" or "estimated".
[[nodiscard]] const char* time_source(const RunTimeline& timeline);

/// "default stream", "stream 2" or "graph branch 2".
[[nodiscard]] std::string stream_name(const HostCall& call);

/// Such as "Line 9: cudaMemcpy copies 4 KiB from h to d on the GPU". `index` is into the timeline's calls.
[[nodiscard]] std::string call_sentence(const Recording& recording, const RunTimeline& timeline,
                                        const CallArrays& arrays, std::size_t index);

}  // namespace wg
