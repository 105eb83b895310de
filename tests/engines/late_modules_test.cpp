// A module that the build knew nothing of gets its kernels and sources in the middle of the run.
#include "app/session/local/engine_choice.h"
#include "app/session/local/program_run.h"
#include "cuda_backend/build/builder.h"
#include "cuda_backend/build/planning/module_service.h"
#include "cuda_backend/profile/profile.h"
#include "tests/build/toolkit_helpers.h"
#include "tests/engines/on_engine.h"

namespace wg::test {
namespace {

using LateModules = OnEngine;

TEST_F(LateModules, OfALibraryThatIsOpenedAfterALaunchAreCountedAtTheirOwnLines) {
  const ChosenEngine engine = choose_engine(options);
  const TempFolder folder;
  const std::filesystem::path library = folder.path() / "opened.so";
  const ModuleCode late =
      compile_module(program("opened_library.cu"), engine.arch,
                     {"-shared", "-Xcompiler=-fPIC", "-cudart=none", "--no-device-link", "-o", library});

  const build::BuildOptions build{.sources = {program("opens_library.cu")},
                                  .arch = engine.arch,
                                  .target = engine.profile ? build::Target::Cpu : build::Target::Gpu};
  const EventSink record = [this](Event event) { recording.apply(std::move(event)); };
  build::ModuleService service(build, record, {}, {});
  const build::BuiltProgram built = build::build_program(build, service, record);
  ProgramSetup setup{.process = {.executable = built.executable, .arguments = {library}},
                     .modules = [&](const ModuleRequest& request) { return service.plan(request); },
                     .settings = {.stop_at_launches = true}};
  if (engine.profile) setup.process.environment[kProfileVariable] = *engine.profile;

  CommandQueue commands;
  const auto hand_over_at_first_stop = [&](const Event& event) {
    record(event);
    if (!std::holds_alternative<Stopped>(event)) return;
    EXPECT_THAT(recording.files(), testing::SizeIs(1));
    service.add(late, toolchain_for(engine.arch));
    commands.push(Resume{.stop_again = false});
  };
  const RunEnd end = run_program(std::move(setup), commands, hand_over_at_first_stop, {});

  EXPECT_EQ(end, RunEnd{}) << end.message;
  EXPECT_EQ(printed(), "189\n");
  ASSERT_THAT(recording.launches(), testing::SizeIs(3));
  const Kernel& kernel = recording.kernel_of(launch(2));
  EXPECT_EQ(kernel.name, "triple");
  EXPECT_EQ(kernel.parameters.at(0).name, "numbers");
  ASSERT_EQ(kernel.file, 1);
  EXPECT_EQ(recording.files().at(1).name, "opened_library.cu");
  EXPECT_EQ(totals_on_line(2, {1, 3}).global_load.requests, 2);
  EXPECT_EQ(totals_on_line(2, {1, 3}).global_store.cost, 8);
  EXPECT_EQ(launch(3).begin.kernel, launch(1).begin.kernel);
  EXPECT_EQ(totals_on_line(3, {0, 6}).global_store.requests, 1);
}

}  // namespace
}  // namespace wg::test
