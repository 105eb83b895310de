#include "core/lesson/link.h"

#include <charconv>
#include <ranges>

#include "core/lesson/lesson_keys.h"

namespace wg {
namespace {

/// A link that names no view means the first.
Place usual_link_place() { return {.view = "map"}; }

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    std::uint8_t byte = text[at];
    if (byte == '%' && at + 2 < text.size())
      at = std::from_chars(&text[at + 1], &text[at + 2] + 1, byte, 16).ptr - &text[1];
    decoded += static_cast<char>(byte);
  }
  return decoded;
}

std::string link_value(const toml::node& node) {
  if (const toml::array* items = node.as_array()) {
    std::vector<std::string> words;
    for (const toml::node& item : *items) words.push_back(link_value(item));
    return fmt::to_string(fmt::join(words, ","));
  }
  if (node.is_floating_point()) return fmt::to_string(node.as_floating_point()->get());
  if (node.is_integer()) return std::to_string(node.as_integer()->get());
  return node.is_boolean() ? fmt::to_string(node.as_boolean()->get()) : percent_encoded(node.value_or(std::string()));
}

/// Numbers, lists of numbers and truth values are read as TOML reads them. Anything else is text.
void add_link_value(toml::table& table, const std::string& key, const std::string& value) {
  table.insert_or_assign(key, value);
  if (value != "true" && value != "false" && value.find_first_not_of("0123456789.,e-") != std::string::npos) return;
  try {
    const bool is_list = value.find(',') != std::string::npos || key.ends_with("shape");
    table.insert_or_assign(key, parse_toml("v=" + (is_list ? "[" + value + "]" : value), "").at("v"));
  } catch (const LessonError&) {
    return;
  }
}

toml::table table_of_link(std::string_view link) {
  toml::table table;
  for (const auto part : std::views::split(link, '&')) {
    const std::string_view pair(part.begin(), part.end());
    if (pair.empty()) continue;
    const std::size_t sign = std::min(pair.find('='), pair.size());
    const std::string key = percent_decoded(pair.substr(0, sign));
    const std::string value = percent_decoded(pair.substr(std::min(sign + 1, pair.size())));
    const std::size_t dot = key.find('.');
    if (dot == std::string::npos) {
      add_link_value(table, key, value);
    } else if (toml::table* inner = table.emplace<toml::table>(key.substr(0, dot)).first->second.as_table()) {
      inner->insert_or_assign(key.substr(dot + 1), value);
      if (!key.starts_with("settings.")) add_link_value(*inner, key.substr(dot + 1), value);
    } else {
      throw LessonError(fmt::format("there is no such key as `{}`", key));
    }
  }
  return table;
}

}  // namespace

std::string percent_encoded(std::string_view text) {
  std::string encoded;
  for (const unsigned char byte : text) {
    const bool is_plain = std::isalnum(byte) != 0 || std::string_view("_-.").find(byte) != std::string_view::npos;
    encoded += is_plain ? std::string(1, byte) : fmt::format("%{:02X}", byte);
  }
  return encoded;
}

std::string link_to(const Place& place) {
  toml::table table;
  visit_place(place, usual_link_place(), writer_to(table));
  std::vector<std::string> pairs;
  for (const auto& [key, node] : table) {
    if (!node.is_table()) {
      pairs.push_back(fmt::format("{}={}", key.str(), link_value(node)));
      continue;
    }
    for (const auto& [name, item] : *node.as_table())
      pairs.push_back(fmt::format("{}.{}={}", key.str(), percent_encoded(name.str()), link_value(item)));
  }
  return fmt::to_string(fmt::join(pairs, "&"));
}

std::string link_to_step(std::size_t index) { return fmt::format("step={}", index + 1); }

Place place_of_link(std::string_view link) {
  const toml::table table = table_of_link(link);
  TomlFields fields(table, "");
  Place place = usual_link_place();
  visit_place(place, {}, [&](const char* key, auto& value, const auto&) { fields.read(key, value); });
  fields.refuse_others();
  return place;
}

std::size_t step_of_link(std::string_view link, const Lesson& lesson) try {
  const toml::table table = table_of_link(link);
  TomlFields fields(table, "");
  const toml::node* given = fields.find("step");
  const std::size_t step = given != nullptr ? given->value_or(0U) : 1;
  fields.refuse_others();
  if (step < 1 || step > lesson.steps.size())
    throw LessonError(fmt::format("the lesson has steps 1 to {}", lesson.steps.size()));
  return step - 1;
} catch (const LessonError& error) {
  refuse_link(error);
}

void refuse_link(const LessonError& cause) {
  throw LessonError(fmt::format("The link leads nowhere: {}.", cause.what()));
}

}  // namespace wg
