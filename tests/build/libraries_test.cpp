// NVIDIA's libraries in a build for the GPU engine. A script takes the place of the package tool, and its packages are
// made here.
#include <gmock/gmock.h>

#include "cuda_backend/build/builder.h"
#include "tests/build/planned_program.h"
#include "tests/build/toolkit_helpers.h"
#include "tests/file/sample_run.h"

namespace wg::test {
namespace {

class GpuLibraries : public InFolder {
 protected:
  void SetUp() override {
    // A whole toolkit has no need to fetch.
    if (toolkit_.has_header("cublas_api.h") || toolkit_.has_header("cufft.h")) GTEST_SKIP() << "needs a lean toolkit";
    const std::string script = R"(#!/bin/sh
echo "$*" >> "$0.calls"
while [ "$1" != --prefix ]; do shift; done
home=$2/targets/x86_64-linux
case $3 in
  libcublas-dev) files="cublas cublasLt" code='int cublasCreate_v2(void** handle) { return 42; }';;
  libcufft-dev) files="cufft cufftw" code='int cufftDestroy(int plan) { return plan; }';;
  *) echo "There is no such package." >&2; exit 1;;
esac
mkdir -p "$2/conda-meta" "$home/lib" "$home/include"
echo "$3" >> "$2/conda-meta/history"
echo 'extern "C" int cufftDestroy(int);' > "$home/include/cufft.h"
for file in $files; do echo "$code" | COMPILER -xc -shared -fPIC - -o "$home/lib/lib$file.so"; done
)";
    const std::size_t at = script.find("COMPILER");
    const std::filesystem::path tool =
        put("tools/micromamba", std::string(script).replace(at, 8, build::find_host_compiler(toolkit_)));
    std::filesystem::permissions(tool, std::filesystem::perms::owner_all);
    put("tools/micromamba.calls", "");
    setenv("PATH", (tool.parent_path().string() + ":" + path_before_).c_str(), 1);
  }
  void TearDown() override { setenv("PATH", path_before_.c_str(), 1); }

  PlannedProgram built(const std::string& text, std::vector<std::string> libraries = {}) {
    return build_and_plan(
        {.sources = {put("main.cpp", text)}, .libraries = std::move(libraries), .cache_folder = path("cache")},
        [](const Event&) {});
  }
  int status_of(const std::string& text, std::vector<std::string> libraries = {}) {
    return run_to_end({.executable = built(text, std::move(libraries)).executable}).status.code;
  }
  [[nodiscard]] std::string fetches() const { return read_file(path("tools/micromamba.calls")); }

 private:
  build::Toolkit toolkit_ = build::find_toolkit();
  std::string path_before_ = environment_variable("PATH");
};

TEST_F(GpuLibraries, CublasIsFetchedOnceAndOnlyForACall) {
  EXPECT_EQ(status_of("#include <cublas_v2.h>\n#include <cublasLt.h>\nint main() { return CUBLAS_OP_T; }", {"cublas"}),
            1);
  EXPECT_EQ(fetches(), "");
  const std::string call = "#include <cublas_v2.h>\nint main() { return cublasCreate(nullptr)";
  EXPECT_EQ(status_of(call + "; }"), 42);
  const std::string first = fetches();
  EXPECT_THAT(first, testing::MatchesRegex("create .*--override-channels --channel conda-forge .* libcublas-dev "
                                           "cuda-version=13.[0-9]+\n"));
  EXPECT_EQ(status_of(call + " + 1; }", {"cublas"}), 43);
  EXPECT_EQ(fetches(), first);
  // The cached program would no longer start.
  std::filesystem::remove_all(path("cache/libraries"));
  EXPECT_EQ(status_of(call + " + 1; }", {"cublas"}), 43);
}

TEST_F(GpuLibraries, AMissingHeaderIsFetchedAndAFailureSaysWhy) {
  EXPECT_EQ(status_of("#include <cufft.h>\nint main() { return cufftDestroy(7); }"), 7);
  EXPECT_THAT(
      [&] { built("#include <cutensor.h>\nint main() {}"); },
      testing::ThrowsMessage<build::BuildError>(testing::AllOf(
          testing::HasSubstr("needs cuTENSOR"), testing::HasSubstr("micromamba failed (There is no such package)"))));
}

TEST_F(GpuLibraries, TheToolkitsOwnAreLinkedOnlyIfTheyAreCalled) {
  const auto links = [&](const std::string& body, const char* file) {
    const PlannedProgram program = built("#include <cuda.h>\n#include <curand.h>\nint main() { " + body + " }");
    return read_file(program.executable).find(file) != std::string::npos;
  };
  EXPECT_TRUE(links("return cuInit(0);", "libcuda.so.1"));
  EXPECT_TRUE(links("return curandGenerateSeeds(nullptr);", "libcurand.so"));
  EXPECT_FALSE(links("", "libcurand.so"));
  EXPECT_EQ(fetches(), "");
}

}  // namespace
}  // namespace wg::test
