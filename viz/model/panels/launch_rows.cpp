#include "viz/model/panels/launch_rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/explain/wording.h"

namespace wg::viz {
namespace {

constexpr std::uint32_t kMinRepeats = 3;
constexpr std::uint32_t kMaxPeriod = 8;
constexpr std::size_t kMaxDetails = 14;

struct Words {
  const char* verb;
  const char* one;
  const char* many;
  const char* where;
};

/// By HostCallKind, of the calls on device memory but for a library's.
constexpr std::array<Words, 6> kWords{{{"allocate", "allocation", "allocations", ""},
                                       {"free", "free", "frees", ""},
                                       {"copy", "copy", "copies", " to GPU"},
                                       {"copy", "copy", "copies", " to host"},
                                       {"copy to", "copy", "copies", " on GPU"},
                                       {"fill", "fill", "fills", ""}}};
static_assert(kWords.size() == static_cast<std::size_t>(HostCallKind::Fill) + 1);

std::string call_text(const HostCall& call, std::string_view name) {
  constexpr Words kOfLibrary{"library work on", "library call", "library calls", ""};
  const Words& words = call.kind == HostCallKind::Library ? kOfLibrary : kWords[static_cast<std::size_t>(call.kind)];
  if (!name.empty()) return fmt::format("{} {}{}", words.verb, name, words.where);
  return fmt::format("{} {}{}", grouped(call.calls), call.calls == 1 ? words.one : words.many, words.where);
}

/// The host's own name for a pointer is not known, so it gets that of the parameter in a neighbouring launch.
std::string name_of(const Recording& recording, const HostCall& call, std::uint32_t after) {
  if (call.kind == HostCallKind::Library) return call.label;
  if (!call.name.empty() || call.base == 0) return call.name;
  const bool looks_back = call.kind == HostCallKind::CopyToHost || call.kind == HostCallKind::Free;
  for (const std::uint32_t launch : {looks_back ? after : after + 1, looks_back ? after + 1 : after}) {
    if (launch < 1 || launch > recording.launches().size()) continue;
    for (const Array& array : recording.launches()[launch - 1].arrays) {
      if (array.space == Space::Global && array.base == call.base) return array.name;
    }
  }
  return {};
}

/// The calls after the launches from `first` up to, but without, `end`.
void add_host_row(std::vector<ListRow>& rows, const Recording& recording, std::uint32_t first, std::uint32_t end) {
  HostRow row{first, end - first > 1};
  for (std::uint32_t launch = first; launch < end; ++launch) {
    for (const HostCall& call : recording.host_calls_after(launch)) {
      auto sum = std::ranges::find(row.sums, call.kind, &HostCall::kind);
      if (sum == row.sums.end()) sum = row.sums.insert(sum, HostCall{.kind = call.kind, .calls = 0});
      sum->calls += call.calls;
      sum->bytes += call.bytes;
    }
  }
  if (!row.sums.empty()) rows.emplace_back(std::move(row));
}

std::optional<Severity> gravest(const Launch& launch) {
  if (launch.findings.empty()) return std::nullopt;
  return std::ranges::max_element(launch.findings, {}, &Finding::severity)->severity;
}

}  // namespace

std::vector<ListRow> list_rows(const Recording& recording) {
  const auto& launches = recording.launches();
  // A launch that went wrong must not hide among its good repeats.
  const auto alike = [&](std::size_t a, std::size_t b) {
    return launches[a].begin.kernel == launches[b].begin.kernel && gravest(launches[a]) == gravest(launches[b]);
  };
  std::vector<ListRow> rows;
  add_host_row(rows, recording, 0, 1);
  for (std::uint32_t index = 0; index < launches.size();) {
    std::uint32_t period = 1;
    std::uint32_t length = 1;
    for (std::uint32_t tried = 1; tried <= kMaxPeriod && index + length < launches.size(); ++tried) {
      std::uint32_t run = tried;
      while (index + run < launches.size() && alike(index + run, index + run - tried)) ++run;
      if (run < kMinRepeats * tried || run <= length) continue;
      period = tried;
      length = run;
    }
    for (std::uint32_t i = 0; i < period; ++i)
      rows.emplace_back(LaunchRow{index + 1 + i, (length - i + period - 1) / period, period});
    add_host_row(rows, recording, index + 1, index + length);
    index += length;
    add_host_row(rows, recording, index, index + 1);
  }
  return rows;
}

std::string host_row_text(const Recording& recording, const HostRow& row, bool names) {
  std::string text;
  for (const HostCall& sum : row.sums) {
    std::string list;
    for (const HostCall& call : recording.host_calls_after(row.after)) {
      if (!names || row.is_folded || call.kind != sum.kind) continue;
      const std::string name = name_of(recording, call, row.after);
      list = name.empty() || list.empty() ? name : list + ", " + name;
      if (name.empty()) break;
    }
    text += (text.empty() ? "" : " · ") + call_text(sum, list);
  }
  return row.is_folded ? "among them: " + text : text;
}

std::string host_row_details(const Recording& recording, const HostRow& row) {
  const std::span<const HostCall> calls = recording.host_calls_after(row.after);
  std::string text = "What the host did:";
  const auto add = [&](const HostCall& call) {
    text += fmt::format("\n{}, {}", call_text(call, name_of(recording, call, row.after)), bytes_text(call.bytes));
  };
  if (row.is_folded || calls.size() > kMaxDetails) {
    std::ranges::for_each(row.sums, add);
  } else {
    std::ranges::for_each(calls, add);
  }
  return text;
}

}  // namespace wg::viz
