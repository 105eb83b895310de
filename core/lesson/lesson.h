// A lesson as data: runs of programs, and steps that each point into one. See docs/reference/lesson-files.md.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/source/launch_form.h"
#include "core/trace/recording.h"

namespace wg {

inline constexpr std::int64_t kLessonVersion = 4;
inline constexpr std::size_t kMostLessonRuns = 64;
inline constexpr std::size_t kMostChoices = 6;

/// The message says what is wrong, and where.
struct LessonError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A recording, and how to run its program again. The program's sources are in the recording.
struct LessonRun {
  std::string recording;
  std::vector<std::string> arguments;
  /// The GPU to simulate; empty for the user's own.
  std::string profile;
  /// As --kernel.
  std::string kernels;
  /// What it prints means nothing in a simulation.
  bool needs_gpu = false;
  /// As -D and --debug.
  std::vector<std::string> defines;
  bool debug = false;
  /// What was set in the launch form of a file with no main function.
  std::string form_kernel;
  std::map<std::string, std::string> form_values;
  std::map<std::string, Fill> form_fills;

  bool operator==(const LessonRun&) const = default;
};

/// The controls of the Arrays view, each with its words in a lesson.
enum class ArrayShape { Vector, Matrix, Image };
inline constexpr std::array kArrayShapeWords{"vector", "matrix", "image"};
enum class ArrayColoring { Value, Accesses, Block, Warp, Thread };
inline constexpr std::array kArrayColoringWords{"value", "accesses", "block", "warp", "thread"};

/// How the Arrays view was set. Arrays go by their names, and what is left out is the view's own choice.
struct ArraysLook {
  std::string large;
  ArrayColoring coloring = ArrayColoring::Value;
  std::map<std::string, ArrayShape> shapes;
  /// In elements.
  std::map<std::string, std::uint64_t> widths;
  bool is_zoomed = false;
  /// How far the large one is scrolled from the selection.
  std::int64_t rows_scrolled = 0;
  std::int64_t columns_scrolled = 0;

  bool operator==(const ArraysLook&) const = default;
};

/// A selection and a cursor, in terms that hold for any run of the program.
struct Place {
  std::uint32_t launch = 1;
  /// The word of one of the viewer's views. A step that names none means this one, whichever is the viewer's first.
  std::string view = "gpu";
  /// The block shape of one of the launch's trials.
  std::optional<Dim3> shape;
  std::optional<std::uint64_t> block;
  std::optional<std::uint32_t> thread;
  /// The `nth` event of this name in the thread's warp, counting from 1.
  std::string event;
  std::uint32_t nth = 1;
  /// A share of the view's timeline.
  std::optional<double> at;
  /// The kind of a finding to open.
  std::string finding;
  /// The array in which an element is selected, which the Arrays view then enlarges.
  std::string array;
  /// The left side of the Compare view, if not 0.
  std::uint32_t against = 0;
  bool requests = false;
  /// How far the event has played, from 0 to 1. With it, the thread need not take part in the event.
  std::optional<double> phase;
  /// Whether playing follows all warps in turn.
  bool all_warps = false;
  /// Which finding of its kind, and which of that finding's moments, both from 1.
  std::uint32_t finding_nth = 1;
  std::uint32_t finding_moment = 1;
  /// The selected cell of `array`, in place of the thread's own.
  std::optional<std::uint64_t> cell;
  ArraysLook arrays;
  /// The block shape of the trial of `against` that is that side.
  std::optional<Dim3> against_shape;
  /// The occupancy calculator's threads, registers and shared bytes; and the name of its GPU.
  std::optional<std::array<std::uint32_t, 3>> calculator;
  std::string calculator_gpu;
  /// The controls of a view that has no fields above, by names that it chooses and reads itself.
  std::map<std::string, std::string> settings;

  bool operator==(const Place&) const = default;
};

/// Drawn in place of a view.
struct Chart {
  std::string title;
  /// Each is a label, and the name of a value.
  std::vector<std::pair<std::string, std::string>> bars;
  /// The first word of the lines of output that are plotted.
  std::string curve;

  bool operator==(const Chart&) const = default;
};

struct LessonStep {
  std::string run;
  /// If there is one, the text and the picture stay hidden until the class has answered.
  std::string question;
  /// If there is one, the question takes an answer: one of `choices`, or with none of those, a typed one.
  std::string answer;
  std::vector<std::string> choices;
  std::string text;
  /// Comparisons of values, which say what the text takes for true.
  std::vector<std::string> checks;
  Place place;
  std::optional<Chart> chart;
  bool plays = false;

  bool operator==(const LessonStep&) const = default;
};

struct Lesson {
  std::string title;
  /// The step, from 1, whose picture stands for the lesson.
  std::uint32_t cover = 1;
  std::map<std::string, LessonRun> runs;
  std::vector<LessonStep> steps;
  /// The name of the lesson in its folder that it is listed after; empty for its place by number.
  std::string after;

  bool operator==(const Lesson&) const = default;
};

struct LessonBundle {
  Lesson lesson;
  /// One for each run, by its name.
  std::map<std::string, std::shared_ptr<const Recording>> recordings;
};

}  // namespace wg
