#include "cuda_backend/build/toolkit/disassembler.h"

#include <gmock/gmock.h>

#include "cuda_backend/instrument/facts/machine_code.h"
#include "tests/file/sample_run.h"

namespace wg::test {
namespace {

using namespace build;

constexpr const char* kSource = WG_SOURCE_DIR "/tests/build/programs/calls.cu";

class Disassembler : public InFolder {
 protected:
  std::string cubin(const std::string& arch, std::vector<std::string> flags) {
    flags.insert(flags.end(), {"-cubin", "-lineinfo", "-arch=" + arch, "-o", path("a.cubin"), kSource});
    const ToolResult built = run_to_end(
        {.executable = toolkit.nvcc, .arguments = flags, .environment = {{"NVCC_CCBIN", find_host_compiler(toolkit)}}});
    EXPECT_TRUE(built.succeeded()) << built.err;
    return read_file(path("a.cubin"));
  }

  /// All that the build takes from a disassembly.
  static std::string as_read(const std::string& disassembly) {
    std::string text;
    for (const auto& [function, code] : instrument::parse_disassembly(disassembly)) {
      for (const instrument::MachineInstruction& one : code)
        text += function + " " + std::to_string(one.ptx_line) + " " + one.label + " " + one.text + "\n";
    }
    return text;
  }

  Toolkit toolkit = find_toolkit();
  SpareDisassembler spare;
};

TEST_F(Disassembler, StartedAheadTellsWhatNvdisasmDoesOfTheWholeCubin) {
  for (const char* arch : {"sm_75", "sm_90", "sm_120"}) {
    const auto waiting = spare.take(toolkit, arch);
    const std::string quick = as_read(waiting->disassemble(cubin(arch, {"-Xptxas=--entry=mixed"}), {}).value());
    EXPECT_THAT(quick, testing::HasSubstr("$mixed$_Z5ratiof"));
    EXPECT_EQ(quick,
              as_read(run_to_end({.executable = toolkit.nvdisasm, .arguments = {"-gp", "-c", path("a.cubin")}}).out));
  }
}

TEST_F(Disassembler, StartedAheadDeclinesWhatItCannotTell) {
  EXPECT_FALSE(
      WaitingDisassembler(toolkit, "sm_90").disassemble(cubin("sm_90", {"-rdc=true", "-Xptxas=--entry=mixed"}), {}));
  const std::string two_kernels = cubin("sm_90", {});
  EXPECT_FALSE(WaitingDisassembler(toolkit, "sm_90").disassemble(two_kernels, {}));
  EXPECT_FALSE(WaitingDisassembler(toolkit, "sm_90").disassemble(two_kernels.substr(0, 100), {}));
}

}  // namespace
}  // namespace wg::test
