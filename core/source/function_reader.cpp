#include "core/source/function_reader.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "core/source/declaration_reader.h"

namespace wg {
namespace {

using PartKind = FlowPart::Kind;

/// A chain of `else if` nests too.
constexpr std::size_t kDeepestStatement = 200;

class FunctionReader {
 public:
  FunctionReader(SourceTokens body, std::int32_t file, const KnownNames& names, SourceProgram& program,
                 std::size_t depth)
      : program_(program), file_(file), names_(names), reader_(body, names_), depth_(depth) {
    names_.declaration_of = [this, outer = names.declaration_of](std::string_view name) {
      for (const std::uint32_t index : in_scope_ | std::views::reverse) {
        if (program_.declarations[index].name == name) return std::optional(index);
      }
      return outer ? outer(name) : std::nullopt;
    };
  }

  void read(const FunctionHead& head) {
    function_ = static_cast<std::uint32_t>(program_.functions.size());
    ExpressionReader result(head.result, names_);
    while (result.peek().ends_with("__")) result.go_to(result.position() + 1);
    program_.functions.push_back(
        {.name = head.name,
         .file = file_,
         .line = head.all.front().line,
         .last_line = reader_.rest().back().line,
         .result = result.with_pointers(result.specifiers().value_or(TypeName{})),
         .entry = next_part(),
         .is_kernel = std::ranges::count(head.all, std::string_view("__global__"), &SourceToken::text) != 0});
    for (const SourceTokens list : {head.template_parameters, head.parameters}) {
      for (NameDeclaration& parameter : parameters_in(list, names_)) declare(std::move(parameter));
    }
    statement();
    close_scope(0);
    join(returns_);
    add({.kind = PartKind::End}, reader_.last_line());
  }

 private:
  /// A way out of a part that does not lead anywhere yet.
  struct Exit {
    std::uint32_t part = 0;
    enum class Way : std::uint8_t { Next, Otherwise, Case } way = Way::Next;
    std::size_t which_case = 0;
  };
  using Exits = std::vector<Exit>;

  [[nodiscard]] std::uint32_t next_part() const { return static_cast<std::uint32_t>(program_.parts.size()); }

  void lead_to(std::uint32_t target) {
    for (const Exit& exit : std::exchange(open_, {})) {
      FlowPart& part = program_.parts[exit.part];
      (exit.way == Exit::Way::Next        ? part.next
       : exit.way == Exit::Way::Otherwise ? part.otherwise
                                          : part.cases[exit.which_case].part) = target;
    }
  }

  void join(const Exits& exits) { open_.insert(open_.end(), exits.begin(), exits.end()); }

  /// It ends with the last token that was read, unless it says otherwise.
  std::uint32_t add(FlowPart part, std::uint32_t line) {
    const std::uint32_t index = next_part();
    part.function = function_;
    part.line = line;
    if (part.last_line == 0) part.last_line = std::max(line, reader_.last_line());
    part.loop = loop_;
    part.next = part.otherwise = index;
    program_.parts.push_back(std::move(part));
    lead_to(index);
    open_ = {{index}};
    return index;
  }

  std::uint32_t declare(NameDeclaration declared) {
    declared.file = file_;
    declared.function = function_;
    in_scope_.push_back(static_cast<std::uint32_t>(program_.declarations.size()));
    program_.declarations.push_back(std::move(declared));
    return in_scope_.back();
  }

  void close_scope(std::size_t outer_names) {
    for (; in_scope_.size() > outer_names; in_scope_.pop_back())
      program_.declarations[in_scope_.back()].scope_end = reader_.last_line();
  }

  void statement() {
    if (reader_.rest().empty()) return;
    const std::size_t outer_names = in_scope_.size();
    const std::uint32_t line = reader_.line();
    ++depth_;
    if (depth_ > kDeepestStatement) {
      reader_.go_to(SIZE_MAX);
    } else if (reader_.accept("{")) {
      while (!reader_.rest().empty() && !reader_.accept("}")) statement();
      close_scope(outer_names);
    } else if (reader_.accept("if")) {
      if_statement(line);
      close_scope(outer_names);
    } else if (reader_.peek() == "for" || reader_.peek() == "while" || reader_.peek() == "do") {
      loop_statement(line);
      close_scope(outer_names);
    } else if (reader_.accept("switch")) {
      switch_statement(line);
    } else if (!label()) {
      simple_statement(line, FlowPart::Clause::None);
    }
    --depth_;
  }

  /// Takes the tokens up to `end` outside brackets, and that.
  SourceTokens take_through(std::string_view end) {
    const SourceTokens rest = reader_.rest();
    std::size_t length = 0;
    while (length < rest.size() && rest[length].text != end && rest[length].text != "}") {
      const std::string_view text = rest[length].text;
      length += text == "(" || text == "{" ? group_length(rest.subspan(length)) : 1;
    }
    // A stray brace is passed over, so that reading always goes on.
    reader_.go_to(reader_.position() + length + (length == 0 || (length < rest.size() && rest[length].text == end)));
    return rest.first(length);
  }

  [[nodiscard]] Expression read_or_other(SourceTokens tokens) const {
    if (std::optional<Expression> read = expression_of(tokens, names_)) return std::move(*read);
    if (tokens.empty()) return {};
    return {.spelled = {tokens.front().spelled.begin(), tokens.back().spelled.end()}};
  }

  Expression bracketed_condition() {
    reader_.accept("(");
    return read_or_other(take_through(")"));
  }

  bool label() {
    const bool is_case = reader_.peek() == "case";
    if (!is_case && (!reader_.is_at_identifier() || reader_.peek(1) != ":")) return false;
    const SourceTokens tokens = take_through(":");
    if (!switch_ || (!is_case && tokens[0].text != "default")) return true;
    std::vector<FlowPart::Case>& cases = program_.parts[*switch_].cases;
    open_.push_back({*switch_, is_case ? Exit::Way::Case : Exit::Way::Otherwise, cases.size()});
    if (is_case) cases.push_back({read_or_other(tokens.subspan(1))});
    has_default_ = has_default_ || !is_case;
    return true;
  }

  void simple_statement(std::uint32_t line, FlowPart::Clause clause) {
    const SourceTokens with_end = reader_.rest();
    const SourceTokens tokens = take_through(";");
    if (tokens.empty()) return;
    const std::string_view first = tokens[0].text;
    if (first == "return") {
      add({.kind = PartKind::Return,
           .expression = tokens.size() > 1 ? std::optional(read_or_other(tokens.subspan(1))) : std::nullopt},
          line);
      returns_.push_back(std::exchange(open_, {}).front());
    } else if (first == "break" || first == "continue") {
      const bool breaks = first == "break";
      add({.kind = breaks ? PartKind::Break : PartKind::Continue, .keyword = breaks && breaks_switch_ ? "switch" : ""},
          line);
      (breaks ? breaks_ : continues_).push_back(std::exchange(open_, {}).front());
    } else if (ExpressionReader reader(with_end.first(std::min(tokens.size() + 1, with_end.size())), names_);
               is_at_declaration(reader)) {
      declaration(reader, line, clause);
    } else if (std::optional<Expression> read = expression_of(tokens, names_)) {
      add({.expression = std::move(read), .clause = clause}, line);
    } else {
      unread(tokens, line);
    }
  }

  void declaration(ExpressionReader& reader, std::uint32_t line, FlowPart::Clause clause) {
    const SourceTokens tokens = reader.rest();
    const std::size_t outer_names = in_scope_.size();
    const auto declare_here = [&](NameDeclaration declared) {
      declared.first_line = line;
      declared.last_line = reader_.last_line();
      return declare(std::move(declared));
    };
    try {
      read_declaration(reader, [&](NameDeclaration declared) {
        const bool has_code = declared.kind == NameDeclaration::Kind::Object && declared.value;
        const std::uint32_t index = declare_here(std::move(declared));
        if (has_code) add({.kind = PartKind::Declare, .declaration = index, .clause = clause}, line);
      });
      reader.expect(";");
    } catch (const UnreadableSource&) {
      // The name still hides others, and may get a value.
      const auto equals = std::ranges::find(tokens, "=", &SourceToken::text);
      if (in_scope_.size() == outer_names && equals != tokens.end() && equals != tokens.begin())
        declare_here({.name = equals[-1].text, .line = equals[-1].line});
      unread(tokens, line);
    }
  }

  void unread(SourceTokens tokens, std::uint32_t line) {
    add({.kind = PartKind::Unread}, line);
    for (std::size_t at = 0; at + 1 < tokens.size(); ++at) {
      if (tokens[at].text != "]") continue;
      std::size_t open = at + (tokens[at + 1].text == "__device__" ? 2 : 1);
      if (open >= tokens.size() || tokens[open].text != "(") continue;
      const SourceTokens parameters = tokens.subspan(open, group_length(tokens.subspan(open)));
      open += parameters.size();
      while (open < tokens.size() && (tokens[open].is_identifier() || tokens[open].text == "->")) ++open;
      if (open == tokens.size() || tokens[open].text != "{") continue;
      const SourceTokens body = tokens.subspan(open, group_length(tokens.subspan(open)));
      FunctionReader(body, file_, names_, program_, depth_).read({.all = parameters, .parameters = parameters});
      at = open + body.size() - 1;
    }
  }

  void if_statement(std::uint32_t line) {
    reader_.accept("constexpr");
    const std::uint32_t test =
        add({.kind = PartKind::Test, .expression = bracketed_condition(), .keyword = "if"}, line);
    statement();
    program_.parts[test].guarded_end = next_part();
    const Exits after_then = std::exchange(open_, {{test, Exit::Way::Otherwise}});
    if (reader_.accept("else")) statement();
    join(after_then);
  }

  /// Returns the way out of the loop. `while (true)` and `while (0)` have no code, and so no part.
  Exits loop_test(Expression condition, std::string_view keyword, std::uint32_t loop, std::uint32_t line) {
    if (condition.kind == Expression::Kind::Literal)
      return condition.number.is_true() ? Exits{} : std::exchange(open_, {});
    return {
        {add({.kind = PartKind::Test, .expression = std::move(condition), .keyword = keyword, .own_loop = loop}, line),
         Exit::Way::Otherwise}};
  }

  void loop_statement(std::uint32_t line) {
    const std::string_view keyword = reader_.peek();
    reader_.accept(keyword);
    const auto loop = static_cast<std::uint32_t>(program_.loops.size());
    program_.loops.push_back({.line = line, .outer = loop_, .tests_last = keyword == "do"});
    std::optional<Expression> condition;
    std::optional<Expression> step;
    if (keyword == "while") condition = bracketed_condition();
    if (keyword == "for" && reader_.peek() == "(") {
      const SourceTokens head = reader_.rest().first(group_length(reader_.rest()));
      if (std::ranges::count(head, std::string_view(";"), &SourceToken::text) == 2) {
        reader_.accept("(");
        simple_statement(line, FlowPart::Clause::Start);
        if (const SourceTokens tokens = take_through(";"); !tokens.empty()) condition = read_or_other(tokens);
        if (const SourceTokens tokens = take_through(")"); !tokens.empty()) step = read_or_other(tokens);
      } else {
        condition = bracketed_condition();
      }
    }
    const std::uint32_t head_end = reader_.last_line();
    const std::uint32_t head = add({.kind = PartKind::EnterLoop, .own_loop = loop}, line) + 1;
    Exits ends = condition ? loop_test(std::move(*condition), keyword, loop, line) : Exits{};
    const std::optional<std::uint32_t> outer = std::exchange(loop_, loop);
    add({.kind = PartKind::Turn}, line);
    program_.parts[head].is_loop_head = true;

    Exits outer_breaks = std::exchange(breaks_, {});
    Exits outer_continues = std::exchange(continues_, {});
    const bool broke_switch = std::exchange(breaks_switch_, false);
    statement();
    join(std::exchange(continues_, std::move(outer_continues)));
    const std::uint32_t after_body = next_part();
    if (step) add({.last_line = head_end, .expression = std::move(step), .clause = FlowPart::Clause::Step}, line);
    loop_ = outer;
    program_.parts[head].guarded_end = next_part();
    if (const std::uint32_t test_line = reader_.line(); keyword == "do" && reader_.accept("while")) {
      ends = loop_test(bracketed_condition(), "while", loop, test_line);
      reader_.accept(";");
    }
    program_.loops[loop].after_body = after_body < next_part() ? after_body : head;
    program_.loops[loop].last_line = reader_.last_line();
    lead_to(head);
    join(ends);
    join(std::exchange(breaks_, std::move(outer_breaks)));
    breaks_switch_ = broke_switch;
  }

  void switch_statement(std::uint32_t line) {
    const std::uint32_t part = add({.kind = PartKind::Switch, .expression = bracketed_condition()}, line);
    open_.clear();
    const std::optional<std::uint32_t> outer = std::exchange(switch_, part);
    const bool had_default = std::exchange(has_default_, false);
    const bool broke_switch = std::exchange(breaks_switch_, true);
    Exits outer_breaks = std::exchange(breaks_, {});
    statement();
    join(std::exchange(breaks_, std::move(outer_breaks)));
    if (!std::exchange(has_default_, had_default)) open_.push_back({part, Exit::Way::Otherwise});
    switch_ = outer;
    breaks_switch_ = broke_switch;
  }

  SourceProgram& program_;
  std::int32_t file_;
  KnownNames names_;
  ExpressionReader reader_;
  std::size_t depth_;
  std::uint32_t function_ = 0;
  std::vector<std::uint32_t> in_scope_;
  /// What leads to the next part that is added.
  Exits open_;
  Exits returns_;
  Exits breaks_;
  Exits continues_;
  std::optional<std::uint32_t> loop_;
  std::optional<std::uint32_t> switch_;
  bool has_default_ = false;
  bool breaks_switch_ = false;
};

}  // namespace

void read_function(const FunctionHead& head, SourceTokens body, std::int32_t file, const KnownNames& names,
                   SourceProgram& program) {
  FunctionReader(body, file, names, program, 0).read(head);
}

}  // namespace wg
