#include "core/source/constants.h"

#include <algorithm>
#include <array>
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
      if (head.identifier == identifier) follow(head.words, Role::Body, false);
    }
    std::vector<Constant> constants = std::move(literals_);
    for (Named& named : named_) {
      if (const auto role = roles_.find(named.owner); role != roles_.end()) named.constant.role = role->second;
      if (named.is_fixed || feeding_.contains(named.owner)) constants.push_back(std::move(named.constant));
    }
    std::ranges::stable_sort(constants, {}, [](const Constant& c) { return std::tuple(c.role, c.file, c.offset); });
    return constants;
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
  std::vector<Named> named_;
  std::vector<Constant> literals_;
  std::map<std::string_view, Role> roles_;
  std::set<std::string_view> feeding_;
};

}  // namespace

std::vector<Constant> find_constants(std::span<const SourceFile> files, std::string_view kernel,
                                     std::span<const std::string> defines) {
  std::vector<Constant> constants = Finder(files).sorted_for(kernel);
  for (const std::string& definition : defines) {
    std::erase_if(constants,
                  [&](const Constant& one) { return one.name == definition.substr(0, definition.find('=')); });
  }
  return constants;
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
