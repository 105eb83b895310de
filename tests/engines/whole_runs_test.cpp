// What a run says of itself: its limits, and what the build has to warn of.
#include "core/format/wgr.h"
#include "core/system/files.h"
#include "core/system/temp_folder.h"
#include "tests/engines/on_engine.h"

namespace wg::test {
namespace {

using testing::HasSubstr;
using testing::Not;
using WholeRuns = OnEngine;

TEST_F(WholeRuns, PastTheLastRecordedLaunchTheProgramRunsOnAndTheRestAreCounted) {
  options.program_arguments = {"60000"};
  options.engine_settings.kernel_pattern = "none";
  run_cleanly(program("long_runs.cu"));
  EXPECT_EQ(printed(), "60000 in 4 bytes\n");
  EXPECT_EQ(recording.launches().size(), wgr::kMaxLaunches);
  EXPECT_EQ(recording.end()->unrecorded_launches, 10'000U);
  EXPECT_THAT(recording.diagnostics().back().message, HasSubstr("runs on unrecorded"));
}

TEST_F(WholeRuns, AFormatThatAGpuLacksIsWarnedOfInDeviceCodeOnly) {
  options.program_arguments = {"1"};
  for (const bool debug : {false, true}) {
    options.build.debug = debug;
    run_cleanly(program("long_runs.cu"));
    ASSERT_EQ(recording.diagnostics().size(), 2U);
    const Diagnostic& first = recording.diagnostics()[0];
    EXPECT_EQ(std::tie(first.severity, first.file_name, first.line), std::tuple(Severity::Warning, "long_runs.cu", 7));
    EXPECT_THAT(first.message, testing::AllOf(HasSubstr("support %zu"), HasSubstr("use %llu")));
    EXPECT_EQ(recording.diagnostics()[1].line, 12U);
    EXPECT_THAT(recording.diagnostics()[1].message, HasSubstr("support %hhx"));
  }
}

TEST_F(WholeRuns, UnoptimisedCodeIsNotSaidToIndexItsArguments) {
  options.program_arguments = {"1"};
  options.build.debug = true;
  run_cleanly(program("long_runs.cu"));
  EXPECT_THAT(notices(1), Not(HasSubstr("indexes an array")));
}

TEST_F(WholeRuns, AnEditThatTheCompilerDoesNotSeeIsRefused) {
  const TempFolder folder;
  const std::filesystem::path header = folder.path() / "value.h";
  const std::filesystem::path source = folder.path() / "a.cu";
  write_file(header, "#define VALUE 1\n");
  options.build.overlays[header] = "#define VALUE 2\n";
  const std::string kernel = "\"\n__global__ void k(int* out) { *out = VALUE; }";
  write_file(source, "#include \"value.h" + kernel);
  run_cleanly(source);
  EXPECT_THAT(printed(), HasSubstr("(sum 2)"));
  write_file(source, "#include \"" + header.string() + kernel);
  run(source);
  EXPECT_THAT(recording.end()->message, HasSubstr("value.h is included by its absolute path"));
}

}  // namespace
}  // namespace wg::test
