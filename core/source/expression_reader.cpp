#include "core/source/expression_reader.h"

#include <algorithm>
#include <utility>

namespace wg {
namespace {

using Form = Expression::Kind;

/// These keep the stack of whoever walks an expression small.
constexpr std::size_t kDeepestExpression = 64;
constexpr std::size_t kMostExpressionTokens = 1200;

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) != 0;
}

bool is_plain_qualifier(std::string_view word) {
  return is_among(word, {"volatile", "register", "inline", "typename", "struct", "class", "enum", "union", "restrict",
                         "__restrict", "__restrict__", "__grid_constant__"});
}

bool is_statement_keyword(std::string_view word) {
  return is_among(
      word, {"return", "if",  "else",   "for",   "while",  "do",  "switch",  "case",  "default", "break", "continue",
             "goto",   "new", "delete", "throw", "sizeof", "asm", "__asm__", "using", "typedef", "not"});
}

Expression node(Form kind, Operator operation, Expression first) {
  Expression made{.kind = kind, .operation = operation};
  made.operands.push_back(std::move(first));
  return made;
}

Expression node(Form kind, Operator operation, Expression first, Expression second) {
  Expression made = node(kind, operation, std::move(first));
  made.operands.push_back(std::move(second));
  return made;
}

Expression cast_to(TypeName type, Expression operand) {
  Expression made = node(Form::Cast, Operator::None, std::move(operand));
  made.type = std::move(type);
  return made;
}

class Nesting {
 public:
  explicit Nesting(std::size_t& depth) : depth_(depth) {
    if (depth_ == kDeepestExpression) throw UnreadableSource();
    ++depth_;
  }
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;
  ~Nesting() { --depth_; }

 private:
  std::size_t& depth_;
};

}  // namespace

std::string_view ExpressionReader::peek(std::size_t ahead) const {
  return at_ + ahead < tokens_.size() ? tokens_[at_ + ahead].text : std::string_view();
}

bool ExpressionReader::accept(std::string_view text) {
  if (at_ == tokens_.size() || peek() != text) return false;
  ++at_;
  return true;
}

void ExpressionReader::expect(std::string_view text) {
  if (!accept(text)) throw UnreadableSource();
}

std::uint32_t ExpressionReader::line() const {
  return tokens_.empty() ? 0 : tokens_[std::min(at_, tokens_.size() - 1)].line;
}

Expression ExpressionReader::finished(Expression expression, std::size_t first) const {
  if (at_ - first > kMostExpressionTokens) throw UnreadableSource();
  const SourceToken& front = tokens_[first];
  const SourceToken& back = tokens_[at_ - 1];
  expression.spelled = {front.spelled.begin(), back.spelled.end()};
  const std::uint32_t use = front.macro_use;
  if (use != 0 && back.macro_use == use && (first == 0 || tokens_[first - 1].macro_use != use) &&
      (at_ == tokens_.size() || tokens_[at_].macro_use != use)) {
    expression.macro = front.macro;
  }
  expression.is_doubtful = front.is_doubtful || std::ranges::any_of(expression.operands, &Expression::is_doubtful);
  return expression;
}

bool ExpressionReader::is_type(std::string_view name) const {
  if (names_->declaration_of && names_->declaration_of(name) && !names_->types.contains(name)) return false;
  return number_type(name) || vector_type(name) || names_->types.contains(name) ||
         is_among(name, {"void", "half", "__half", "__half2", "__nv_bfloat16"});
}

std::size_t ExpressionReader::template_arguments_length() const {
  if (peek() != "<") return 0;
  const SourceTokens near = rest().first(std::min<std::size_t>(rest().size(), 48));
  const SourceTokens group = near.first(group_length(near));
  int brackets = 0;
  for (const SourceToken& token : group) {
    brackets += token.text == "(" ? 1 : token.text == ")" ? -1 : 0;
    if (brackets < 0 || is_among(token.text, {";", "&&", "||", "?", "{", "=", "[", "]"})) return 0;
  }
  return brackets == 0 && group.back().text.starts_with('>') ? group.size() : 0;
}

std::optional<TypeName> ExpressionReader::specifiers() {
  const std::size_t first = at_;
  TypeName type;
  while (is_at_identifier() && !is_statement_keyword(peek())) {
    const std::string_view word = peek();
    const bool is_basic = is_among(word, {"unsigned", "signed", "int", "long", "short", "char"});
    if (word == "const" || word == "constexpr") {
      type.is_const = true;
    } else if (is_among(word, {"static", "extern", "__shared__", "__device__", "__constant__", "__managed__"})) {
      type.is_stored = true;
    } else if ((word == "__align__" || word == "alignas" || word == "__attribute__") && peek(1) == "(") {
      at_ += group_length(rest().subspan(1));
    } else if (is_basic) {
      type.base.append(type.base.empty() ? "" : " ").append(word);
    } else if (!is_plain_qualifier(word)) {
      if (!type.base.empty()) break;
      do {
        type.base.append(type.base.empty() ? "" : "::").append(peek());
        go_to(at_ + 1);
        at_ += template_arguments_length();
      } while (accept("::"));
      continue;
    }
    ++at_;
  }
  if (!type.base.empty()) return type;
  at_ = first;
  return std::nullopt;
}

TypeName ExpressionReader::with_pointers(TypeName type) {
  for (;; ++at_) {
    if (peek() == "*") {
      ++type.pointers;
    } else if (peek() == "&" || peek() == "&&") {
      type.is_reference = true;
    } else if (peek() != "const" && !is_plain_qualifier(peek())) {
      return type;
    }
  }
}

std::optional<TypeName> ExpressionReader::bracketed_type() {
  const std::size_t first = at_;
  if (accept("(")) {
    if (std::optional<TypeName> base = specifiers()) {
      TypeName type = with_pointers(std::move(*base));
      const bool is_sure = type.pointers > 0 || type.is_reference || type.is_const || is_type(type.base);
      // `(name) x` can be nothing but a cast.
      if (accept(")") && (is_sure || (!rest().empty() && is_name(peek()) && binary_operator(peek()) == Operator::None)))
        return type;
    }
  }
  at_ = first;
  return std::nullopt;
}

Expression ExpressionReader::expression() {
  const std::size_t first = at_;
  Expression left = assignment();
  while (accept(",")) left = finished(node(Form::Binary, Operator::Comma, std::move(left), assignment()), first);
  return left;
}

Expression ExpressionReader::assignment() {
  const Nesting nesting(depth_);
  if (peek() == "{") return list();
  const std::size_t first = at_;
  Expression left = binary(binding::kAssignment + 1);
  if (accept("?")) {
    Expression choice = node(Form::Choice, Operator::None, std::move(left), expression());
    expect(":");
    choice.operands.push_back(assignment());
    return finished(std::move(choice), first);
  }
  const std::string_view sign = peek();
  if (!sign.ends_with('=')) return left;
  ++at_;
  const Operator operation = binary_operator(sign.substr(0, sign.size() - 1));
  return finished(node(Form::Assignment, operation, std::move(left), assignment()), first);
}

Expression ExpressionReader::list() {
  const std::size_t first = at_;
  const std::string_view close = peek() == "{" ? "}" : ")";
  go_to(at_ + 1);
  Expression all{.kind = Form::List};
  while (!accept(close)) {
    all.operands.push_back(assignment());
    if (peek() != close) expect(",");
  }
  return finished(std::move(all), first);
}

Expression ExpressionReader::binary(int least_binding) {
  const std::size_t first = at_;
  Expression left = prefixed();
  for (Operator operation; binding_of(operation = binary_operator(peek())) >= least_binding;) {
    ++at_;
    left = finished(node(Form::Binary, operation, std::move(left), binary(binding_of(operation) + 1)), first);
  }
  return left;
}

Expression ExpressionReader::prefixed() {
  const Nesting nesting(depth_);
  const std::size_t first = at_;
  if (accept("+")) return prefixed();
  if (accept("++")) return finished(node(Form::StepBefore, Operator::Add, prefixed()), first);
  if (accept("--")) return finished(node(Form::StepBefore, Operator::Subtract, prefixed()), first);
  if (const Operator operation = prefix_operator(peek()); operation != Operator::None) {
    ++at_;
    return finished(node(Form::Prefix, operation, prefixed()), first);
  }
  if (accept("sizeof")) {
    if (std::optional<TypeName> type = bracketed_type())
      return finished({.kind = Form::Size, .type = std::move(*type)}, first);
    std::ignore = prefixed();
    return finished({}, first);
  }
  if (std::optional<TypeName> type = bracketed_type()) return finished(cast_to(std::move(*type), prefixed()), first);
  return suffixed();
}

Expression ExpressionReader::suffixed() {
  const std::size_t first = at_;
  for (Expression left = primary();; left = finished(std::move(left), first)) {
    if (accept("[")) {
      left = node(Form::Index, Operator::None, std::move(left), expression());
      expect("]");
    } else if (peek() == "(") {
      Expression call = list();
      call.kind = Form::Call;
      call.operands.insert(call.operands.begin(), std::move(left));
      left = std::move(call);
    } else if (peek() == "." || peek() == "->") {
      if (peek() == "->") left = finished(node(Form::Prefix, Operator::Dereference, std::move(left)), first);
      ++at_;
      if (!is_at_identifier()) throw UnreadableSource();
      left = node(Form::Member, Operator::None, std::move(left));
      left.text = tokens_[at_++].text;
    } else if (peek() == "++" || peek() == "--") {
      left = node(Form::StepAfter, tokens_[at_++].text == "++" ? Operator::Add : Operator::Subtract, std::move(left));
    } else {
      return left;
    }
  }
}

Expression ExpressionReader::primary() {
  const std::size_t first = at_;
  const std::string_view word = peek();
  if (accept("(")) {
    Expression inner = expression();
    expect(")");
    // Its own text stays without the brackets, unless they are a macro's.
    const std::string_view spelled = inner.spelled;
    inner = finished(std::move(inner), first);
    if (inner.macro.empty()) inner.spelled = spelled;
    return inner;
  }
  if (const std::optional<Number> number = Number::literal(word)) {
    ++at_;
    return finished({.kind = Form::Literal, .text = word, .number = *number}, first);
  }
  if (word.ends_with('"') || word.ends_with('\'')) {
    while (peek().ends_with('"') || peek().ends_with('\'')) ++at_;
    return finished({}, first);
  }
  if (word.ends_with("_cast") && peek(1) == "<" && !word.starts_with("bit")) {
    at_ += 2;
    std::optional<TypeName> base = specifiers();
    if (!base) throw UnreadableSource();
    TypeName type = with_pointers(std::move(*base));
    expect(">");
    if (peek() != "(") throw UnreadableSource();
    return finished(cast_to(std::move(type), primary()), first);
  }
  return name();
}

Expression ExpressionReader::name() {
  const std::size_t first = at_;
  bool is_qualified = accept("::");
  Expression named{.kind = Form::Name};
  for (;; is_qualified = true) {
    if (!is_at_identifier() || is_statement_keyword(peek())) throw UnreadableSource();
    named.text = tokens_[at_++].text;
    if (!is_qualified && names_->declaration_of) named.declaration = names_->declaration_of(named.text);
    const std::size_t arguments = named.declaration ? 0 : template_arguments_length();
    if (arguments != 0 && (peek(arguments) == "(" || peek(arguments) == "::")) at_ += arguments;
    if (!accept("::")) break;
    named.declaration.reset();
  }
  const bool is_number = number_type(named.text).has_value();
  if ((peek() != "(" && peek() != "{") || !is_type(named.text)) return finished(std::move(named), first);
  Expression values = list();
  if (values.operands.size() == 1 && (is_number || named.declaration))
    return finished(cast_to({.base = std::string(named.text)}, std::move(values.operands[0])), first);
  values.kind = Form::Call;
  values.operands.insert(values.operands.begin(), std::move(named));
  return finished(std::move(values), first);
}

std::optional<Expression> expression_of(SourceTokens tokens, const KnownNames& names) {
  try {
    ExpressionReader reader(tokens, names);
    Expression whole = reader.expression();
    return reader.rest().empty() ? std::optional(std::move(whole)) : std::nullopt;
  } catch (const UnreadableSource&) {
    return std::nullopt;
  }
}

TypeName type_named(std::string_view text) {
  const std::vector<SourceToken> tokens = tokens_of(words_of(text));
  const KnownNames none;
  ExpressionReader reader(tokens, none);
  TypeName type = reader.with_pointers(reader.specifiers().value_or(TypeName{}));
  // What is left makes it a pointer to an array or a function.
  return reader.rest().empty() ? type : TypeName{};
}

std::optional<std::pair<NumberType, std::uint32_t>> vector_type(std::string_view name) {
  if (name == "dim3") name = "uint3";
  if (name.size() < 2 || name.back() < '1' || name.back() > '4') return std::nullopt;
  const std::optional<NumberType> member = number_type(name.substr(0, name.size() - 1));
  return member ? std::optional(std::pair(*member, static_cast<std::uint32_t>(name.back() - '0'))) : std::nullopt;
}

}  // namespace wg
