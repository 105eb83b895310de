// Arrays get the shapes with which kernels index them, and the names and types with which they are declared.
#include <map>

#include "core/analysis/arrays/elements.h"
#include "core/explain/wording.h"
#include "tests/engines/on_engine.h"

namespace wg::test {
namespace {

class Names : public OnEngine {
 protected:
  /// "a 5 × 7, b 10", with "padded" and the channels after those that have them.
  static std::string shapes_in(const Launch& launch) {
    std::map<std::string, std::string> shapes;
    for (const Array& array : launch.arrays) {
      shapes[array.name] = extents_text(array) + (array.row_bytes != 0 ? " padded" : "") +
                           (array.channels > 1 ? " of " + std::to_string(array.channels) : "");
    }
    std::string text;
    for (const auto& [name, shape] : shapes) text += (text.empty() ? "" : ", ") + name + " " + shape;
    return text;
  }

  /// "float a[32]" for each that is in that space and has no parts.
  [[nodiscard]] std::vector<std::string> declarations_in(std::size_t number, Space space) const {
    std::vector<std::string> texts;
    const std::vector<Array>& arrays = launch(number).arrays;
    for (std::size_t i = 0; i < arrays.size(); ++i) {
      if (arrays[i].space == space && !has_parts(arrays, i))
        texts.push_back(arrays[i].type + " " + arrays[i].name + "[" + extents_text(arrays[i]) + "]");
    }
    return texts;
  }

  [[nodiscard]] const Array& array_named(std::size_t number, std::string_view name) const {
    const std::vector<Array>& arrays = launch(number).arrays;
    return arrays.at(std::ranges::find(arrays, name, &Array::name) - arrays.begin());
  }
};

TEST_F(Names, ShapesFollowTheIndexArithmetic) {
  const std::map<std::string, std::string> expected{
      {"plain", "a 16"},
      {"grid_stride", "a 64"},
      {"constant_grid_stride", "a 16"},
      {"reduce", "in 1024, out 8, sums 64"},
      {"haloed", "in 20, out 16"},
      {"strided", "a 64"},
      {"gather", "in 64, out 64"},
      {"four_each", "a 16"},
      {"chunks", "a 80"},
      {"butterfly", "a 64"},
      {"flattened", "a 256"},
      {"by_warps", "a 128, firsts 4"},
      {"smooth", "in 64, out 64"},
      {"guarded", "image 5 × 7"},
      {"slabs", "m 32 × 256, out 32 × 256, slab 4 × 64"},
      {"divided", "by_number 3 × 20, by_parts 3 × 20"},
      {"divided_by_constant", "a 5 × 12"},
      {"row_each", "m 6 × 10, out 6, v 10"},
      {"column_each", "m 5 × 8, out 8"},
      {"block_each", "m 6 × 100"},
      {"line_blocks", "m 5 × 96"},
      {"transpose", "in 6 × 10, out 10 × 6"},
      {"product", "a 6 × 5, b 5 × 8, c 6 × 8"},
      {"flat_product", "a 6 × 5, b 5 × 8, c 6 × 8"},
      {"tiled_product", "a 8 × 16, as 4 × 5, b 16 × 12, bs 4 × 4, c 8 × 12"},
      {"coarsened", "a 8 × 16"},
      {"halve", "in 8 × 16, out 4 × 8"},
      {"plane_stride", "a 24 × 32"},
      {"padded", "a 6 × 10 padded"},
      {"pitched", "a 8 × 12 padded"},
      {"grey", "out 6 × 10, rgb 6 × 10 of 3"},
      {"invert", "rgba 6 × 10 of 4"},
      {"biases", "by_column 16, by_row 8, m 8 × 16"},
      {"filter", "in 8 × 8, mask 5 × 5, out 4 × 4"},
      {"halo_tile", "in 18 × 26, out 16 × 24, tile 10 × 10"},
      {"wide_tile", "m 6 × 16, out 12 × 8"},
      {"declared", "rows 4 × 6"},
      {"cube", "v 4 × 4 × 4"},
      {"batches", "v 3 × 4 × 8"},
      {"march", "v 3 × 6 × 7"},
      {"divided_twice", "v 3 × 4 × 5"},
      {"pitched_volume", "v.ptr 2 × 4 × 6 padded"},
      {"heat", "in 24 × 24, out 24 × 24"},
      {"after_heat", "a 24 × 24"},
  };
  options.engine_settings.keep_arrays = true;
  run_cleanly(program("indexing.cu"));
  ASSERT_EQ(recording.launches().size(), expected.size() + 17);
  for (const Launch& each : recording.launches()) {
    const std::string& kernel = recording.kernel_of(each).name;
    EXPECT_EQ(shapes_in(each), expected.at(kernel)) << kernel << ", launch " << each.begin.launch;
  }
}

TEST_F(Names, AnOverrunNamesItsElementAsTheSourceDoes) {
  int choice = 0;
  for (const char* text :
       {"reads dots[32].down, but dots has 32 elements", "writes scene.shade[32], but scene.shade has 32",
        "writes job.out[32], but job.out has 32", "writes rows[3][8], but rows[3] has 8 elements",
        "writes view->shade[32], but", "writes box[2][0][0], but box has 2 × 3 × 4 elements"}) {
    options.program_arguments = {std::to_string(++choice)};
    run(program("declarations.cu"));
    ASSERT_FALSE(launch(1).findings.empty()) << text;
    EXPECT_THAT(launch(1).findings[0].message, testing::HasSubstr(text));
  }
}

TEST_F(Names, DeclarationsGiveTypesExtentsAndParts) {
  using testing::ElementsAre;
  using testing::HasSubstr;
  run(program("declarations.cu"));
  EXPECT_THAT(launch(1).findings.at(0).message, HasSubstr("reads pad[4][8], which nothing has written"));
  EXPECT_THAT(declarations_in(2, Space::Shared), ElementsAre("float gains[12]", "int line[32]", "Dot last[1]"));
  EXPECT_THAT(launch(2).findings.at(0).message, HasSubstr("writes line[0]"));
  EXPECT_THAT(declarations_in(3, Space::Shared), ElementsAre("float window[34]"));
  EXPECT_THAT(declarations_in(4, Space::Shared), ElementsAre("float scratch.tile[4 × 8]", "int scratch.counts[32]"));
  EXPECT_THAT(declarations_in(5, Space::Local),
              testing::UnorderedElementsAre("int first[10]", "float second[10]", "double grid[3 × 10]"));
  EXPECT_THAT(declarations_in(6, Space::Constant), ElementsAre("double weights[2 × 3]"));

  const Array& bodies = array_named(6, "bodies");
  EXPECT_EQ(element_text(bodies, bodies.base + 24, 8), "bodies[1].at");
  EXPECT_EQ(element_text(bodies, bodies.base + 24 + 4, 4), "bodies[1].at.down");
  EXPECT_EQ(element_text(bodies, bodies.base + 10, 2), "bodies[0].marks[1]");
  EXPECT_EQ(element_text(bodies, bodies.base + 48), "bodies[2]");
  const std::vector<std::uint8_t> half{0x00, 0xBE};
  EXPECT_EQ(cell_text(fields_of(array_named(6, "halves")), half), "-1.5");
}

}  // namespace
}  // namespace wg::test
