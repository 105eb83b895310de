// Runs whole programs on the CPU engine. Each programs/NAME.txt is what NAME.cu printed on a real GPU.
#pragma once

#include "core/system/files.h"
#include "core/system/temp_folder.h"
#include "tests/engines/on_engine.h"

namespace wg::test {

using testing::AllOf;
using testing::HasSubstr;

class CpuRuntime : public OnEngine {
 protected:
  static std::filesystem::path program(const std::string& name) {
    return std::filesystem::path(WG_SOURCE_DIR) / "tests/runtime/programs" / name;
  }

  [[nodiscard]] std::filesystem::path path(const std::filesystem::path& name) const { return folder_.path() / name; }

  std::filesystem::path put(const std::filesystem::path& name, std::string_view text) {
    write_file(path(name), text);
    return path(name);
  }

  const RunEnd& run(const std::vector<std::filesystem::path>& sources) {
    options.inputs.assign(sources.begin() + 1, sources.end());
    options.build.cache_folder = path("cache");
    OnEngine::run(sources.front());
    return *recording.end();
  }

  [[nodiscard]] std::string diagnostics() const {
    std::string text;
    for (const Diagnostic& each : recording.diagnostics()) {
      text += each.file_name + ":" + std::to_string(each.line) + ": " + each.message + "\n";
    }
    return text;
  }

  std::string output_of(const std::vector<std::filesystem::path>& sources) {
    const RunEnd& end = run(sources);
    EXPECT_EQ(end, RunEnd{}) << end.message << diagnostics() << printed(OutputStream::Stderr);
    return printed();
  }

  std::string refusal_of(const std::vector<std::filesystem::path>& sources) {
    const RunEnd& end = run(sources);
    EXPECT_EQ(end.outcome, Outcome::CouldNotRun);
    return end.message;
  }

  /// Those of the run, each after its line.
  [[nodiscard]] std::string findings() const {
    std::string text;
    for (const Finding& each : recording.findings())
      text += std::to_string(each.lines.at(0)) + ": " + each.message + "\n";
    return text;
  }

  void expect_as_on_gpu(const std::string& name) {
    EXPECT_EQ(output_of({program(name + ".cu")}), read_file(program(name + ".txt")));
  }

 private:
  TempFolder folder_;
};

}  // namespace wg::test
