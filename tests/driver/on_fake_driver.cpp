#include "tests/driver/on_fake_driver.h"

#include <dlfcn.h>

#include <filesystem>
#include <fstream>
#include <sstream>
#include <utility>

#include "core/system/temp_folder.h"

namespace wg::test {
namespace {

DriverLog read_log(const std::filesystem::path& path) {
  DriverLog log;
  std::ifstream file(path);
  for (std::string kind, rest; file >> kind >> std::ws && std::getline(file, rest);) {
    std::istringstream words(rest);
    if (kind == "call") ++log.calls[rest];
    if (kind == "violation") log.violations.push_back(rest);
    if (std::string what; kind == "left" && words >> what) words >> log.left[what];
    if (kind != "run") continue;
    KernelRun& run = log.runs.emplace_back();
    words >> run.kernel >> run.pass >> run.shape >> run.resident_blocks >> run.attributes >> run.loaded_sum;
  }
  return log;
}

template <class T>
std::vector<T> without_repeats(const std::vector<KernelRun>& runs, T KernelRun::* field) {
  std::vector<T> values;
  for (const KernelRun& run : runs) {
    if (values.empty() || values.back() != run.*field) values.push_back(run.*field);
  }
  return values;
}

}  // namespace

EngineChoice engine_under_test() { return EngineChoice::Gpu; }

void OnFakeDriver::SetUp() {
  // A library that is loaded already answers to its name, so the session finds this one even beside a real driver.
  ASSERT_NE(dlopen(WG_FAKE_DRIVER, RTLD_NOW), nullptr) << dlerror();
  options.environment["LD_LIBRARY_PATH"] = std::filesystem::path(WG_FAKE_DRIVER).parent_path();
  options.build.library_folders = {WG_FAKE_RUNTIME_DIR};
  options.engine_settings.timeout_seconds = 10;
  options.build.nvcc_flags = {"-no-compress"};
}

void OnFakeDriver::run_unchecked(const std::string& scenario, int number) {
  const TempFolder folder;
  options.environment[fake::kLogVariable] = folder.path() / "log";
  options.program_arguments = {scenario, std::to_string(number)};
  options.engine_settings.stop_at_launches = !commands.empty();
  bool has_stopped = false;
  run(std::filesystem::path(WG_SOURCE_DIR) / "tests/driver/programs/scenarios.cu",
      [&](const Event& event, Session& session) {
        if (on_event) on_event(event, session);
        if (!std::holds_alternative<Stopped>(event) || std::exchange(has_stopped, true)) return;
        for (const Command& command : commands) session.send(command);
        session.send(Resume{.stop_again = false});
      });
  driver = read_log(folder.path() / "log");
}

void OnFakeDriver::run_scenario(const std::string& scenario, int number) {
  run_unchecked(scenario, number);
  std::string messages = recording.end()->message + printed(OutputStream::Stderr);
  for (const Diagnostic& diagnostic : recording.diagnostics()) messages += "\n" + diagnostic.message;
  EXPECT_THAT(driver.violations, testing::IsEmpty());
  ASSERT_EQ(recording.end()->outcome, Outcome::Exited) << messages;
  ASSERT_EQ(recording.end()->exit_code, 0) << messages;
  EXPECT_LE(driver.left.at("largest_buffer"), options.engine_settings.keep_arrays ? 32U << 20 : 1U << 20);
  EXPECT_EQ(driver.left.at("graphs"), 0U);
}

std::uint32_t OnFakeDriver::ask_for_trial(std::uint32_t blocks, std::uint32_t threads, std::uint32_t shared_bytes) {
  const auto trial = static_cast<std::uint32_t>(kFirstTrial + commands.size());
  commands.emplace_back(TryShape{.launch = 1,
                                 .trial = trial,
                                 .grid = {blocks, 1, 1},
                                 .block = {threads, 1, 1},
                                 .dynamic_shared_bytes = shared_bytes,
                                 .detailed = true});
  return trial;
}

std::vector<std::string> OnFakeDriver::passes() const { return without_repeats(driver.runs, &KernelRun::pass); }

std::vector<std::int64_t> OnFakeDriver::loaded_sums() const {
  return without_repeats(driver.runs, &KernelRun::loaded_sum);
}

}  // namespace wg::test
