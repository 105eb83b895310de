// The terms that the window explains.
#include "core/explain/terms.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <fstream>
#include <iterator>
#include <string>

namespace wg {
namespace {

TEST(Terms, SayWhatTheGlossarySays) {
  std::ifstream file(WG_SOURCE_DIR "/docs/glossary.md");
  std::string glossary(std::istreambuf_iterator<char>(file), {});
  std::erase_if(glossary, [](char sign) { return sign == '`' || sign == '*'; });
  EXPECT_GT(terms().size(), 25);
  for (const GlossaryTerm& term : terms()) {
    EXPECT_NE(glossary.find(fmt::format("| {} | {} |", term.name, term.meaning)), std::string::npos) << term.name;
    EXPECT_TRUE(term.forms.empty() || term.forms.ends_with(',')) << term.name;
  }
}

TEST(Terms, AreFoundInAnyFormButNotInTheProgramsOwnNames) {
  const auto term = [](std::string_view text, std::string_view part) {
    const auto found = term_at(text, text.find(part));
    return found ? fmt::format("{}: {}", found->term->name, text.substr(found->begin, found->end - found->begin)) : "";
  };
  EXPECT_EQ(term("8 × 32 Warps, idle", "rps"), "Warp: Warps");
  EXPECT_EQ(term("two bank conflicts", "bank"), "Bank conflict: bank conflicts");
  EXPECT_EQ(term("4 KiB of shared memory.", "memory"), "Shared memory: shared memory");
  EXPECT_EQ(term("3 wavefronts", "wave"), "Wavefront: wavefronts");
  EXPECT_EQ(term("uncoalesced, line 3", "coal"), "Coalesced: uncoalesced");
  EXPECT_EQ(term("its block's threads", "block"), "Block: block");
  for (const char* text : {"reads ‘tile’", "tile[3]", "my_tile", "tile.x", "tile<<<1, 2>>>", "textile"})
    EXPECT_EQ(term(text, "tile"), "") << text;
  EXPECT_EQ(term("a warp here", " here"), "");
}

}  // namespace
}  // namespace wg
