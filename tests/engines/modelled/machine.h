// The state of a kernel that runs on the host, by the rules of C++ alone. It shares no code with the engines.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/trace/values.h"

namespace wg::test::modelled {

enum class Type { Int, Unsigned, Long, Byte, Bool, Float, Double };

/// Holds every value of every type exactly.
using Value = long double;

struct Name {
  std::string text;
  Type type = Type::Int;
  /// In Thread::variables. Nothing is recursive, so each declaration has one place.
  std::size_t place = 0;
  /// Neither assigned to nor hidden, as an index or a loop's counter must not be.
  bool is_fixed = false;
};

struct Step {
  std::uint32_t line = 0;
  std::map<std::string, Value> variables;
};

struct Cell {
  std::optional<Value> before;
  std::optional<Value> after;
  std::optional<ThreadId> writer;
};

using Memory = std::map<std::string, std::vector<Cell>>;

enum class Flow { On, Break, Continue, Return };

struct Thread {
  ThreadId id;
  Memory* global = nullptr;
  std::vector<Value>* shared = nullptr;
  std::map<std::size_t, Value> variables;
  Flow flow = Flow::On;
  Value returned = 0;
  /// Steps are kept only if this is set.
  std::vector<Step>* steps = nullptr;
};

/// Those of a block that have come to a statement. They run it one after another, which makes each a barrier.
using Threads = std::vector<Thread*>;
using Statement = std::function<void(const Threads&)>;

struct Expression {
  std::string text;
  std::function<Value(const Thread&)> value;
};

}  // namespace wg::test::modelled
