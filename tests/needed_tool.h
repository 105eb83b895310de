// For tests that need a program which a developer's machine may lack.
#pragma once

#include <gtest/gtest.h>

#include <cstdlib>

/// Ends the test, or its SetUp, unless `is_there`. It is skipped, but where $WG_REQUIRE_TOOLS is set, as in CI, it
/// fails.
#define WG_NEED_TOOL(name, is_there)                                                                                 \
  do {                                                                                                               \
    if (is_there) break;                                                                                             \
    if (std::getenv("WG_REQUIRE_TOOLS") != nullptr) FAIL() << "needs " << (name) << ", and WG_REQUIRE_TOOLS is set"; \
    GTEST_SKIP() << "needs " << (name);                                                                              \
  } while (false)
