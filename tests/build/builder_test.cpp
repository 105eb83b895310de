// Builds with the real toolkit. The programs launch nothing, so they run without a GPU.
#include "cuda_backend/build/builder.h"

#include <gmock/gmock.h>
#include <xxhash.h>

#include <cstring>
#include <set>

#include "cuda_backend/build/toolkit/toolkit.h"
#include "cuda_backend/plan/plan.h"
#include "tests/build/planned_program.h"
#include "tests/build/toolkit_helpers.h"
#include "tests/file/sample_run.h"

namespace wg::wire {

static std::ostream& operator<<(std::ostream& out, const DiagnosticT& diagnostic) {
  return out << diagnostic.file_name << ':' << diagnostic.line << ": " << diagnostic.message;
}

}  // namespace wg::wire

namespace wg::test {

using namespace build;

namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::SizeIs;
using testing::ThrowsMessage;
using testing::UnorderedElementsAre;

class Builder : public InFolder {
 protected:
  PlannedProgram build(BuildOptions options) {
    events.clear();
    options.cache_folder = path("cache");
    return build_and_plan(options, [this](Event event) { events.push_back(std::move(event)); });
  }

  /// Builds a kernel with a toolkit in which `tool` fails on arguments that match the shell's `pattern`.
  PlannedProgram build_with_failing(const std::string& tool, const std::string& pattern, Target target) {
    const WatchedToolkit toolkit(
        {{tool, "case \"$*\" in " + pattern + ") echo 'ptxas error : no room' >&2; exit 1;; esac"}});
    return build(
        {.sources = {put("main.cu",
                         "#include <cstdio>\n__global__ void k(int* p) { *p = 1; }\nint main() { puts(\"ran\"); }")},
         .target = target});
  }

  [[nodiscard]] std::vector<std::string> source_names() const {
    const Sources sources = only<Sources>(events).back();
    std::vector<std::string> names;
    names.reserve(sources.files.size());
    for (const SourceFile& file : sources.files) names.push_back(file.name);
    return names;
  }

  std::vector<Event> events;
};

std::string output_of(const BuiltProgram& program) { return run_to_end({.executable = program.executable}).out; }

auto says(Severity severity, const std::string& file, std::uint32_t line, const std::string& words) {
  return AllOf(Field(&Diagnostic::severity, severity), Field(&Diagnostic::file_name, file),
               Field(&Diagnostic::line, line), Field(&Diagnostic::message, HasSubstr(words)));
}

/// The hashes of the fat binaries in a program, as the hook computes them.
std::set<std::uint64_t> embedded_hashes(const BuiltProgram& program) {
  const std::string bytes = read_file(program.executable);
  const std::string magic("\x50\xED\x55\xBA\x01\x00\x10\x00", 8);
  std::set<std::uint64_t> hashes;
  for (std::size_t at = bytes.find(magic); at != std::string::npos; at = bytes.find(magic, at + 1)) {
    std::uint64_t body_bytes = 0;
    std::memcpy(&body_bytes, &bytes[at + magic.size()], sizeof body_bytes);
    const std::string image = bytes.substr(at, 16 + body_bytes);
    hashes.insert(XXH3_64bits(image.data(), image.size()));
  }
  return hashes;
}

TEST_F(Builder, AnH100TakesWhatOnlyItsVariantHas) {
  const PlannedProgram program =
      build({.sources = {put("main.cu",
                             "__global__ void k() { asm volatile(\"wgmma.fence.sync.aligned;\"); }\nint main() {}")}});
  EXPECT_THAT(only<Diagnostic>(events), IsEmpty());
  EXPECT_EQ(program.plans.size(), 1);
}

TEST_F(Builder, OddNamesAndDefinitionsReachTheProgramUnchanged) {
  const std::filesystem::path top = "it's $HOME, \"é\" `x`";
  put(top / "common/lo é.cuh", "\n__device__ inline int second(int* p) { return p[1]; }\n");
  put(top / "in,c/decl.h", "int from_cpp();\nextern \"C\" int from_c();\n");
  const auto main =
      put(top / "src/m$a\"i,n.cu",
          "\xEF\xBB\xBF// caf\xE9\r\n"
          "#include <cstdio>\r\n#include <decl.h>\r\n#include \"../common/lo é.cuh\"\r\n"
          "__global__ void copy(int* p) { p[0] = second(p); }\r\n"
          "#undef SIZE\r\nint SIZE = 5;\r\n"
          "int main() { printf(\"%s %s %d\", __FILE__, TEXT, from_cpp() + from_c() + PLAIN + SIZE); }\r\n");
  const PlannedProgram program =
      build({.sources = {main, put(top / "src/a.cpp", "int from_cpp() { return SIZE; }"),
                         put(top / "src/a.c", "int from_c(void) { int new = 20; return new; }"),
                         put(top / "src/no_kernels.cu", "int unused;")},
             .include_folders = {path(top / "in,c")},
             .defines = {R"x(TEXT="a,b $(c) \\")x", "PLAIN=300", "SIZE=(1 << 12)"}});

  EXPECT_EQ(output_of(program), "m$a\"i,n.cu a,b $(c) \\ 4421");
  EXPECT_THAT(only<Diagnostic>(events), IsEmpty());
  ASSERT_THAT(source_names(),
              ElementsAre("m$a\"i,n.cu", "a.cpp", "a.c", "no_kernels.cu", "../in,c/decl.h", "../common/lo é.cuh"));
  EXPECT_THAT(names_in(top / "src"), SizeIs(4));

  ASSERT_THAT(program.plans, SizeIs(1));
  EXPECT_THAT(embedded_hashes(program), Contains(program.plans[0].original_hash));
  EXPECT_THAT(program.plans[0].image, testing::StartsWith("\x50\xED"));
  std::set<std::pair<int, std::uint32_t>> places;
  for (const Site& site : program.plans[0].kernels.at(0).kernel->sites) places.emplace(site.file, site.line);
  EXPECT_THAT(places, IsSupersetOf({std::pair(0, 5U), std::pair(5, 2U)}));
}

TEST_F(Builder, IsCachedUntilSomethingThatItReadChanges) {
  const auto make_library = [this](const std::string& value) {
    const auto source = put("lib/n.cpp", "int number() { return " + value + "; }");
    ASSERT_TRUE(
        run_to_end({.executable = find_toolkit().nvcc, .arguments = {"-lib", source, "-o", path("lib/libnumber.a")}})
            .succeeded());
  };
  make_library("1");
  put("include/word.h", "#warning old\n#define WORD \"first\"\n");
  const BuildOptions options{.sources = {put("src/main.cpp",
                                             "#include <cstdio>\n#include \"word.h\"\nint number();\n"
                                             "int main() { printf(\"%s %d\", WORD, number()); }")},
                             .include_folders = {path("include")},
                             .library_folders = {path("lib")},
                             .libraries = {"number"}};
  EXPECT_FALSE(build(options).from_cache);

  const BuiltProgram again = build(options);
  EXPECT_TRUE(again.from_cache);
  EXPECT_EQ(output_of(again), "first 1");
  EXPECT_THAT(source_names(), ElementsAre("main.cpp", "../include/word.h"));
  EXPECT_THAT(only<Diagnostic>(events), ElementsAre(says(Severity::Warning, "../include/word.h", 1, "old")));

  put("include/word.h", "#define WORD \"edited\"\n");
  EXPECT_EQ(output_of(build(options)), "edited 1");
  put("src/word.h", "#define WORD \"nearer\"\n");
  EXPECT_EQ(output_of(build(options)), "nearer 1");
  make_library("2");
  EXPECT_EQ(output_of(build(options)), "nearer 2");
}

TEST_F(Builder, ErrorsAppearAtTheirLineWithTheSources) {
  put("helper.h", "\n\n__device__ int broken() { return missing; }\n");
  const auto main = put("main.cu", "#include \"helper.h\"\nint main() {}\n");
  const auto sort = put("sort.cpp", "#include <algorithm>\nstruct S {};\n\nvoid f(S* s) { std::sort(s, s + 2); }\n");
  EXPECT_THAT([&] { build({.sources = {main, sort}}); }, ThrowsMessage<BuildError>(HasSubstr("did not compile")));
  EXPECT_THAT(source_names(), ElementsAre("main.cu", "sort.cpp", "helper.h"));
  EXPECT_THAT(only<Diagnostic>(events), AllOf(Contains(says(Severity::Error, "helper.h", 3, "missing")),
                                              Contains(says(Severity::Error, "sort.cpp", 4, "operator<"))));
}

TEST_F(Builder, AnUndefinedFunctionIsReportedWhereItIsCalled) {
  const auto main = put("main.cpp", "int nowhere();\nint main() {\n  return nowhere();\n}\n");
  EXPECT_THAT([&] { build({.sources = {main}}); }, ThrowsMessage<BuildError>(HasSubstr("did not link")));
  EXPECT_THAT(only<Diagnostic>(events), ElementsAre(says(Severity::Error, "main.cpp", 3, "nowhere()")));
}

TEST_F(Builder, ACallIntoAnotherUnitMakesOneRelocatableModule) {
  const PlannedProgram program = build(
      {.sources = {put("main.cu", "__device__ int f(int*);\n__global__ void a(int* p) { *p = f(p); }\nint main() {}"),
                   put("f.cu", "__device__ int f(int* p) { return p[1]; }\n__global__ void b(int* p) { *p = 1; }")}});
  ASSERT_THAT(only<Diagnostic>(events), IsEmpty());
  ASSERT_THAT(program.plans, SizeIs(1));
  EXPECT_THAT(embedded_hashes(program), Contains(program.plans[0].original_hash));
  std::vector<std::string> kernels;
  for (const KernelPlan& kernel : program.plans[0].kernels) kernels.push_back(kernel.kernel->name);
  EXPECT_THAT(kernels, UnorderedElementsAre("a", "b"));
}

TEST_F(Builder, AModuleThatCannotBeAssembledRunsUntouched) {
  const PlannedProgram program = build_with_failing("nvcc", "*_probed.ptx*", Target::Gpu);
  EXPECT_THAT(only<Diagnostic>(events), ElementsAre(says(Severity::Warning, "main.cu", 0, "no room")));
  EXPECT_THAT(program.plans, IsEmpty());
  EXPECT_EQ(output_of(program), "ran\n");
}

TEST_F(Builder, AModuleThatCannotBePlannedForTheCpuIsAnError) {
  EXPECT_THAT([&] { build_with_failing("nvdisasm", "*", Target::Cpu); },
              ThrowsMessage<BuildError>(AllOf(HasSubstr("device code of main.cu"), HasSubstr("no room"))));
}

TEST_F(Builder, ACancelledBuildIsNotCached) {
  std::stop_source stop;
  const BuildOptions options{.sources = {put("main.cpp", "int main() {}")}, .cache_folder = path("cache")};
  const auto stop_at_link = [&stop](const Event& event) {
    const auto* progress = std::get_if<Progress>(&event);
    if (progress != nullptr && progress->text == "Linking") stop.request_stop();
  };
  EXPECT_THROW(std::ignore = build_and_plan(options, stop_at_link, stop.get_token()), Cancelled);
  EXPECT_FALSE(build(options).from_cache);
}

}  // namespace
}  // namespace wg::test
