# cmake -DROOT=checkout -DPROGRAM=warpglass -DSCRATCH=folder -P walk_through.cmake: makes the edits of
# docs/walk-through.md, and fails if the page does not show the program or quote what Warpglass says of it.
cmake_minimum_required(VERSION 3.25)

file(READ "${ROOT}/docs/walk-through.md" page)
file(READ "${ROOT}/docs/brighten.cu" source)
file(REMOVE_RECURSE "${SCRATCH}")
set(ENV{XDG_CACHE_HOME} "${SCRATCH}")

function(expect_in name text)
  string(FIND "${${name}}" "${text}" place)
  if(place EQUAL -1)
    message(SEND_ERROR "'${text}' is not in:\n${${name}}")
  endif()
endfunction()

function(expect_quoted text)
  expect_in(page "${text}")
  expect_in(said "${text}")
endfunction()

# Runs a command on `source`, and sets `said`.
function(run)
  file(WRITE "${SCRATCH}/brighten.cu" "${source}")
  execute_process(COMMAND "${PROGRAM}" ${ARGN} brighten.cu --engine cpu WORKING_DIRECTORY "${SCRATCH}"
                  OUTPUT_VARIABLE said COMMAND_ERROR_IS_FATAL ANY)
  set(said "${said}" PARENT_SCOPE)
endfunction()

file(READ "${ROOT}/docs/add.cu" first_program)
expect_in(page "${first_program}")
expect_in(page "${source}")
run(report)
expect_quoted("65,536 sectors")
expect_quoted("The lanes walk down a column of ‘in’. A row is 1,024 bytes, so each lane needs a sector of its own.")

set(indices "  int col = blockIdx.x * blockDim.x + threadIdx.x;\n  int row = blockIdx.y * blockDim.y + threadIdx.y;\n")
expect_in(page "${indices}")
string(REGEX REPLACE "  int row[^\n]*\n  int col[^\n]*\n" "${indices}" source "${source}")
run(sweep --blocks 4x4,32x5)
expect_quoted("50%")
expect_quoted("Thread (0, 1) of block (0, 51) reads in[65536], but in has 65536 elements.")

set(guard "  if (row >= N || col >= N) return;\n")
expect_in(page "${guard}")
string(REPLACE "${indices}" "${indices}${guard}" source "${source}")
run(sweep --blocks 32x5 --json -)
string(JSON verdict GET "${said}" shapes 0 result)
expect_in(verdict "same")
run(report)
expect_quoted("Pixel 5 is now 15")
expect_quoted("brighten.cu:9: global load: 2,048 requests, 8,192 sectors (4.0 a request)")
expect_quoted("brighten.cu:10: global store: 2,048 requests, 8,192 sectors (4.0 a request)")
