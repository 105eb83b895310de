// The CPU engine against what a real GPU printed and recorded. `./run measure` remakes those files.
#include "core/file/recording_reader.h"
#include "core/system/files.h"
#include "core/system/temp_folder.h"
#include "tests/agreement/differences.h"
#include "tests/engines/on_engine.h"

namespace wg::test {

using namespace app;

EngineChoice engine_under_test() { return EngineChoice::Cpu; }

namespace {

namespace fs = std::filesystem;

fs::path here(const std::string& path) { return fs::path(WG_SOURCE_DIR) / "tests/cpu" / path; }

class Measured : public OnEngine, public testing::WithParamInterface<std::string> {
 protected:
  void expect_what_the_gpu_printed(const std::string& name) {
    run_cleanly(here("programs/" + name + ".cu"));
    EXPECT_EQ(printed(), read_file(here("programs/" + name + ".txt")));
  }
};

using Printed = Measured;

TEST_P(Printed, IsWhatAGpuPrints) { expect_what_the_gpu_printed(GetParam()); }

INSTANTIATE_TEST_SUITE_P(Forms, Printed, testing::Values("memory_forms", "warp_forms", "control", "maths"),
                         [](const auto& test) { return test.param; });

class DebugCode : public Measured {};

TEST_F(DebugCode, PrintsTheSame) {
  options.build.debug = true;
  expect_what_the_gpu_printed("control");
}

class Traces : public Measured {};

TEST_P(Traces, EqualThoseOfAGpu) {
  Recording on_gpu;
  read_recording(here("recordings/" + GetParam() + ".wgr"), [&](Event event) { on_gpu.apply(std::move(event)); });
  ASSERT_FALSE(on_gpu.device().value().simulated);
  const TempFolder folder;
  for (const SourceFile& file : on_gpu.files()) write_file(folder.path() / file.name, file.text);
  run_cleanly(folder.path() / on_gpu.info().program);
  EXPECT_EQ(differences(on_gpu, recording), "");
}

INSTANTIATE_TEST_SUITE_P(Recorded, Traces,
                         testing::Values("coalescing", "convolve", "histogram", "matmul", "private_array", "reduce",
                                         "saxpy", "surprises", "transpose", "random"),
                         [](const auto& test) { return test.param; });

TEST(Differences, AreFoundInOneValueAndInOneMask) {
  const auto read = [](const std::function<void(WarpTrace&)>& change) {
    Recording recording;
    read_recording(here("recordings/reduce.wgr"), [&](Event event) {
      if (auto* trace = std::get_if<BlockTrace>(&event)) change(trace->warps.back());
      recording.apply(std::move(event));
    });
    return recording;
  };
  const Recording whole = read([](WarpTrace&) {});
  const Recording other_value = read([](WarpTrace& warp) { ++warp.values.at(40); });
  const Recording parted = read([](WarpTrace& warp) {
    const TraceEvent exit = warp.events.back();
    warp.events.pop_back();
    for (const LaneMask half : {0xffffU, 0xffff0000U})
      warp.events.emplace_back(exit.clock(), exit.site(), half, 0, 0, 0, 0, Space::None);
  });
  EXPECT_THAT(difference(whole, other_value, 0, Likeness::EachLane), testing::HasSubstr("warp 7, lane 8"));
  EXPECT_EQ(difference(whole, parted, 0, Likeness::EachLane), "");
  EXPECT_THAT(difference(whole, parted, 0, Likeness::WholeWarps), testing::HasSubstr("mask 0000ffff"));
}

}  // namespace
}  // namespace wg::test
