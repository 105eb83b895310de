add_subdirectory(session)
add_subdirectory(gui)
add_subdirectory(cli)
