#include "tests/driver/fake/scripts.h"

#include <bit>
#include <map>
#include <utility>

namespace wg::test::fake {
namespace {

/// The load is at `site`, and the store at the next.
void append_digit(Thread& thread, std::uint32_t site, Pointer array, int element, int digit) {
  thread.store(site + 1, array, element, static_cast<int>(thread.load(site, array, element) * 10U + digit));
}

void append(Thread& thread) {
  if (!thread.branch(0, thread.in_grid() >= thread.number(1)))
    append_digit(thread, 1, thread.pointer(0), thread.in_grid(), thread.number(2));
  thread.exit(3);
}

void append_to_variable(Thread& thread) {
  const std::uint64_t own = thread.module.variables.at("digits").address;
  append_digit(thread, 0, {thread.probes != nullptr ? thread.probes->linked(own) : own}, 0, thread.number(0));
  thread.exit(2);
}

void append_through(Thread& thread) {
  append_digit(thread, 0, thread.pointer(0), thread.in_grid(), thread.number(2));
  append_digit(thread, 3, thread.load_pointer(2, thread.pointer(1)), thread.in_grid(), thread.number(2));
  thread.exit(5);
}

/// No probe sees a surface.
void append_to_surface(Thread& thread) {
  int& texel = thread.memory.at(std::bit_cast<int*>(thread.pointer(0).address), thread.index);
  thread.loaded_sum += texel;
  texel = static_cast<int>(texel * 10U + thread.number(1));
  thread.exit(0);
}

void gather(Thread& thread) {
  const int value = thread.load(0, thread.pointer(0), thread.in_grid() * thread.number(2));
  thread.store(1, thread.pointer(1), thread.in_grid(), value);
  thread.exit(2);
}

void number(Thread& thread) {
  thread.store(0, thread.pointer(0), thread.in_grid(), static_cast<int>(thread.index));
  thread.exit(1);
}

void meet(Thread& thread) {
  if (!thread.branch(0, std::cmp_not_equal(thread.block, thread.number(1)))) thread.barrier(1);
  append_digit(thread, 2, thread.pointer(0), thread.in_grid(), 0);
  thread.exit(4);
}

void repeat(Thread& thread) {
  const Pointer out = thread.pointer(0);
  const int turns = thread.number(1);
  int turn = 0;
  do {
    thread.store(0, out, thread.index, turn);
  } while (thread.branch(1, ++turn < turns));
  thread.exit(2);
}

}  // namespace

std::uint64_t Thread::access(LaneStep step) {
  step.detail = probes != nullptr && !probes->admits(step, index);
  if (!step.detail && step.writes()) std::memcpy(memory.on_device(step.address, step.bytes), &step.value, step.bytes);
  if (!step.detail && !step.writes()) std::memcpy(&step.value, memory.on_device(step.address, step.bytes), step.bytes);
  if (probes != nullptr) steps.push_back(step);
  return step.value;
}

int Thread::load(std::uint32_t site, Pointer array, std::int64_t element) {
  const auto value = static_cast<int>(
      access({site, probes::Kind::Load, array.address + element * sizeof(int), sizeof(int), array.parameter}));
  loaded_sum += value;
  return value;
}

Pointer Thread::load_pointer(std::uint32_t site, Pointer array) {
  return {access({site, probes::Kind::Load, array.address, sizeof(void*), array.parameter})};
}

void Thread::store(std::uint32_t site, Pointer array, std::int64_t element, int value) {
  access({site, probes::Kind::Store, array.address + element * sizeof(int), sizeof(int), array.parameter,
          static_cast<std::uint32_t>(value)});
}

bool Thread::branch(std::uint32_t site, bool jumps) {
  if (probes != nullptr) steps.push_back({.site = site, .kind = probes::Kind::Branch, .detail = jumps});
  return jumps;
}

Script script_of(const std::string& kernel) {
  // A branch takes two rows of a tally.
  const std::map<std::string, Script> scripts{{"append", {append, {0, 2, 3, 4}}},
                                              {"append_to_variable", {append_to_variable}},
                                              {"append_through", {append_through}},
                                              {"append_to_surface", {append_to_surface}},
                                              {"gather", {gather}},
                                              {"number", {number}},
                                              {"meet", {meet}},
                                              {"repeat", {repeat}}};
  require(scripts.contains(kernel), "a kernel that has no script");
  return scripts.at(kernel);
}

}  // namespace wg::test::fake
