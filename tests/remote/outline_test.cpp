// The outline of a launch comes from another machine as it does from this one.
#include <gmock/gmock.h>

#include "app/remote/remote_runner.h"
#include "core/analysis/launch_outline.h"
#include "core/trace/recording.h"
#include "tests/file/sample_run.h"

namespace wg::test {
namespace {

using RemoteOutline = InFolder;

TEST_F(RemoteOutline, ArrivesWholeAndIsLeftOutIfItMakesNoSense) {
  const auto session =
      app::open_session({.inputs = {put("a.cu", "__global__ void k(int* a) { a[threadIdx.x] = 1; }")},
                         .remote = app::remote::make_runner({.launcher = {"env"}, .backend = WG_BACKEND}),
                         .engine = app::EngineChoice::Cpu,
                         .stdin_file = "/dev/null"});
  Recording run;
  while (!run.end()) {
    session->wait();
    for (Event& event : session->take_events()) run.apply(std::move(event));
  }
  ASSERT_THAT(run.launches(), testing::SizeIs(1)) << run.end()->message;
  LaunchOutline outline = session->build_facts().outline.value();
  EXPECT_EQ(outline.kernel.name, "k");
  EXPECT_EQ(outline.begin.arguments, run.launches()[0].begin.arguments);
  EXPECT_TRUE(outlined_run(run, outline, *run.device()).has_value());
  outline.kernel.file = 1;
  EXPECT_FALSE(outlined_run(run, outline, *run.device()).has_value());
}

}  // namespace
}  // namespace wg::test
