// How a racing thread changes a value, as its source tells.
#include "core/analysis/motion/update_form.h"

#include <gtest/gtest.h>

namespace wg {
namespace {

TEST(UpdateForm, IsKnownOnlyWhereTheTextLeavesNoDoubt) {
  for (const char* text : {"count[0] += 1;", "(*count)++;", "--n;", "if (x > 0) bins[v % 4] = bins[v % 4] + 2;"})
    EXPECT_EQ(update_form(text, 1, 1), UpdateForm::Adds) << text;
  for (const char* text : {"x[0] *= 3;", "x[0] = x[0] * k;"})
    EXPECT_EQ(update_form(text, 1, 1), UpdateForm::Multiplies) << text;
  for (const char* text :
       {"x[0] = x[0] * 2 + 1;", "x[0] = max(x[0], v);", "x[0] = x[0] + x[0];", "x[0] ^= v;", "x[0] += 1; x[0] *= 2;"})
    EXPECT_EQ(update_form(text, 1, 1), UpdateForm::Unknown) << text;
}

TEST(UpdateForm, LooksAtTheLinesFromTheReadToTheWrite) {
  constexpr const char* kText = "k *= 2;\nint old = *count;  // then *= it\nold = old + 1;\n*count = old;\nk /= 2;";
  EXPECT_EQ(update_form(kText, 2, 4), UpdateForm::Adds);
  EXPECT_EQ(update_form(kText, 1, 4), UpdateForm::Unknown);
}

}  // namespace
}  // namespace wg
