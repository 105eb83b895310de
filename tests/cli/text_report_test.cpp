// What the text report says of spills, and of totals that leave traffic out.
#include <gmock/gmock.h>

#include "app/cli/report.h"
#include "core/speed/timeline/run_timeline.h"
#include "tests/file/sample_run.h"

namespace wg::test {
namespace {

/// Of one launch that has a shared load and a spill, and then these.
std::string report_with(const std::vector<Notice>& notices) {
  std::vector<Event> events = sample_start();
  std::vector<Site>& sites = std::get<Kernel>(events.back()).sites;
  sites = {{.kind = SiteKind::Load, .space = Space::Shared, .bytes = 4},
           {.kind = SiteKind::Store, .space = Space::Local, .bytes = 4, .is_spill = true}};
  Counts counts = sample_counts(1);
  counts.sites = {{.site = 0, .space = Space::Shared, .tally = {8, 256, 8, 8}},
                  {.site = 1, .space = Space::Local, .tally = {2, 64, 8, 8}}};
  events.insert(events.end(), {sample_launch(1), counts});
  events.insert(events.end(), notices.begin(), notices.end());
  Recording recording;
  for (Event& event : events) recording.apply(std::move(event));
  SpeedModel speeds(recording);
  return app::cli::text_report(speeds, timeline_of(recording));
}

TEST(TextReport, NamesSpillsAndGivesNoCleanZeroWhereTrafficIsLeftOut) {
  using testing::HasSubstr;
  const std::string exact = "  shared load: 8 requests, 8 wavefronts (1.0 a request), 0 bank conflicts\n";
  EXPECT_THAT(report_with({}), testing::AllOf(HasSubstr(exact), HasSubstr("a request); all for register spills\n")));
  EXPECT_THAT(report_with({{.launch = 1, .kind = NoticeKind::Uncounted, .is_only_inexact = true}}), HasSubstr(exact));
  EXPECT_THAT(
      report_with({{.launch = 1, .kind = NoticeKind::Uncounted}}),
      HasSubstr("  shared load: at least 8 requests, 8 wavefronts (1.0 a request), at least 0 bank conflicts\n"));
}

}  // namespace
}  // namespace wg::test
