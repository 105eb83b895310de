# cmake -DSCRATCH=folder -P broken_links.cmake: links.cmake passes a sound manual, and names each kind of damage to it.
cmake_minimum_required(VERSION 3.25)

# Adds `text` to `file` of a small manual. With an empty `complaint` the check must pass.
function(expect file text complaint)
  file(REMOVE_RECURSE "${SCRATCH}")
  file(WRITE "${SCRATCH}/README.md" "[A; b](docs/a.md#files-with-no-main) [c](https://example.org) `core/a.h`\n")
  file(WRITE "${SCRATCH}/docs/a.md" "## Files with no `main`\n![x[1]](images/a.png)\n```sh\n# shell [d](none.md)\n```\n")
  file(WRITE "${SCRATCH}/docs/images/a.png" "")
  file(WRITE "${SCRATCH}/core/a.h" "// See docs/a.md.\n")
  file(APPEND "${SCRATCH}/${file}" "${text}\n")
  execute_process(COMMAND "${CMAKE_COMMAND}" "-DROOT=${SCRATCH}" -P "${CMAKE_CURRENT_LIST_DIR}/links.cmake"
                  RESULT_VARIABLE failed ERROR_VARIABLE said)
  if(complaint STREQUAL "" AND failed)
    message(SEND_ERROR "A sound manual was refused: ${said}")
  elseif(NOT complaint STREQUAL "" AND NOT (failed AND said MATCHES "${complaint}"))
    message(SEND_ERROR "'${text}' in ${file} should give '${complaint}', but gave: ${said}")
  endif()
endfunction()

expect(docs/a.md "[up](../README.md) [here](#files-with-no-main)" "")
expect(README.md "[b](docs/b.md)" "no such file: docs/b.md")
expect(README.md "[b](docs/a.md#files)" "no such heading: docs/a.md#files")
expect(docs/a.md "[b](#shell)" "no such heading: #shell")
expect(docs/a.md "![b](images/b.png)" "no such file: images/b.png")
expect(docs/a.md "`core/b.h`" "no such file: core/b.h")
expect(docs/b.md "# B" "nothing links to")
expect(core/a.h "int a[2]; // See docs/b.md." "no such file: docs/b.md")
expect(run "# See docs/b.md." "no such file: docs/b.md")
