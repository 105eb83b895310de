// The first picture of a file with no main function comes before its disassembly, and tells nothing that changes later.
#include "core/analysis/launch_outline.h"
#include "tests/build/toolkit_helpers.h"
#include "tests/engines/on_engine.h"

namespace wg::test {
namespace {

class Outline : public OnEngine {
 protected:
  /// nvdisasm does not start until the outline is there.
  LaunchOutline run_with_outline(const char* kernel) {
    const WatchedToolkit toolkit({{"nvdisasm", WatchedToolkit::wait_for("outlined")}});
    const TempFolder cache;
    options.build.cache_folder = cache.path();
    options.build.launch.kernel = kernel;
    std::optional<LaunchOutline> outline;
    int kernels = 0;
    run(program("kernels_only.cu"), [&](const Event& event, Session& session) {
      kernels += std::holds_alternative<Kernel>(event) ? 1 : 0;
      if (outline) return;
      outline = session.build_facts().outline;
      if (outline) toolkit.note("outlined");
    });
    EXPECT_EQ(kernels, 1) << recording.end()->message;
    return outline.value();
  }
};

TEST_F(Outline, IsTheLaunchThatTheEngineThenMakes) {
  for (const char* name : {"scale", "course::block_sums", "row_sums"}) {
    SCOPED_TRACE(name);
    const LaunchOutline outline = run_with_outline(name);
    const Recording early = outlined_run(recording, outline, *recording.device()).value();
    const Launch& first = early.launches().at(0);
    EXPECT_EQ(early.files(), recording.files());
    EXPECT_FALSE(first.counts.has_value());

    LaunchBegin made = launch(1).begin;
    made.suggested_threads = made.max_threads = made.max_dynamic_shared_bytes = made.host_thread = made.call = 0;
    made.host_ns = 0;
    EXPECT_EQ(first.begin.arguments, made.arguments);
    EXPECT_TRUE(*first.begin.occupancy == *made.occupancy);
    EXPECT_TRUE(first.begin == made);

    Kernel whole = recording.kernel_of(launch(1));
    EXPECT_THAT(whole.name, testing::StartsWith(name));
    EXPECT_THAT(whole.sass->text, testing::HasSubstr("STG"));
    EXPECT_GT(totals(1).global_store.requests, 0);
    whole.sites.clear();
    whole.ptx = nullptr;
    whole.sass = nullptr;
    EXPECT_TRUE(early.kernel_of(first) == whole);
  }
}

TEST_F(Outline, OfALaunchThatCannotRunIsNotShown) {
  options.build.launch.values[kBlockField] = "2048";
  const LaunchOutline outline = run_with_outline("scale");
  EXPECT_EQ(launch(1).findings.at(0).kind, FindingKind::InvalidLaunch);
  EXPECT_FALSE(outlined_run(recording, outline, *recording.device()).has_value());
}

}  // namespace
}  // namespace wg::test
