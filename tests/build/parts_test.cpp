// The parts of a build that need no compiler.
#include <gmock/gmock.h>

#include "core/system/encodings.h"
#include "cuda_backend/build/cache.h"
#include "cuda_backend/build/driver/driver.h"
#include "cuda_backend/build/inputs/recipe.h"
#include "cuda_backend/build/source_files.h"
#include "cuda_backend/build/toolkit/diagnostics.h"
#include "cuda_backend/build/toolkit/toolkit.h"
#include "tests/file/sample_run.h"

namespace wg::test {
namespace {

using namespace build;

namespace fs = std::filesystem;
using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;
using testing::ThrowsMessage;

TEST(Driver, EachProblemIsToldApart) {
  const auto problem = [](const DriverFacts& facts) { return find_problem(facts).value().kind; };
  EXPECT_EQ(problem({}), GpuProblemKind::NoDriver);
  EXPECT_EQ(problem({true, 12080, "", GpuIdentity{"H100", 9, 0}}), GpuProblemKind::OldDriver);
  EXPECT_EQ(problem({true, 13000, "unknown error"}), GpuProblemKind::DriverFailed);
  EXPECT_EQ(problem({true, 13000}), GpuProblemKind::NoDevice);
  EXPECT_EQ(problem({true, 13000, "", GpuIdentity{"V100", 7, 0}}), GpuProblemKind::OldDevice);
}

TEST(Driver, TuringAndLaterAreUsable) {
  EXPECT_FALSE(find_problem({true, 13000, "", GpuIdentity{"T4", 7, 5}}));
  EXPECT_FALSE(find_problem({true, 13010, "", GpuIdentity{"RTX 5090", 12, 0}}));
  EXPECT_EQ((GpuIdentity{"RTX 5090", 12, 0}.arch()), "sm_120");
}

class Toolkits : public InFolder {
 protected:
  fs::path install(const fs::path& name, const std::string& version) {
    for (const char* tool : {"nvcc", "nvdisasm", "cuobjdump"})
      fs::permissions(put(name / "bin" / tool, ""), fs::perms::owner_all);
    put(name / "include/cuda_runtime_api.h", "#define CUDART_VERSION  " + version + "\n");
    put(name / "lib64/libcudart.so", "");
    return path(name / "bin");
  }
};

TEST_F(Toolkits, AnOldOneIsPassedOverOrNamed) {
  const fs::path old_bin = install("old", "12040");
  EXPECT_EQ(find_toolkit({old_bin, install("new", "13010")}).nvdisasm, path("new/bin/nvdisasm"));
  EXPECT_THAT([&] { return find_toolkit({old_bin}); },
              ThrowsMessage<BuildError>(HasSubstr("version 12, which is too old")));
}

TEST_F(Toolkits, WhatIsMissingIsNamed) {
  EXPECT_THAT([&] { return find_toolkit({path("")}); }, ThrowsMessage<BuildError>(HasSubstr("No CUDA toolkit")));
  const fs::path bin = install("part", "13000");
  fs::remove(bin / "nvdisasm");
  EXPECT_THAT([&] { return find_toolkit({bin}); }, ThrowsMessage<BuildError>(HasSubstr("lacks nvdisasm")));
}

class Flags : public InFolder {
 protected:
  Recipe with(std::vector<std::string> flags) {
    return make_recipe({.sources = {put("a.cu", "")}, .nvcc_flags = std::move(flags)});
  }
};

TEST_F(Flags, TheArchitectureIsTheGpusOwn) {
  const Recipe other = with({"-arch=sm_60", "-gencode", "arch=compute_80,code=[sm_80,compute_80]", "-arch sm_100a"});
  EXPECT_EQ(other.arch, "sm_90a");
  EXPECT_THAT(other.flags, IsEmpty());
  const auto arch_with = [&](const char* flag) {
    return make_recipe({.sources = {put("a.cu", "")}, .nvcc_flags = {flag}, .arch = "sm_120"}).arch;
  };
  EXPECT_EQ(arch_with("-gencode=arch=compute_120a,code=sm_120a"), "sm_120a");
  EXPECT_EQ(arch_with("-arch=sm_90a"), "sm_120");
}

TEST_F(Flags, AreSortedByWhatTheBuildDoesWithThem) {
  const Recipe recipe = with({"--std c++20", "-G", "--relocatable-device-code=true", "-Xptxas -O1", "--use_fast_math",
                              "-lm,z", "-lineinfo", "-DNAME=\"a b\"", "-I/some where"});
  EXPECT_EQ(recipe.standard, "c++20");
  EXPECT_TRUE(recipe.debug);
  EXPECT_TRUE(recipe.relocatable);
  EXPECT_THAT(recipe.flags, ElementsAre("-Xptxas=-O1", "--use_fast_math"));
  EXPECT_THAT(recipe.libraries, ElementsAre("m", "z"));
  EXPECT_THAT(recipe.defines, ElementsAre("NAME=\"a b\""));
  EXPECT_THAT(recipe.include_folders, ElementsAre("/some where"));
}

TEST_F(Flags, ThatCannotBePassedOnAreRefusedByName) {
  EXPECT_THAT([&] { with({"-Xcompiler", "$(date)"}); }, ThrowsMessage<BuildError>(HasSubstr("$(date)")));
  EXPECT_THAT([&] { with({"-la;b"}); }, ThrowsMessage<BuildError>(HasSubstr("a;b")));
  EXPECT_THAT([&] { with({"-ptx"}); }, ThrowsMessage<BuildError>(HasSubstr("-ptx is not supported")));
  EXPECT_THAT([&] { with({"-std"}); }, ThrowsMessage<BuildError>(HasSubstr("-std needs a value")));
}

TEST(SourceText, ReadsTheSameHoweverItWasSaved) {
  const std::string wanted = "// é\nx\n";
  EXPECT_EQ(displayable_text("\xEF\xBB\xBF// é\r\nx\r\n"), wanted);
  EXPECT_EQ(displayable_text("// \xE9\rx\r"), wanted);
  EXPECT_EQ(displayable_text("\xFF\xFE/\0/\0 \0\xE9\0\r\0\n\0x\0\n\0"s), wanted);
  EXPECT_EQ(displayable_text("\xFE\xFF\0/\0/\0 \0\xE9\0\n\0x\0\n"s), wanted);
}

TEST(SourceNames, NeverSpellOutAnAbsolutePath) {
  const SourceFiles files("/home/ada/course/week1", {}, {});
  EXPECT_EQ(files.name_of("/home/ada/course/week1/lib/a.h"), "lib/a.h");
  EXPECT_EQ(files.name_of("/home/ada/course/common/book.h"), "../common/book.h");
  EXPECT_EQ(files.name_of("/home/bob/b.h"), "b.h");
  EXPECT_EQ(SourceFiles("/tmp", {}, {}).name_of("/home/ada/c.h"), "c.h");
}

TEST(ToolMessages, OfEveryToolAreRead) {
  std::vector<std::string> found;
  for (const auto& [diagnostic, origins] : parse_tool_messages(R"(my (1).cu(7): warning #177-D: variable "u" is unused
  int u; // x.cu(1): error: only an excerpt
      ^

Remark: The warnings can be suppressed with "-diag-suppress <warning-number>"
a.cu:3:10: fatal error: y.h: No such file or directory
compilation terminated.
ptxas info    : Used 8 registers
ptxas error   : Entry function '_Z3bigPf' uses too much shared data
ptxas fatal   : Ptx assembly aborted due to errors
/usr/bin/ld: a.o: in function `main':
a.cu:9:(.text+0x5): undefined reference to `f()'
(.text+0x20): undefined reference to `main'
/usr/bin/ld: cannot find -lnope: No such file or directory
collect2: error: ld returned 1 exit status
1 error detected in the compilation of "a.cu".
)")) {
    found.push_back((diagnostic.severity == Severity::Error ? "E " : "W ") + diagnostic.file_name + ":" +
                    std::to_string(diagnostic.line) + " " + diagnostic.message);
  }
  EXPECT_THAT(found, ElementsAre("W my (1).cu:7 variable \"u\" is unused", "E a.cu:3 y.h: No such file or directory",
                                 "E :0 Entry function 'big(float*)' uses too much shared data",
                                 "E a.cu:9 undefined reference to `f()'", "E :0 the program has no main function",
                                 "E :0 cannot find -lnope: No such file or directory"));
}

class Cache : public InFolder {
 protected:
  static CacheKey key(const char* text) {
    CacheKey key;
    key.add(text);
    return key;
  }

  void store(const char* name) {
    put("products/program", std::string(1000, 'x'));
    cache.store(key(name), path("products"), {}, fs::file_time_type::clock::now());
  }

  /// Room for two entries.
  BuildCache cache{path("cache"), 2500};
};

TEST_F(Cache, EvictsWhatWasUsedLongestAgoButNothingInUse) {
  const auto age = [this](const char* name, int hours) {
    std::optional<CacheEntry> entry = cache.find(key(name));
    fs::last_write_time(entry.value().folder, fs::file_time_type::clock::now() - std::chrono::hours(hours));
    return entry;
  };
  store("running");
  const auto in_use = age("running", 3);
  store("old");
  age("old", 2);
  store("recent");
  age("recent", 1);
  store("new");
  EXPECT_FALSE(cache.find(key("old")));
  for (const char* name : {"running", "recent", "new"}) EXPECT_TRUE(cache.find(key(name))) << name;
}

TEST_F(Cache, ASubfolderKeepsNoMoreEntriesThanItsLimit) {
  const BuildCache small = cache.subfolder("small", 1 << 20, 2);
  const std::array names{"a", "b", "c", "d"};
  for (const char* name : names)
    small.store(key(name), [](const fs::path& entry) { write_file(entry / "content", "x"); });
  EXPECT_EQ(std::ranges::count_if(names, [&](const char* name) { return small.find(key(name)).has_value(); }), 2);
}

TEST_F(Cache, ADamagedEntryIsReplaced) {
  store("a");
  write_file(cache.find(key("a")).value().folder / "program", "");
  EXPECT_FALSE(cache.find(key("a")));
  store("a");
  EXPECT_TRUE(cache.find(key("a")));
}

TEST_F(Cache, TwoRunsThatStoreOneBuildLeaveOneEntry) {
  store("a");
  store("a");
  EXPECT_THAT(names_in("cache"), SizeIs(1));
}

TEST_F(Cache, ABuildWhoseHeaderWasEditedMeanwhileIsNotKept) {
  put("products/program", "x");
  cache.store(key("a"), path("products"), {put("a.h", "")}, fs::file_time_type::clock::now() - std::chrono::hours(1));
  EXPECT_FALSE(cache.find(key("a")));
}

using Scratch = InFolder;

TEST_F(Scratch, FoldersOfKilledRunsAreRemovedAndLiveOnesKept) {
  put("warpglass-scratch-abcdef/left.o", "");
  put("someone-elses/file", "");
  const TempFolder first(path(""));
  const TempFolder second(path(""));
  EXPECT_THAT(names_in(), testing::UnorderedElementsAre("someone-elses", first.path().filename().string(),
                                                        second.path().filename().string()));
}

}  // namespace
}  // namespace wg::test
