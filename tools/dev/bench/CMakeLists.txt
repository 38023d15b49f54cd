add_library(pmusim_bench STATIC plan.c run.c tables.c)
target_link_libraries(pmusim_bench PUBLIC pmusim_support m)

add_executable(pmusim-bench cases.c main.c)
target_link_libraries(pmusim-bench PRIVATE pmusim_bench)
target_compile_definitions(pmusim-bench PRIVATE SOURCE_DIRECTORY="${PROJECT_SOURCE_DIR}" BFIN_TOOLS="${PMUSIM_BFIN_TOOLS}")
set_target_properties(pmusim-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(pmusim-bench pmusim_cli workloads linux_workloads working_sets
                 guest_linux_aarch64_subject_100000 guest_linux_riscv64_subject_100000)

pmusim_linux_program(linux_workloads linux_workloads.c)
target_link_options(linux_workloads PRIVATE -static)
pmusim_linux_program(working_sets working_sets.c)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    pmusim_linux_program(vectors vectors.c)
    add_dependencies(pmusim-bench vectors)
endif()

add_custom_target(bench COMMAND pmusim-bench COMMENT "Running the benchmark" USES_TERMINAL)

pmusim_unit_test(bench_test pmusim_bench)
