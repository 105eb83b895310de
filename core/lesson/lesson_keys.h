// The keys of a place, which lessons and links share, and how values are written as TOML.
#pragma once

#include "core/lesson/toml_fields.h"

namespace wg {

/// Calls `visit(key, field of a, field of b)` for each key, so that reading and writing agree.
template <typename Where, typename Visit>
void visit_place(Where& a, const Place& b, Visit visit) {
  visit("launch", a.launch, b.launch);
  visit("view", a.view, b.view);
  visit("shape", a.shape, b.shape);
  visit("block", a.block, b.block);
  visit("thread", a.thread, b.thread);
  visit("event", a.event, b.event);
  visit("nth", a.nth, b.nth);
  visit("at", a.at, b.at);
  visit("finding", a.finding, b.finding);
  visit("array", a.array, b.array);
  visit("against", a.against, b.against);
  visit("requests", a.requests, b.requests);
  visit("phase", a.phase, b.phase);
  visit("all_warps", a.all_warps, b.all_warps);
  visit("finding_nth", a.finding_nth, b.finding_nth);
  visit("finding_moment", a.finding_moment, b.finding_moment);
  visit("cell", a.cell, b.cell);
  visit("against_shape", a.against_shape, b.against_shape);
  visit("calculator", a.calculator, b.calculator);
  visit("calculator_gpu", a.calculator_gpu, b.calculator_gpu);
  visit("settings", a.settings, b.settings);
  visit("enlarge", a.arrays.large, b.arrays.large);
  visit("colour", a.arrays.coloring, b.arrays.coloring);
  visit("layouts", a.arrays.shapes, b.arrays.shapes);
  visit("widths", a.arrays.widths, b.arrays.widths);
  visit("zoom", a.arrays.is_zoomed, b.arrays.is_zoomed);
  visit("scroll_rows", a.arrays.rows_scrolled, b.arrays.rows_scrolled);
  visit("scroll_columns", a.arrays.columns_scrolled, b.arrays.columns_scrolled);
}

template <typename T>
auto to_toml(const T& value) {
  if constexpr (std::same_as<T, Dim3>) {
    return toml::array{value.x, value.y, value.z};
  } else if constexpr (std::same_as<T, std::pair<std::string, std::string>>) {
    return toml::array{value.first, value.second};
  } else if constexpr (std::same_as<T, std::uint64_t>) {
    return static_cast<std::int64_t>(value);
  } else if constexpr (std::is_enum_v<T>) {
    return words_for(value)[static_cast<std::size_t>(value)];
  } else if constexpr (requires { typename T::mapped_type; }) {
    toml::table items;
    for (const auto& [name, item] : value) items.insert(name, to_toml(item));
    items.is_inline(true);
    return items;
  } else if constexpr (requires { value.has_value(); }) {
    return to_toml(*value);
  } else if constexpr (std::ranges::range<T> && !std::same_as<T, std::string>) {
    toml::array items;
    for (const auto& item : value) items.push_back(to_toml(item));
    return items;
  } else {
    return value;
  }
}

inline auto writer_to(toml::table& table) {
  return [&table](const char* key, const auto& value, const auto& usual) {
    if (value != usual) table.insert(key, to_toml(value));
  };
}

}  // namespace wg
