# Rules to copy into a project. Configure with -DCMAKE_C_COMPILER=clang-19, and build.
# Later builds use the recording that they have, and the target `retrain` records anew.
cmake_minimum_required(VERSION 3.20)
project(wordfreq C)

set(sources ${CMAKE_CURRENT_SOURCE_DIR}/../make/wordfreq.c ${CMAKE_CURRENT_SOURCE_DIR}/../make/table.c)
# The arguments of a typical run that takes a second or more.
set(workload 20000000)
add_compile_options(-O2 -Wall -Werror)

find_program(CSGINLINE csginline REQUIRED)
find_program(CSGRECORD csgrecord REQUIRED)
set(pgo ${CMAKE_CURRENT_BINARY_DIR}/pgo)

# The build to record.
execute_process(COMMAND ${CSGINLINE} --cflags --cc ${CMAKE_C_COMPILER}
  OUTPUT_VARIABLE recording_flags COMMAND_ERROR_IS_FATAL ANY)
separate_arguments(recording_flags UNIX_COMMAND "${recording_flags}")
add_executable(wordfreq_base ${sources})
target_compile_options(wordfreq_base PRIVATE ${recording_flags})

# The recorded binary is kept, so that csginline can tell which functions were edited since.
set(record
  COMMAND ${CMAKE_COMMAND} -E make_directory ${pgo}
  COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:wordfreq_base> ${pgo}/recorded
  COMMAND ${CSGRECORD} -F 10000 -o ${pgo}/graph.csg ${pgo}/recorded ${workload})
add_custom_command(OUTPUT ${pgo}/graph.csg ${record} VERBATIM)
add_custom_target(retrain ${record} VERBATIM)

# The flags keep their time unless they change, so a stamp says when they were last checked.
add_custom_command(OUTPUT ${pgo}/stamp BYPRODUCTS ${pgo}/flags
  COMMAND ${CSGINLINE} --cc ${CMAKE_C_COMPILER} --recorded ${pgo}/recorded -o ${pgo}
    ${pgo}/graph.csg $<TARGET_FILE:wordfreq_base>
  COMMAND ${CMAKE_COMMAND} -E touch ${pgo}/stamp
  DEPENDS ${pgo}/graph.csg wordfreq_base VERBATIM)
add_custom_target(advice DEPENDS ${pgo}/stamp)

add_subdirectory(advised)
