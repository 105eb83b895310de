// One thread's visit to a line, as it was recorded, and one attempt to explain it from the source.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/explain/working/term.h"

namespace wg {

/// It is one step, or several where the line calls the user's functions.
struct Visit {
  struct Call {
    std::string_view function;
    /// The step that makes it.
    std::uint32_t step = 0;
    /// What the function's `return` came to, if that is known.
    std::optional<Term> result;
  };

  ThreadId thread;
  /// The first line of its statements.
  SourceLine line;
  /// Its function's name, with a template's arguments.
  std::string_view instance;
  std::uint32_t first_step = 0;
  std::uint32_t last_step = 0;
  /// The function's variables at its start.
  std::vector<Binding> values;
  /// Without branches, and without the marks that change nothing.
  std::vector<Deed> deeds;
  /// Where each of those is among the deeds of its step.
  std::vector<std::size_t> places;
  /// Whether each of the line's own branches jumped.
  std::vector<bool> jumps;
  std::vector<Call> calls;
  /// The next line with statements that this run of the function comes to. Empty where the steps are cut short.
  std::optional<std::uint32_t> next_line;
};

struct Attempt {
  struct Note {
    std::string text;
    /// Which of `passed` it is about.
    std::size_t place = 0;
    /// For a call, which only stands until the call returns: its step.
    std::optional<std::uint32_t> call_step;
    /// For a test; `text` is then empty.
    std::optional<Tested> test;
    /// For an assignment: its name and result, with nothing in between.
    std::string result;
  };

  /// With no values, it only looks for the way that the thread took.
  bool is_blind = false;
  Digits digits = Digits::Few;
  /// The truths taken for conditions whose value is not known. Any more that are needed are added as false.
  std::vector<bool> guesses;
  std::size_t guesses_taken = 0;

  std::vector<Binding> values;
  /// Which of Visit::deeds it has explained, and how many of the calls.
  std::vector<bool> explained;
  std::size_t calls_made = 0;
  /// As Visit::jumps, had the thread gone this way.
  std::vector<bool> jumps;
  /// How many loads it expected and did not find.
  std::uint32_t missing_loads = 0;
  /// It has come to something else than was recorded.
  bool is_contradicted = false;
  /// The line has something in it, such as a call, that may do more than the source shows.
  bool hides_deeds = false;
  bool misleads = false;

  std::vector<std::uint32_t> passed;
  /// The part that comes next, and the one that would have, had the last test gone the other way.
  std::uint32_t exit = 0;
  std::optional<std::uint32_t> other_exit;
  std::vector<Note> notes;
  std::vector<Operand> operands;
  std::string_view accumulates_by;
  std::optional<Term> returned;

  void note(std::string text) { notes.push_back({.text = std::move(text), .place = passed.size()}); }
};

}  // namespace wg
