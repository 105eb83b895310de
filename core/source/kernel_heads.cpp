#include "core/source/kernel_heads.h"

#include <algorithm>
#include <optional>

namespace wg {
namespace {

/// `words` start at the opening angle bracket.
std::vector<TemplateParameter> template_parameters(Words words) {
  std::vector<TemplateParameter> parameters;
  const std::size_t length = bracketed_length(words);
  if (length <= 2) return parameters;
  for (const Words part : list_at(words.subspan(1, length - 2))) {
    const auto equals = std::ranges::find(part, "=", &Word::text);
    const Words declared(part.begin(), equals);
    if (declared.empty()) continue;
    parameters.push_back({std::string(declared.back().text),
                          std::string(text_of(declared.first(std::max<std::size_t>(1, declared.size() - 1)))),
                          equals == part.end() ? "" : std::string(text_of({equals + 1, part.end()}))});
  }
  return parameters;
}

/// `words` start at `__global__`. Empty for a declaration, and for a specialisation.
std::optional<KernelHead> read_head(Words words) {
  KernelHead head;
  for (std::size_t i = 1; i < words.size() && words[i].text != ";"; ++i) {
    if (words[i].text == "{") {
      head.words = words.first(i + bracketed_length(words.subspan(i)));
      return head.identifier.empty() ? std::nullopt : std::optional(head);
    }
    if (words[i].text != "(") continue;
    // Attributes such as __launch_bounds__ have brackets too.
    const std::string_view before = words[i - 1].text;
    if (is_name(before) && !before.starts_with("__")) head.identifier = before;
    i += bracketed_length(words.subspan(i)) - 1;
  }
  return std::nullopt;
}

}  // namespace

std::vector<KernelHead> kernels_in(Words words) {
  std::vector<KernelHead> kernels;
  std::vector<std::string> scopes = {""};  // For each open brace, what goes before a name in it.
  std::string opening;
  std::vector<TemplateParameter> parameters;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string_view text = words[i].text;
    if (begins_with(words.subspan(i), {"template", "<"})) parameters = template_parameters(words.subspan(i + 1));
    if (text == "namespace") {
      for (std::size_t j = i + 1; j < words.size() && words[j].text != "{" && words[j].text != ";"; ++j)
        opening += words[j].text;
    }
    if (text == "{") scopes.push_back(scopes.back() + opening + (opening.empty() ? "" : "::"));
    if (text == "}" && scopes.size() > 1) scopes.pop_back();
    if (text == "{" || text == ";") {
      opening.clear();
      parameters.clear();
    }
    if (text != "__global__") continue;
    if (std::optional<KernelHead> head = read_head(words.subspan(i))) {
      head->name = scopes.back() + head->identifier;
      head->template_parameters = parameters;
      kernels.push_back(std::move(*head));
    }
  }
  return kernels;
}

}  // namespace wg
