cmake_minimum_required(VERSION 3.22)
project(kassay VERSION 0.1.0 LANGUAGES C CXX ASM)

option(KASSAY_CUDA "Build the CUDA device, if a toolkit is found" ON)
option(KASSAY_TESTS "Build the C++ tests" OFF)
option(KASSAY_WERROR "Treat warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib/kassay")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
add_compile_options(-Wall -Wextra -Wconversion -Wno-sign-conversion -Wno-missing-field-initializers
                    $<$<BOOL:${KASSAY_WERROR}>:-Werror>)

include(cmake/dependencies.cmake)
add_subdirectory(src)
if(KASSAY_TESTS)
  enable_testing()
  add_subdirectory(tests/unit)
endif()

# kassay finds the kernel headers and its worker relative to itself, in the build tree as when installed.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/include/kassay")
foreach(header abi.h floats.hpp kernel.hpp)
  configure_file("include/kassay/${header}" "include/kassay/${header}" COPYONLY)
endforeach()
install(DIRECTORY include/kassay DESTINATION include)
install(TARGETS kassay kassay-worker RUNTIME DESTINATION bin)

# An installation brings its own copy of a shared fmt, so that it also runs where that is not installed.
get_target_property(fmt_type fmt::fmt TYPE)
if(fmt_type STREQUAL SHARED_LIBRARY)
  install(FILES "$<TARGET_FILE:fmt::fmt>" DESTINATION lib/kassay RENAME "$<TARGET_SONAME_FILE_NAME:fmt::fmt>")
endif()
