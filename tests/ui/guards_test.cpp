// One real run of tiny and large launches: which branches pass for guards, and whether every view of it can be read.
#include "core/analysis/costs/guards.h"

#include <cctype>

#include "tests/ui/driver.h"
#include "tests/ui/real_run.h"
#include "viz/views/view_list.h"

namespace wg {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

Recording run_of_guards() { return run_on_cpu("ui/programs/guards.cu"); }

void go_to_launch(Driver& driver, std::uint32_t launch) {
  driver.type(std::to_string(launch));
  driver.press(ImGuiKey_Enter);
}

TEST(Guards, AreToldFromRealDivergenceAndNotDrawnAsWaste) {
  const Recording run = run_of_guards();
  ASSERT_EQ(run.launches().size(), 14);
  for (const Launch& launch : run.launches() | std::views::take(13)) {
    const Kernel& kernel = run.kernel_of(launch);
    const std::uint64_t splits = totals_of(kernel, *launch.counts).branch.cost;
    EXPECT_GT(splits, 0) << kernel.name << ": the counts stay as they are";
    EXPECT_EQ(Guards(kernel, launch).splits(), kernel.name.starts_with("guard") ? splits : 0) << kernel.name;
  }
  const auto headline = [&](std::size_t number) {
    return headline_of(run.kernel_of(run.launches()[number - 1]), run.launches()[number - 1]).text;
  };
  EXPECT_EQ(headline(1), "no wasted traffic") << "28 of its 32 lanes are idle";
  EXPECT_EQ(headline(4), "no wasted traffic") << "each of its warps splits";
  EXPECT_EQ(headline(12), "divergent branches");
  EXPECT_EQ(headline(14), "37% idle lanes");

  Driver driver(false, 1366, 768);
  driver.press(ImGuiKey_W);
  driver.feed(events_of(run));
  constexpr Rect kPicture{620, 200, 1300, 790};
  go_to_launch(driver, 1);
  driver.press(ImGuiKey_RightBracket);
  EXPECT_THAT(driver.screen(), AllOf(HasSubstr("block 2"), HasSubstr("only a guard holds lanes back")));
  for (const ImGuiKey key : {ImGuiKey_W, ImGuiKey_B, ImGuiKey_RightArrow, ImGuiKey_G}) {
    driver.press(key);
    EXPECT_EQ(driver.pixels_of(Theme{}.waste, kPicture), 0) << driver.screen();
  }
  EXPECT_THAT(driver.screen(),
              AllOf(HasSubstr("3 blocks run on 3 of the 132 SMs"), HasSubstr("SM 0"), HasSubstr("SM 2")));
  EXPECT_THAT(driver.screen_with("Costs"), AllOf(HasSubstr("split by guards"), Not(HasSubstr("Divergent"))));
  go_to_launch(driver, 8);
  driver.press(ImGuiKey_W);
  EXPECT_THAT(driver.screen(), HasSubstr("Warp 0 splits once"));
  EXPECT_GT(driver.pixels_of(Theme{}.waste, kPicture), 100);
  EXPECT_THAT(driver.screen_with("Costs"), HasSubstr("Divergent"));
}

void expect_readable(Driver& driver, const std::string& name) {
  driver.look(name);
  std::vector<std::string> small;
  for (const DrawnText& drawn : driver.canvas().drawn_texts()) {
    const auto letters = std::ranges::count_if(drawn.text, [](unsigned char byte) { return std::isalpha(byte) != 0; });
    const bool has_words = letters > 6 && drawn.text.find(' ') != std::string::npos;
    if (drawn.font.size + 0.01F < (has_words ? font::kSmall.size : font::kTiny.size)) small.push_back(drawn.text);
  }
  EXPECT_THAT(small, testing::IsEmpty()) << name;
}

TEST(EveryView, HasAHeadlineAndNoTextThatIsSmallOrCutOnAProjector) {
  Driver driver(false, 1366, 768);
  driver.feed(events_of(run_of_guards()));
  for (const std::uint32_t launch : {1, 2, 3}) {
    go_to_launch(driver, launch);
    for (const ViewInfo& view : built_in_views().all()) {
      const std::string name = fmt::format("calm-{}-{}", launch, view.id.word());
      driver.press(static_cast<ImGuiKey>(ImGuiKey_A + view.key - 'A'), 1,
                   view.needs_shift ? ImGuiMod_Shift : ImGuiMod_None);
      expect_readable(driver, name);
      const auto is_headline = [](const DrawnText& drawn) {
        return drawn.font.face == Face::Bold && Rect{620, 74, 1300, 72}.contains(drawn.bounds.center());
      };
      EXPECT_TRUE(std::ranges::any_of(driver.canvas().drawn_texts(), is_headline)) << name;
      for (const char* page : kDrawerPageNames) {
        driver.show_details(page);
        expect_readable(driver, name + "-" + page);
      }
      driver.hide_details();
    }
  }
}

}  // namespace
}  // namespace wg
