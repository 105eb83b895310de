// Reads the branches of the optimised kernel as the source's conditions.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "core/explain/story.h"
#include "core/trace/recording.h"

namespace wg {

struct BranchWords {
  /// "i < n". Empty where the line has none that can be read.
  std::string condition;
  /// Whether the lanes that jump are those for which it is true, if that can be told.
  std::optional<bool> jumps_if;
  /// What the lanes that do not jump, and those that do, are called: "true" and "false", or else where they go.
  std::string staying = "one way";
  std::string jumping = "the other way";
};

/// "true for 10 lanes, false for 2".
[[nodiscard]] std::string outcome_text(const BranchWords& words, const TraceEvent& event);
/// A branch's story, in those words.
[[nodiscard]] Story with_words(Story story, const BranchWords& words, const TraceEvent& event);

/// The compiler inverts, splits and merges conditions. So a side is only called true where the twin's threads say so,
/// or where its lanes go straight on to code that only a true condition leads to.
class BranchReader {
 public:
  /// All must outlive this.
  BranchReader(const Recording& recording, const Launch& launch, const BlockTrace& trace);
  BranchReader(const BranchReader&) = delete;
  BranchReader& operator=(const BranchReader&) = delete;
  ~BranchReader();

  /// The event must be a branch.
  [[nodiscard]] BranchWords words(EventId id);
  /// Just the condition, which takes no pass over the trace.
  [[nodiscard]] std::string condition(const Site& site) const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace wg
