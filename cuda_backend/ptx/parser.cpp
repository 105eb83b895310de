#include "cuda_backend/ptx/parser.h"

#include <charconv>
#include <tuple>

#include "core/analysis/opcodes/opcode.h"
#include "cuda_backend/ptx/decode.h"
#include "cuda_backend/ptx/labels.h"
#include "cuda_backend/ptx/token_cursor.h"

namespace wg::ptx {
namespace {

constexpr int kMaxOperandDepth = 8;

Operand parse_operand(Tokens tokens, int depth = 0) {
  Operand operand{.text = text_of(tokens)};
  if (tokens.empty()) return operand;
  TokenCursor cursor(tokens);
  if (depth > kMaxOperandDepth) cursor.fail("an operand is nested too deeply");
  const auto parse_parts = [&](const std::vector<Tokens>& parts) {
    for (const Tokens part : parts) operand.parts.push_back(parse_operand(part, depth + 1));
  };
  if (const std::vector<Tokens> pair = split(tokens, "|"); pair.size() == 2) {
    operand.kind = Operand::Kind::Group;
    parse_parts(pair);
  } else if (cursor.peek() == "[") {
    operand.kind = Operand::Kind::Address;
    // Only textures, surfaces and tensors have more than one part.
    const std::vector<Tokens> parts = split(cursor.take_group(), ",");
    if (parts.empty() || parts.front().empty()) cursor.fail("an address is empty");
    const bool has_base = parts.front().front().kind == Token::Kind::Word;
    if (has_base) operand.name = parts.front().front().text;
    operand.offset = text_of(parts.front().subspan(has_base ? 1 : 0));
    parse_parts({parts.begin() + 1, parts.end()});
  } else if (cursor.peek() == "{" || cursor.peek() == "(") {
    const Tokens inside = cursor.take_group();
    if (!cursor.at_end()) return operand;
    operand.kind = Operand::Kind::Group;
    parse_parts(split(inside, ","));
  } else {
    cursor.take_if("!");
    if (cursor.at_end() || cursor.rest().front().kind != Token::Kind::Word) return operand;
    operand.name = cursor.take_word();
    if (cursor.at_end()) operand.kind = Operand::Kind::Name;
  }
  return operand;
}

Instruction parse_instruction(TokenCursor& cursor) {
  Instruction instruction;
  if (cursor.take_if("@")) {
    const bool negated = cursor.take_if("!");
    instruction.guard = Guard{cursor.take_word(), negated};
  }
  const Tokens mark = cursor.rest();
  instruction.words = dotted_parts(cursor.take_word());
  if (instruction.words.empty()) cursor.fail("expected an opcode");
  instruction.line = mark.front().line;
  while (cursor.peek().starts_with('.'))
    std::ranges::copy(dotted_parts(cursor.take_word()), std::back_inserter(instruction.words));
  const std::vector<Tokens> operands = split(cursor.take_statement(), ",");
  instruction.operands.reserve(operands.size());
  for (const Tokens operand : operands) instruction.operands.push_back(parse_operand(operand));
  instruction.text = text_of(cursor.since(mark));
  decode(instruction);
  return instruction;
}

/// Everything before the first name: linkage, space, alignment and type.
Variable parse_qualifiers(TokenCursor& cursor) {
  Variable variable;
  bool pointee = false;  // After `.ptr`, a space and alignment describe what a parameter points to.
  while (cursor.peek().starts_with('.')) {
    for (const std::string_view part : dotted_parts(cursor.take_word())) {
      if (part == "align") {
        const auto alignment = static_cast<std::uint32_t>(cursor.take_number());
        if (!pointee) variable.alignment = alignment;
      } else if (part == "attribute") {
        variable.is_managed = text_of(cursor.take_group()) == ".managed";
      }
      pointee = pointee || part == "ptr";
      variable.is_extern = variable.is_extern || part == "extern";
      variable.is_linkable = variable.is_linkable || part == "visible" || part == "weak" || part == "common";
      const Modifier modifier = modifier_named(part);
      if (!pointee) variable.space = space_named(modifier).value_or(variable.space);
      variable.type = type_named(modifier).value_or(variable.type);
      variable.vector_length = vector_length_named(modifier).value_or(variable.vector_length);
    }
  }
  return variable;
}

Variable parse_declarator(Variable variable, Tokens tokens) {
  TokenCursor cursor(tokens);
  variable.name = cursor.take_word();
  if (cursor.take_if("<")) {
    cursor.take_number();
    cursor.expect(">");
    variable.is_numbered = true;
  }
  while (cursor.peek() == "[") {
    TokenCursor extent(cursor.take_group());
    variable.is_array = true;
    variable.elements *= extent.at_end() ? 0 : extent.take_number();
  }
  if (cursor.take_if("=")) {
    variable.initializer = text_of(cursor.rest());
    for (const Token& token : cursor.rest()) {
      if (token.kind == Token::Kind::Word) variable.initializer_names.push_back(token.text);
    }
  }
  return variable;
}

std::vector<Variable> parse_variables(Tokens tokens) {
  TokenCursor cursor(tokens);
  const Variable common = parse_qualifiers(cursor);
  if (cursor.at_end()) cursor.fail("a declaration has no name");
  std::vector<Variable> variables;
  for (const Tokens declarator : split(cursor.rest(), ",")) variables.push_back(parse_declarator(common, declarator));
  return variables;
}

Declaration parse_declaration(TokenCursor& cursor) {
  const Tokens mark = cursor.rest();
  std::vector<Variable> variables = parse_variables(cursor.take_statement());
  return {std::move(variables), text_of(cursor.since(mark))};
}

bool is_linkage(std::string_view word) {
  return word == ".visible" || word == ".extern" || word == ".weak" || word == ".common";
}

bool starts_declaration(std::string_view word) {
  if (!word.starts_with('.')) return false;
  const std::vector<std::string_view> parts = dotted_parts(word);
  return !parts.empty() && (is_linkage(word) || space_named(modifier_named(parts.front())));
}

/// Undoes the escapes of a quoted file name.
std::string unquote(std::string_view quoted) {
  std::string text;
  for (std::size_t i = 1; i + 1 < quoted.size(); ++i) {
    const auto is_octal = [&](std::size_t at) {
      return at + 1 < quoted.size() && quoted[at] >= '0' && quoted[at] <= '7';
    };
    if (quoted[i] == '\\' && is_octal(i + 1)) {
      int code = 0;
      for (int digits = 0; digits < 3 && is_octal(i + 1); ++digits) code = code * 8 + (quoted[++i] - '0');
      text += static_cast<char>(code);
    } else {
      text += quoted[quoted[i] == '\\' ? ++i : i];
    }
  }
  return text;
}

class Parser {
 public:
  explicit Parser(Tokens tokens) : cursor_(tokens) {}

  Module parse_module() && {
    while (!cursor_.at_end()) parse_top_level();
    return std::move(module_);
  }

 private:
  using Position = std::tuple<std::uint32_t, std::uint32_t, std::uint32_t>;

  void parse_top_level() {
    const std::string_view first = cursor_.peek();
    const std::string_view keyword = cursor_.peek(is_linkage(first) ? 1 : 0);
    if (keyword == ".entry" || keyword == ".func") {
      parse_function();
    } else if (starts_declaration(first)) {
      module_.declarations.push_back(parse_declaration(cursor_));
    } else if (first == ".file") {
      parse_file();
    } else if (cursor_.take_if(".section")) {
      cursor_.take_word();
      cursor_.take_group();
    } else if (cursor_.take_if(".target")) {
      const std::string_view target = cursor_.take_word();
      std::from_chars(std::ranges::find_if(target, [](char c) { return c >= '0' && c <= '9'; }), target.end(),
                      module_.architecture);
      cursor_.take_rest_of_line();
    } else if (first == ".version" || first == ".address_size") {
      cursor_.take();
      cursor_.take_rest_of_line();
    } else if (first.starts_with('.')) {
      cursor_.take_statement();
    } else {
      cursor_.fail("expected a directive, not '" + std::string(first) + "'");
    }
  }

  void parse_file() {
    cursor_.take();
    const auto number = static_cast<std::uint32_t>(cursor_.take_number());
    module_.files[number] = unquote(cursor_.take().text);
    cursor_.take_rest_of_line();
  }

  std::string_view parse_parameters(std::vector<Variable>& parameters) {
    if (cursor_.peek() != "(") return {};
    const Tokens mark = cursor_.rest();
    for (const Tokens parameter : split(cursor_.take_group(), ","))
      parameters.push_back(parse_variables(parameter).front());
    return text_of(cursor_.since(mark));
  }

  void parse_function() {
    const Tokens start = cursor_.rest();
    Function function;
    function.is_linkable = is_linkage(cursor_.peek());
    if (function.is_linkable) cursor_.take();
    function.is_kernel = cursor_.take().text == ".entry";
    if (cursor_.take_if(".attribute")) cursor_.take_group();
    function.results_text = parse_parameters(function.results);
    function.name = cursor_.take_word();
    function.parameters_text = parse_parameters(function.parameters);
    while (cursor_.peek().starts_with('.')) {
      const Tokens mark = cursor_.rest();
      const std::string_view name = cursor_.take_word();
      if (name == ".pragma") cursor_.take_statement();
      while (cursor_.peek() != "{" && cursor_.peek() != ";" && !cursor_.peek().starts_with('.')) cursor_.take();
      function.tuning.push_back({name, text_of(cursor_.since(mark))});
    }
    if (cursor_.take_if(";")) return;
    cursor_.expect("{");
    parse_body(function);
    resolve_labels(function);
    function.text = text_of(cursor_.since(start));
    module_.functions.push_back(std::move(function));
  }

  void parse_body(Function& function) {
    std::optional<std::size_t> location;
    latest_location_.clear();
    for (int depth = 1;;) {
      const std::string_view first = cursor_.peek();
      if (first == "{" || first == "}") {
        cursor_.take();
        depth += first == "{" ? 1 : -1;
        if (depth == 0) return;
        function.body.emplace_back(Verbatim{first});
      } else if (cursor_.take_if(";")) {
        continue;
      } else if (cursor_.take_if(".loc")) {
        location = parse_location();
        if (!function.location) function.location = location;
      } else if (first == ".file") {
        parse_file();
      } else if (starts_declaration(first)) {
        function.body.emplace_back(parse_declaration(cursor_));
      } else if (first.starts_with('.')) {
        const Tokens mark = cursor_.rest();
        cursor_.take_statement();
        function.body.emplace_back(Verbatim{text_of(cursor_.since(mark))});
      } else if (cursor_.peek(1) == ":") {
        function.body.emplace_back(Label{cursor_.take_word()});
        cursor_.take();
      } else {
        Instruction instruction = parse_instruction(cursor_);
        instruction.location = location;
        function.body.emplace_back(std::move(instruction));
      }
    }
  }

  Position parse_position() {
    const auto next = [this] { return static_cast<std::uint32_t>(cursor_.take_number()); };
    return Position{next(), next(), next()};
  }

  std::size_t add_location(const Position& position, std::optional<std::size_t> inlined_at) {
    const auto [file, line, column] = position;
    module_.locations.push_back({file, line, column, inlined_at});
    return latest_location_[position] = module_.locations.size() - 1;
  }

  /// `inlined_at` names only the direct caller. That caller's own chain is in the latest `.loc` at its position.
  std::size_t parse_location() {
    const Position position = parse_position();
    std::optional<std::size_t> caller;
    while (cursor_.take_if(",")) {
      if (cursor_.take_word() == "inlined_at") {
        const Position call = parse_position();
        const auto known = latest_location_.find(call);
        caller = known != latest_location_.end() ? known->second : add_location(call, std::nullopt);
      } else {
        cursor_.take_word();
        if (cursor_.take_if("+")) cursor_.take_number();
      }
    }
    return add_location(position, caller);
  }

  TokenCursor cursor_;
  Module module_;
  std::map<Position, std::size_t> latest_location_;
};

}  // namespace

Module parse(std::string_view text) { return Parser(tokenize(text)).parse_module(); }

}  // namespace wg::ptx
