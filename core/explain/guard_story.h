// What is said of a branch that splits a warp only because it is a guard.
#pragma once

#include "core/explain/story.h"

namespace wg {

[[nodiscard]] inline Story guard_story(Story split) {
  split.headline = "A guard";
  split.tone = Tone::Neutral;
  split.sentences = {"It only holds back the threads that lie past the data. They have no work, so nothing is wasted."};
  return split;
}

}  // namespace wg
