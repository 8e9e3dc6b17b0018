include(../cmake/cuda.cmake)

file(GLOB sources CONFIGURE_DEPENDS analyse/*.cpp base/*.cpp compile/*.cpp confine/*.cpp device/*.cpp device/cpu/*.cpp
     batch/*.cpp diagnose/*.cpp judge/*.cpp measure/*.cpp problem/*.cpp process/*.cpp protocol/*.cpp qualify/*.cpp
     record/*.cpp report/*.cpp)
add_library(kassay_core STATIC ${sources} device/cuda/trace.cpp worker/native_arm.cpp worker/serve.cpp)
set_target_properties(kassay_core PROPERTIES UNITY_BUILD ${KASSAY_UNITY} UNITY_BUILD_MODE GROUP)
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME group)
  set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${group})
endforeach()
kassay_add_cuda_device(kassay_core)
target_compile_options(kassay_core PUBLIC -Wall -Wextra -Wconversion -Wno-sign-conversion -Wno-missing-field-initializers
                       $<$<BOOL:${KASSAY_WERROR}>:-Werror>)
target_include_directories(kassay_core PUBLIC . ../include)
target_compile_definitions(kassay_core PUBLIC KASSAY_VERSION="${PROJECT_VERSION}")
target_link_libraries(kassay_core PUBLIC fmt::fmt Threads::Threads
                      PRIVATE kassay_json kassay_toml OpenSSL::Crypto ${CMAKE_DL_LIBS})
# Lets the CPU device's element loops vectorise; neither math flag changes a result.
set_source_files_properties(device/cpu/bulk.cpp device/cpu/cpu_device.cpp
                            PROPERTIES COMPILE_OPTIONS "-O3;-fopenmp-simd;-fno-math-errno;-fno-trapping-math")
# These loops stand for the hardware, in a debug build too.
set_source_files_properties(device/cpu/peaks.cpp device/cpu/sensors.cpp PROPERTIES COMPILE_OPTIONS "-O2;-ffp-contract=fast")

add_executable(kassay cli/batch.cpp cli/commands.cpp cli/confirm.cpp cli/diagnose.cpp cli/main.cpp cli/options.cpp)
target_link_libraries(kassay PRIVATE kassay_core kassay_cli11)
set_target_properties(kassay PROPERTIES UNITY_BUILD ${KASSAY_UNITY})
set_source_files_properties(cli/options.cpp PROPERTIES COMPILE_OPTIONS -O0)  # CLI11 is slow to optimise, and runs once

add_library(kassay-client STATIC client/compare.cpp)
target_include_directories(kassay-client PRIVATE . ../include INTERFACE $<INSTALL_INTERFACE:include>)
target_link_libraries(kassay-client PRIVATE $<BUILD_INTERFACE:kassay_json>)
target_compile_features(kassay-client INTERFACE cxx_std_17)
target_compile_options(kassay-client PRIVATE -O0)  # it only waits for the judge
set_target_properties(kassay-client PROPERTIES EXPORT_NAME kassay)
set_target_properties(kassay PROPERTIES EXPORT_NAME program)

add_executable(kassay-worker worker/main.cpp)
target_link_libraries(kassay-worker PRIVATE kassay_core)
add_dependencies(kassay kassay-worker)
