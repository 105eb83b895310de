#include "tests/engines/modelled/statements.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <ranges>

namespace wg::test::modelled {
namespace {

constexpr std::array kTypes{Type::Int,      Type::Int,  Type::Int,  Type::Float, Type::Float,
                            Type::Unsigned, Type::Long, Type::Byte, Type::Bool,  Type::Double};

Statements::Effect step_noter(std::uint32_t line, std::vector<Name> names) {
  return [line, in_scope = std::move(names)](Thread& thread) {
    if (thread.steps == nullptr) return;
    Step& step = thread.steps->emplace_back(Step{line});
    for (const Name& name : in_scope) step.variables[name.text] = thread.variables.at(name.place);
  };
}

/// `goes_on` runs the loop's line for one thread, and is told whether that is the first time.
Statement looping(const Statement& body, const std::function<bool(Thread&, bool)>& goes_on) {
  return [=](const Threads& all) {
    Threads threads = all;
    for (bool is_first = true; !threads.empty(); is_first = false) {
      std::erase_if(threads, [&](Thread* thread) { return !goes_on(*thread, is_first); });
      body(threads);
      std::erase_if(threads, [](Thread* thread) {
        const Flow flow = thread->flow;
        if (flow != Flow::Return) thread->flow = Flow::On;
        return flow == Flow::Break || flow == Flow::Return;
      });
    }
  };
}

}  // namespace

Statement in_turn(std::vector<Statement> statements) {
  return [all = std::move(statements)](Threads threads) {
    for (const Statement& statement : all) {
      statement(threads);
      std::erase_if(threads, [](const Thread* thread) { return thread->flow != Flow::On; });
    }
  };
}

void Statements::plain_line(const std::string& text) {
  source_->text += std::string(2 * scopes_.size(), ' ') + text + "\n";
  ++source_->lines;
}

Name Statements::add_name(std::string text, Type type, bool is_fixed) {
  return scopes_.back().emplace_back(Name{std::move(text), type, source_->places++, is_fixed});
}

const Name& Statements::named(const std::string& text) const {
  for (const std::vector<Name>& scope : std::views::reverse(scopes_)) {
    if (const auto found = std::ranges::find(scope, text, &Name::text); found != scope.end()) return *found;
  }
  throw std::logic_error(text + " is not in scope");
}

std::vector<Name> Statements::visible() const {
  std::vector<Name> names;
  for (const std::vector<Name>& scope : scopes_)
    std::ranges::copy_if(scope, std::back_inserter(names),
                         [&](const Name& name) { return &named(name.text) == &name; });
  return names;
}

Expression Statements::expression(Type type, int depth) {
  return Expressions(*dice_, visible(), !result_).of(type, depth);
}

Statements::Effect Statements::noted_line(const std::string& text) {
  plain_line(text);
  source_->statement_lines.insert(source_->lines);
  return step_noter(source_->lines, visible());
}

Statement Statements::line(const std::string& text, Effect effect) {
  return [run = std::move(effect), note = noted_line(text)](const Threads& threads) {
    for (Thread* thread : threads) {
      run(*thread);
      note(*thread);
    }
  };
}

Statement Statements::declare(const std::string& name, Type type, const Expression& value, bool is_fixed) {
  const std::size_t place = add_name(name, type, is_fixed).place;
  return line(fmt::format("{} {} = {};", spelling(type), name, value.text),
              [=](Thread& thread) { thread.variables[place] = value.value(thread); });
}

Statement Statements::nested(const Body& body) {
  scopes_.emplace_back();
  Statement statement = body();
  scopes_.pop_back();
  return statement;
}

Statement Statements::branch(const Expression& test, const Body& body, const Body& otherwise) {
  const Effect note = noted_line(fmt::format("if ({}) {{", test.text));
  const Statement if_true = nested(body);
  if (otherwise) plain_line("} else {");
  const Statement if_false = otherwise ? nested(otherwise) : in_turn({});
  plain_line("}");
  return [=](const Threads& threads) {
    std::array<Threads, 2> sides;
    for (Thread* thread : threads) {
      sides.at(test.value(*thread) != 0 ? 1 : 0).push_back(thread);
      note(*thread);
    }
    if_true(sides[1]);
    if_false(sides[0]);
  };
}

Statement Statements::count(const std::string& counter, const Expression& first, const Expression& end,
                            const Expression& step, const Body& body) {
  const std::string head =
      fmt::format("for (int {0} = {1}; {0} < {2}; {0} += {3}) {{", counter, first.text, end.text, step.text);
  const std::size_t place = add_name(counter, Type::Int, true).place;
  const Effect note = noted_line(head);
  const Statement turn = nested(body);
  scopes_.back().pop_back();
  plain_line("}");
  return looping(turn, [=](Thread& thread, bool is_first) {
    thread.variables[place] = is_first ? first.value(thread) : thread.variables[place] + step.value(thread);
    note(thread);
    return thread.variables[place] < end.value(thread);
  });
}

Statement Statements::give_back() {
  const Expression value = expression(result_.value(), 1);
  return line(fmt::format("return {};", value.text), [=](Thread& thread) {
    thread.returned = value.value(thread);
    thread.flow = Flow::Return;
  });
}

Statement Statements::random(int how_many, int nesting) {
  std::vector<Statement> statements(how_many);
  for (Statement& statement : statements) statement = one_random(nesting);
  return in_turn(std::move(statements));
}

Statement Statements::one_random(int nesting) {
  const int choice = dice_->between(0, nesting > 0 ? 11 : 7);
  if (choice <= 2) return random_declaration();
  if (choice == 3 && !functions_.empty()) return random_call();
  if (choice <= 5 || (choice <= 7 && random_loops_ == 0 && !result_)) return random_assignment();
  if (choice <= 7) return random_jump();
  if (choice >= 10) return random_loop(nesting - 1);
  const Body side = [=, this] { return random(dice_->between(1, 3), nesting - 1); };
  const Expression test = expression(Type::Bool, 1);
  return branch(test, side, dice_->one_in(2) ? side : Body());
}

/// A depth of 0 makes it a copy or a constant, which needs no instruction.
Statement Statements::random_declaration() {
  std::vector<Name> names = visible();
  const Name outer = dice_->one_of(names);
  const bool hides = !outer.is_fixed && std::ranges::count(scopes_.back(), outer.text, &Name::text) == 0;
  // Its own name means the new variable already, which has no value yet.
  if (hides) std::erase_if(names, [&](const Name& name) { return name.text == outer.text; });
  const Type type = dice_->one_of(kTypes);
  const Expression value = Expressions(*dice_, names, !result_).of(type, dice_->between(0, 2));
  return declare(hides ? outer.text : new_name("v"), type, value, false);
}

Statement Statements::random_assignment() {
  std::vector<Name> names = visible();
  std::erase_if(names, [](const Name& name) { return name.is_fixed; });
  if (names.empty()) return random_declaration();
  const Name target = dice_->one_of(names);
  Expression value = expression(target.type, dice_->between(0, 2));
  while (value.text == target.text) value = expression(target.type, 1);
  if (target.type == Type::Float && dice_->one_in(2)) {
    return line(fmt::format("{} += {};", target.text, value.text), [=](Thread& thread) {
      Value& sum = thread.variables.at(target.place);
      sum = static_cast<float>(sum) + static_cast<float>(value.value(thread));
    });
  }
  const std::string text = fmt::format("{} = {};", target.text, value.text);
  if (!dice_->one_in(4))
    return line(text, [=](Thread& thread) { thread.variables[target.place] = value.value(thread); });
  const Expression test = expression(Type::Bool, 0);
  return line(fmt::format("if ({}) {}", test.text, text), [=](Thread& thread) {
    if (test.value(thread) != 0) thread.variables[target.place] = value.value(thread);
  });
}

/// The line is a step before the call, and another after it.
Statement Statements::random_call() {
  const Function function = dice_->one_of(functions_);
  std::vector<Expression> arguments;
  std::vector<std::string> texts;
  texts.reserve(function.parameters.size());
  for (const Name& parameter : function.parameters)
    texts.push_back(arguments.emplace_back(expression(parameter.type, dice_->between(0, 1))).text);
  const Effect note_call = step_noter(source_->lines + 1, visible());
  const Name result = add_name(new_name("r"), function.result, false);
  const Effect note_return = noted_line(
      fmt::format("{} {} = {}({});", spelling(result.type), result.text, function.name, fmt::join(texts, ", ")));
  return [=](const Threads& threads) {
    for (Thread* thread : threads) {
      note_call(*thread);
      for (std::size_t i = 0; i < arguments.size(); ++i)
        thread->variables[function.parameters[i].place] = arguments[i].value(*thread);
      function.body({thread});
      thread->flow = Flow::On;
      thread->variables[result.place] = thread->returned;
      note_return(*thread);
    }
  };
}

Statement Statements::random_jump() {
  const Expression test = expression(Type::Bool, 0);
  if (result_ && (random_loops_ == 0 || dice_->one_in(3))) return branch(test, [this] { return give_back(); });
  const Flow flow = dice_->one_in(2) ? Flow::Break : Flow::Continue;
  const std::string jump = flow == Flow::Break ? "break;" : "continue;";
  if (dice_->one_in(2)) return branch(test, [&] { return line(jump, [flow](Thread& thread) { thread.flow = flow; }); });
  return line(fmt::format("if ({}) {}", test.text, jump), [=](Thread& thread) {
    if (test.value(thread) != 0) thread.flow = flow;
  });
}

Statement Statements::random_loop(int nesting) {
  const Expression some = expression(Type::Int, 0);
  const Expression turns = dice_->one_in(3)
                               ? number(dice_->between(1, 3))
                               : Expression{fmt::format("({} & 3)", some.text), [some](const Thread& thread) {
                                              return Value(static_cast<int>(some.value(thread)) & 3);
                                            }};
  const Body body = [=, this] {
    ++random_loops_;
    Statement statements = random(dice_->between(1, 3), nesting);
    --random_loops_;
    return statements;
  };
  const std::string counter = new_name("k");
  if (dice_->one_in(2)) return count(counter, number(0), turns, number(1), body);

  // It counts down first, so that `continue` cannot make it endless.
  const Statement start = declare(counter, Type::Int, turns, true);
  const std::size_t place = named(counter).place;
  const bool tests_first = dice_->one_in(2);
  Effect note;
  if (tests_first) note = noted_line(fmt::format("while ({} > 0) {{", counter));
  if (!tests_first) plain_line("do {");
  const Statement turn = nested([&] {
    const Statement down = line(fmt::format("--{};", counter), [place](Thread& thread) { --thread.variables[place]; });
    return in_turn({down, body()});
  });
  if (tests_first) plain_line("}");
  if (!tests_first) note = noted_line(fmt::format("}} while ({} > 0);", counter));
  return in_turn({start, looping(turn, [=](Thread& thread, bool is_first) {
                    if (is_first && !tests_first) return true;
                    note(thread);
                    return thread.variables[place] > 0;
                  })});
}

}  // namespace wg::test::modelled
