// Trials and their verdicts as words, and how two launches differ, in figures and in sentences.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/explain/headline.h"
#include "core/speed/estimate.h"

namespace wg {

/// Whether it is a trial that differs or failed.
[[nodiscard]] inline bool is_wrong(const Launch& launch) {
  return launch.verdict && launch.verdict->result > Result::Reordered;
}

/// What a trial has shown. With nothing to compare, it ran and wrote no global memory.
enum class Judgement { Same, Differs, Failed, NotJudged, NothingToCompare };
[[nodiscard]] Judgement judgement_of(const Launch& trial);

/// "same", "differs" or "failed"; or "nothing to compare", which is no praise.
[[nodiscard]] Headline verdict_headline(const Launch& trial);
[[nodiscard]] Headline result_headline(Result result);
/// Why no time of these trials can be held against another, as a sentence. Empty if they can.
[[nodiscard]] std::string why_unranked(std::span<const Launch* const> trials);
/// "96 threads", "8 × 32 threads" or "TILE = 16".
[[nodiscard]] std::string variant_name(const LaunchBegin& begin);
/// "75%".
[[nodiscard]] std::string percent_text(double share);
/// "warps", "block slots".
[[nodiscard]] std::string_view resource_name(Resource resource);
/// "warps and registers".
[[nodiscard]] std::string limiter_text(const Occupancy& occupancy);

/// How the time of `launch` stands to that of `reference`, such as "2.1× as fast as", to go between their names. Empty
/// unless both were timed, and neither is wrong, has an error or proves nothing.
[[nodiscard]] std::string speed_relation(const Launch& launch, const Launch& reference);

struct ComparedLaunch {
  const Recording& recording;
  const Launch& launch;
  /// For a launch of an edited program: how its output compares with that before the edit, if that is known.
  const Verdict* edit = nullptr;
  /// Null if it has no estimate.
  std::shared_ptr<const Speed> speed;
};

/// What a side is called within a sentence, and at the start of one: a kernel's name keeps its case.
struct SideName {
  std::string inside;
  std::string opening;
};
/// By what tells them apart: the edit, the kernel, the constant or shape, or the launch's number.
[[nodiscard]] std::array<SideName, 2> side_names(const ComparedLaunch& a, const ComparedLaunch& b);

/// Why it is wrong, if it is.
[[nodiscard]] std::optional<std::string> fault_of(const ComparedLaunch& side);

/// Whether both schedules were measured, so that they can be played against each other on one clock. The length of a
/// simulated one says nothing about speed.
[[nodiscard]] bool share_a_clock(const Recording& a, const Recording& b);

struct Figure {
  struct Value {
    double amount = 0;
    std::string text = "–";  ///< A dash where it is not known.
  };
  std::string label;
  Space space = Space::None;
  Value a;
  Value b;
};

/// Those that at least one side has. A wrong side has no time here.
[[nodiscard]] std::vector<Figure> compare_figures(const ComparedLaunch& a, const ComparedLaunch& b);
/// Sentences that call the sides by their names, the weightiest first. Never empty.
[[nodiscard]] std::vector<Headline> compare_in_words(const ComparedLaunch& a, const ComparedLaunch& b);

}  // namespace wg
