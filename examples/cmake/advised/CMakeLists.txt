# The program itself. A source's properties hold for a whole directory, and the build to record
# must not wait for the flags, so this target has a directory of its own.
add_executable(wordfreq ${sources})
add_dependencies(wordfreq advice)
target_compile_options(wordfreq PRIVATE @${pgo}/flags)
set_source_files_properties(${sources} PROPERTIES OBJECT_DEPENDS ${pgo}/flags)
set_target_properties(wordfreq PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
