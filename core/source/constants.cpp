#include "core/source/constants.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <map>
#include <set>

#include "core/source/kernel_heads.h"

namespace wg {
namespace {

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, word) != names.end();
}

bool is_integer_type(std::string_view word) {
  return is_one_of(word, {"int", "unsigned", "long", "short", "size_t", "uint", "auto", "int32_t", "uint32_t",
                          "int64_t", "uint64_t", "int16_t", "uint16_t"});
}

IntegerType declared_type(Words specifiers) {
  IntegerType type;
  for (const Word& word : specifiers) {
    if (is_one_of(word.text, {"short", "int16_t", "uint16_t"})) type.bits = 16;
    if (is_one_of(word.text, {"long", "size_t", "int64_t", "uint64_t", "auto"})) type.bits = 64;
    if (word.text.starts_with('u') || is_one_of(word.text, {"size_t", "dim3"})) type.is_unsigned = true;
  }
  return type;
}

/// The words between the brackets that `words` start with.
Words inside(Words words) { return words.subspan(1, std::max<std::size_t>(bracketed_length(words), 2) - 2); }

/// The suffix of the literal that gives an expression its type. The count of a shift has no say.
std::string_view widest_suffix(Words words) {
  const auto rank = [](std::string_view suffix) {
    return std::pair(std::ranges::count(suffix, 'l') + std::ranges::count(suffix, 'L'), suffix.size());
  };
  std::string_view widest;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string_view suffix = words[i].text.substr(words[i].text.find_last_not_of("uUlL") + 1);
    if ((i == 0 || words[i - 1].text != "<") && rank(suffix) > rank(widest)) widest = suffix;
  }
  return widest;
}

bool has_word(Words words, std::string_view text) { return std::ranges::find(words, text, &Word::text) != words.end(); }

/// A kernel's name with template arguments, and what stands between <<< and >>>.
struct LaunchSite {
  std::int32_t file = 0;
  std::string_view kernel;
  std::string spelling;  ///< Without blanks.
  std::vector<Words> template_arguments;
  std::vector<Words> configuration;
};

class Finder {
 public:
  explicit Finder(std::span<const SourceFile> files) : files_(files) {
    for (const SourceFile& file : files) words_.push_back(words_of(file.text));
    for (file_ = 0; std::cmp_less(file_, files.size()); ++file_) {
      const Words words = words_[file_];
      for (KernelHead& head : kernels_in(words)) kernels_.push_back(std::move(head));
      for (std::size_t i = 0; i < words.size(); ++i) read_at(words, i);
    }
  }

  std::vector<Constant> sorted_for(std::string_view kernel) {
    std::string spelling(kernel.substr(kernel.rfind(':', kernel.find('<')) + 1));
    std::erase(spelling, ' ');
    const std::string identifier = spelling.substr(0, spelling.find('<'));
    const bool is_spelled_so = std::ranges::find(sites_, spelling, &LaunchSite::spelling) != sites_.end();
    for (const LaunchSite& site : sites_)
      add_site(site, is_spelled_so ? site.spelling == spelling : site.kernel == identifier);
    for (const KernelHead& head : kernels_) {
      if (head.identifier != identifier) continue;
      follow(head.words, Role::Body, false);
      selected_kernels_.push_back(head.words);
    }
    std::vector<Constant> constants = std::move(literals_);
    for (Named& named : named_) {
      if (const auto role = roles_.find(named.owner); role != roles_.end()) named.constant.role = role->second;
      if (named.is_fixed || feeding_.contains(named.owner)) constants.push_back(std::move(named.constant));
    }
    std::ranges::stable_sort(constants, {}, [](const Constant& c) { return std::tuple(c.role, c.file, c.offset); });
    return constants;
  }

  /// After sorted_for(): the names on whose values the layout of the kernel's threads or tiles depends.
  [[nodiscard]] std::set<std::string_view> counted_on() const {
    std::set<std::string_view> names;
    for (const Words argument : template_arguments_) add_fixed_names(argument, {}, names);
    const std::vector<Words> functions = with_callees(selected_kernels_);
    const bool asks_for_block = std::ranges::any_of(functions, [](Words code) { return has_word(code, "blockDim"); });
    for (Words rest : functions) {
      const Words head = rest.first(std::ranges::find(rest, "{", &Word::text) - rest.begin());
      // A parameter hides a constant of its name.
      const Words parameters =
          head.subspan(std::ranges::find(head.rbegin(), head.rend(), "(", &Word::text).base() - head.begin());
      for (rest = rest.subspan(head.size()); !rest.empty();) {
        const auto end = std::ranges::find_if(rest, [](const Word& word) { return is_one_of(word.text, {";", "{"}); });
        const Words statement(rest.begin(), end);
        if (!asks_for_block || has_word(statement, "__shared__") ||
            (has_word(statement, "blockIdx") && !has_word(statement, "blockDim"))) {
          add_fixed_names(statement, parameters, names);
        }
        rest = rest.subspan(std::min(statement.size() + 1, rest.size()));
      }
    }
    return names;
  }

 private:
  struct Named {
    Constant constant;
    std::string_view owner;  ///< "block" for "block.x".
    bool is_fixed = false;   ///< A variable that may change is only offered if it feeds a launch.
  };

  [[nodiscard]] std::optional<Constant> constant_at(std::string name, Words value) const {
    const std::optional<std::int64_t> number = evaluate_as_compiled(value);
    if (!number) return std::nullopt;
    const std::string_view text = text_of(value);
    return Constant{.name = std::move(name),
                    .value = *number,
                    .file = file_,
                    .line = value.front().line,
                    .offset = static_cast<std::size_t>(text.data() - files_[file_].text.data()),
                    .bytes = text.size()};
  }

  /// One for a number; one for each number among the arguments of a dim3.
  [[nodiscard]] std::vector<Constant> constants_at(const std::string& name, Words value, bool is_shape) const {
    if (value.size() > 2 && value.front().text == "dim3") {
      value = value.subspan(1);
      is_shape = true;
    }
    const bool is_list =
        value.size() > 2 && is_one_of(value.front().text, {"(", "{"}) && bracketed_length(value) == value.size();
    const std::vector<Words> parts = is_list ? list_at(inside(value)) : std::vector{value};
    std::vector<Constant> found;
    for (std::size_t i = 0; i < std::min<std::size_t>(parts.size(), 3); ++i) {
      if (auto constant = constant_at(is_shape ? name + "." + "xyz"[i] : name, parts[i])) found.push_back(*constant);
    }
    return found;
  }

  void define(std::string_view name, Words value, bool is_fixed, bool is_shape = false) {
    definitions_.emplace(name, value);
    if (is_fixed) fixed_.emplace(name, value);
    for (Constant& constant : constants_at(std::string(name), value, is_shape))
      named_.push_back({std::move(constant), name, is_fixed});
  }

  void read_declarators(Words words, bool is_fixed, bool is_shape) {
    // Braces end a list, so `name{value}` is read apart.
    if (words.size() > 1 && words[1].text == "{")
      return define(words[0].text, words.subspan(1, bracketed_length(words.subspan(1))), is_fixed, is_shape);
    for (const Words part : list_at(words)) {
      if (part.size() < 3 || !is_name(part[0].text) || !is_one_of(part[1].text, {"=", "("})) continue;
      define(part[0].text, part.subspan(part[1].text == "=" ? 2 : 1), is_fixed, is_shape);
    }
  }

  void read_declaration(Words words, std::size_t at) {
    std::size_t first = at;
    bool is_fixed = false;
    while (first > 0 && (is_integer_type(words[first - 1].text) ||
                         is_one_of(words[first - 1].text, {"const", "constexpr", "static", "std", ":"}))) {
      is_fixed = words[--first].text.starts_with("const") || is_fixed;
    }
    // Parameters, and the variable of a loop, have no one value.
    if (first > 0 && is_one_of(words[first - 1].text, {"(", ",", "<"})) return;
    const bool has_const_after = words[at + 1].text == "const";
    const auto earlier = std::ssize(named_);
    read_declarators(words.subspan(at + (has_const_after ? 2 : 1)), is_fixed || has_const_after,
                     words[at].text == "dim3");
    // `unsigned all = -1` does not have the value that is written.
    const IntegerType type = declared_type(words.subspan(first, at + 1 - first));
    const auto is_converted = [&](const Named& named) { return !type.holds(named.constant.value); };
    named_.erase(std::remove_if(named_.begin() + earlier, named_.end(), is_converted), named_.end());
  }

  void read_launch(Words words, std::size_t at) {
    std::size_t name = at - 1;
    for (int depth = 0; name > 0 && (depth > 0 || words[name].text == ">"); --name)
      depth += words[name].text == ">" ? 1 : words[name].text == "<" ? -1 : 0;
    std::size_t end = at + 3;
    while (end < words.size() && !begins_with(words.subspan(end), {">", ">", ">"})) ++end;
    LaunchSite site{.file = file_, .kernel = words[name].text};
    for (const Word& word : words.subspan(name, at - name)) site.spelling += word.text;
    site.configuration = split(words.subspan(at + 3, end - at - 3));
    if (at - name > 3) site.template_arguments = split(words.subspan(name + 2, at - name - 3));
    sites_.push_back(std::move(site));
  }

  /// At the commas outside all brackets.
  static std::vector<Words> split(Words words) {
    std::vector<Words> parts;
    for (std::size_t i = 0; !words.empty();) {
      if (i < words.size() && words[i].text != ",") {
        i += is_one_of(words[i].text, {"(", "{", "["}) ? bracketed_length(words.subspan(i)) : 1;
        continue;
      }
      parts.push_back(words.first(i));
      words = words.subspan(std::min(i + 1, words.size()));
      i = 0;
    }
    return parts;
  }

  void read_function(Words words) {
    const auto open =
        std::ranges::find_if(words, [](const Word& word) { return is_one_of(word.text, {"(", "=", ";"}); });
    const auto body =
        std::find_if(open, words.end(), [](const Word& word) { return is_one_of(word.text, {"{", ";"}); });
    if (body == words.end() || open->text != "(" || body->text != "{") return;
    functions_.emplace(open[-1].text, words.first(body - words.begin() + bracketed_length({body, words.end()})));
  }

  /// Adds the device functions that any of them names.
  [[nodiscard]] std::vector<Words> with_callees(std::vector<Words> functions) const {
    std::set<std::string_view> seen;
    for (std::size_t i = 0; i < functions.size(); ++i) {
      for (const Word& word : Words(functions[i])) {
        const auto [first, last] = functions_.equal_range(word.text);
        if (first == last || !seen.insert(word.text).second) continue;
        for (auto callee = first; callee != last; ++callee) functions.push_back(callee->second);
      }
    }
    return functions;
  }

  /// Adds the macros and constants in `words` that are not `hidden`, and those that their values are made of.
  void add_fixed_names(Words words, Words hidden, std::set<std::string_view>& names) const {
    for (const Word& word : words) {
      const auto [first, last] = fixed_.equal_range(word.text);
      if (first == last || has_word(hidden, word.text) || !names.insert(word.text).second) continue;
      for (auto definition = first; definition != last; ++definition)
        add_fixed_names(definition->second, hidden, names);
    }
  }

  void read_at(Words words, std::size_t at) {
    const Words rest = words.subspan(at);
    if (rest.size() < 4) return;
    if (begins_with(rest, {"#", "define"})) {
      const auto end = std::ranges::find_if(rest, [&](const Word& word) { return word.line != rest[0].line; });
      const bool has_parameters =
          rest[3].text == "(" && rest[3].text.data() == rest[2].text.data() + rest[2].text.size();
      if (end - rest.begin() <= 3 || has_parameters) return;
      const Words value(rest.begin() + 3, end);
      define(rest[2].text, value, true);
      if (value.size() > 2 && evaluate_as_compiled(value) &&
          (value[0].text != "(" || bracketed_length(value) < value.size()))
        named_.back().constant.lacks_brackets = true;
    } else if (rest[0].text == "enum") {
      const auto open = std::ranges::find_if(rest, [](const Word& word) { return is_one_of(word.text, {"{", ";"}); });
      if (rest.end() - open > 2 && open->text == "{") read_declarators(inside({open, rest.end()}), true, false);
    } else if ((is_integer_type(rest[0].text) || rest[0].text == "dim3") && !is_integer_type(rest[1].text) &&
               is_name(rest[1].text)) {
      read_declaration(words, at);
    } else if (rest[0].text == "__device__") {
      read_function(rest);
    } else if (at > 0 && begins_with(rest, {"<", "<", "<"}) && words[at - 1].text != "operator") {
      read_launch(words, at);
    }
  }

  /// Gives the role to each name in `words`, and to those that their values are made of.
  void follow(Words words, Role role, bool feeds) {
    for (const Word& word : words) {
      const auto [first, last] = definitions_.equal_range(word.text);
      if (first == last) continue;
      const bool is_new_feed = feeds && feeding_.insert(word.text).second;
      Role& known = roles_.try_emplace(word.text, Role::Other).first->second;
      if (role >= known && !is_new_feed) continue;
      known = std::min(known, role);
      for (auto definition = first; definition != last; ++definition) follow(definition->second, role, feeds);
    }
  }

  void add_site(const LaunchSite& site, bool is_selected) {
    file_ = site.file;
    const auto add = [&](const std::string& name, Words value, Role role) {
      follow(value, is_selected ? role : Role::Other, true);
      for (Constant& constant : constants_at(name, value, false)) {
        constant.role = is_selected ? role : Role::Other;
        literals_.push_back(std::move(constant));
      }
    };
    constexpr std::array kParts{std::pair{".grid", Role::Grid}, std::pair{".block", Role::Block},
                                std::pair{".shared", Role::Body}};
    for (std::size_t i = 0; i < std::min(site.configuration.size(), kParts.size()); ++i)
      add(std::string(site.kernel) + kParts[i].first, site.configuration[i], kParts[i].second);
    if (is_selected) std::ranges::copy(site.template_arguments, std::back_inserter(template_arguments_));
    const auto head = std::ranges::find(kernels_, site.kernel, &KernelHead::identifier);
    for (std::size_t i = 0; i < site.template_arguments.size(); ++i) {
      const bool is_named = head != kernels_.end() && i < head->template_parameters.size();
      add(is_named ? head->template_parameters[i].name : std::string(site.kernel) + "." + std::to_string(i + 1),
          site.template_arguments[i], Role::Template);
    }
  }

  std::span<const SourceFile> files_;
  std::vector<std::vector<Word>> words_;
  std::int32_t file_ = 0;  ///< The one being read.
  std::vector<KernelHead> kernels_;
  std::vector<LaunchSite> sites_;
  std::multimap<std::string_view, Words> definitions_;
  /// Those of them that are macros or constants.
  std::multimap<std::string_view, Words> fixed_;
  std::multimap<std::string_view, Words> functions_;
  /// Of the kernel that the constants are sorted for.
  std::vector<Words> selected_kernels_;
  std::vector<Words> template_arguments_;
  std::vector<Named> named_;
  std::vector<Constant> literals_;
  std::map<std::string_view, Role> roles_;
  std::set<std::string_view> feeding_;
};

std::vector<Constant> without_defined(std::vector<Constant> constants, std::span<const std::string> defines) {
  for (const std::string& definition : defines) {
    std::erase_if(constants,
                  [&](const Constant& one) { return one.name == definition.substr(0, definition.find('=')); });
  }
  return constants;
}

/// For each axis of a block, the power of the constant's value that it is proportional to: 0, 1 or 2.
std::array<int, 3> powers_in(Dim3 block, std::int64_t value) {
  const auto power = [value](std::int64_t side) { return side == value ? 1 : side / value == value ? 2 : 0; };
  const std::array powers{power(block.x), power(block.y), power(block.z)};
  return powers == std::array{0, 0, 0} ? std::array{1, 0, 0} : powers;
}

}  // namespace

std::vector<Constant> find_constants(std::span<const SourceFile> files, std::string_view kernel,
                                     std::span<const std::string> defines) {
  return without_defined(Finder(files).sorted_for(kernel), defines);
}

std::optional<Constant> block_constant(std::span<const SourceFile> files, std::string_view kernel, Dim3 block,
                                       std::span<const std::string> defines) {
  Finder finder(files);
  std::vector<Constant> constants = without_defined(finder.sorted_for(kernel), defines);
  const std::set<std::string_view> counted_on = finder.counted_on();
  std::erase_if(constants, [&](const Constant& constant) {
    // Names are matched across scopes, so the value must fit the block too.
    const auto value = static_cast<std::uint64_t>(constant.value);
    return constant.role != Role::Block || constant.value < 2 || !counted_on.contains(constant.name) ||
           block.volume() == 0 || (block.volume() % value != 0 && value % block.x != 0);
  });
  const auto best = std::ranges::min_element(constants, {}, [&](const Constant& constant) {
    return std::pair(constant.value != block.x, constant.value != block.y);
  });
  return best == constants.end() ? std::nullopt : std::optional(*best);
}

std::int64_t value_for_block(const Constant& constant, Dim3 own, Dim3 wanted) {
  const std::array powers = powers_in(own, constant.value);
  const std::array ratios{1.0 * wanted.x / own.x, 1.0 * wanted.y / own.y, 1.0 * wanted.z / own.z};
  // The axis that has changed most decides.
  double ratio = 1;
  for (std::size_t axis = 0; axis < powers.size(); ++axis) {
    const double own_ratio = powers[axis] == 0 ? 1 : std::pow(ratios[axis], 1.0 / powers[axis]);
    if (std::abs(own_ratio - 1) > std::abs(ratio - 1)) ratio = own_ratio;
  }
  return std::max<std::int64_t>(1, std::llround(ratio * static_cast<double>(constant.value)));
}

Dim3 block_for_value(const Constant& constant, Dim3 own, std::int64_t value) {
  const std::array powers = powers_in(own, constant.value);
  const auto side = [&](std::uint32_t size, int power) {
    const double ratio = static_cast<double>(value) / static_cast<double>(constant.value);
    return static_cast<std::uint32_t>(std::clamp(std::round(size * std::pow(ratio, power)), 1.0, 1.0 * INT32_MAX));
  };
  return {side(own.x, powers[0]), side(own.y, powers[1]), side(own.z, powers[2])};
}

std::string with_value(std::string text, const Constant& constant, std::int64_t value) {
  const std::string old = text.substr(constant.offset, constant.bytes);
  std::string written = std::to_string(value);
  written += widest_suffix(words_of(old));
  written.append(static_cast<std::size_t>(std::ranges::count(old, '\n')), '\n');
  return text.replace(constant.offset, constant.bytes, written);
}

std::vector<std::int64_t> values_to_try(const Constant& constant, Dim3 block) {
  constexpr std::int64_t kLargest = std::int64_t{1} << 28;
  const std::int64_t own = constant.value;
  std::set<std::int64_t> values = {own};
  if (constant.role == Role::Block && block.y > 1 && own <= 32) {
    values.insert({4, 8, 16, 32});
  } else if (constant.role == Role::Block && own == block.x) {
    values.insert({32, 64, 128, 256, 512, 1024});
  } else if (own < 4) {
    values.insert({own > 0 && constant.role != Role::Template ? 1 : 0, 1, 2, 4});
  } else {
    values.insert({own / 4, own / 2});
    if (own <= kLargest) values.insert({own * 2, own * 4});
  }
  return {values.begin(), values.end()};
}

}  // namespace wg
