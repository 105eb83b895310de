#include "app/gui/teaching/lesson_rerun.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/format/extension.h"
#include "core/system/files.h"
#include "cuda_backend/build/inputs/includes.h"

namespace wg::app {
namespace {

namespace fs = std::filesystem;

/// Leaves room for headers in folders above the program's own.
constexpr const char* kProgramFolder = "a/b/c";

std::vector<fs::path> write_sources(const Recording& recording, const fs::path& root) {
  std::set<fs::path> included;
  for (const SourceFile& file : recording.files()) {
    for (const build::Include& include : build::includes_in(file.text))
      included.insert(fs::path(include.name).filename());
  }
  std::vector<fs::path> written;
  for (const SourceFile& file : recording.files()) {
    const fs::path name = (fs::path(kProgramFolder) / file.name).lexically_normal();
    if (name.is_absolute() || *name.begin() == "..")
      throw LessonError(fmt::format("The source file {} lies outside the program's folder.", file.name));
    fs::create_directories((root / name).parent_path());
    write_file(root / name, file.text);
    constexpr std::array kUnits{".cu", ".cpp", ".cc", ".cxx", ".c"};
    const bool is_included = !written.empty() && included.contains(name.filename());
    if (std::ranges::count(kUnits, lower_extension(name)) > 0 && !is_included) written.push_back(root / name);
  }
  if (written.empty()) throw LessonError("The recording holds no source file to run.");
  return written;
}

/// What the command line has set stays.
void take_build(build::BuildOptions& build, const LessonRun& run) {
  const auto name_of = [](const std::string& define) { return define.substr(0, define.find('=')); };
  for (const std::string& define : run.defines) {
    if (std::ranges::count(build.defines, name_of(define), name_of) == 0) build.defines.push_back(define);
  }
  build.debug = build.debug || run.debug;
  build.launch = {.kernel = run.form_kernel, .values = run.form_values, .fills = run.form_fills};
}

}  // namespace

void note_build(LessonRun& run, const build::BuildOptions& build) {
  run.defines = build.defines;
  run.debug = build.debug;
  run.form_kernel = build.launch.kernel;
  run.form_values = build.launch.values;
  run.form_fills = build.launch.fills;
}

LessonRerun::LessonRerun(const LessonBundle& bundle, const std::string& run, SessionOptions options,
                         const SessionOpener& opener) {
  const LessonRun& how = bundle.lesson.runs.at(run);
  const Recording& recorded = *bundle.recordings.at(run);
  options.inputs = write_sources(recorded, folder_.path());
  options.program_arguments = how.arguments;
  take_build(options.build, how);
  options.stdin_file = "/dev/null";
  options.record_to.clear();
  if (how.needs_gpu) {
    options.engine = EngineChoice::Gpu;
    options.gpu_profile.reset();
  } else if (!how.profile.empty()) {
    options.engine = EngineChoice::Cpu;
    options.gpu_profile = how.profile;
  }
  options.engine_settings.stop_at_launches = false;
  options.engine_settings.kernel_pattern = how.kernels;
  options.engine_settings.keep_arrays = true;
  // Nothing can be asked of this run later, so it waits for the twin if the lesson may show variables.
  const auto has_steps = [](const Launch& launch) { return !launch.steps.blocks.empty(); };
  options.engine_settings.steps =
      std::ranges::any_of(recorded.launches(), has_steps) ? UnaskedSteps::Always : UnaskedSteps::IfReady;
  for (const LessonStep& step : bundle.lesson.steps) {
    const Dim3 grid = step.run == run ? recorded.launches()[step.place.launch - 1].begin.grid : Dim3{};
    if (step.place.block && *step.place.block < grid.volume())
      options.engine_settings.trace_blocks.push_back(grid.position_of(*step.place.block));
  }
  session_ = opener(std::move(options));
}

std::shared_ptr<const Recording> LessonRerun::update() {
  for (Event& event : session_->take_events()) recording_->apply(std::move(event));
  return recording_;
}

}  // namespace wg::app
