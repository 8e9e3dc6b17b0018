# An installed package wins; otherwise a pinned release is downloaded.
include(FetchContent)
find_package(Threads REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)

# For the libraries that are used as headers alone.
function(kassay_headers name header repository tag)
  find_path(KASSAY_${name}_INCLUDE_DIR "${header}")
  set(folder "${KASSAY_${name}_INCLUDE_DIR}")
  if(NOT folder)
    # There is no CMake project in include/, so none of the library's own targets is built or installed.
    FetchContent_Declare(${name} GIT_REPOSITORY "https://github.com/${repository}.git" GIT_TAG "${tag}"
                         GIT_SHALLOW ON GIT_SUBMODULES "" SOURCE_SUBDIR include)
    FetchContent_MakeAvailable(${name})
    set(folder "${${name}_SOURCE_DIR}/include")
  endif()
  add_library(kassay_${name} INTERFACE)
  target_include_directories(kassay_${name} SYSTEM INTERFACE "${folder}")
endfunction()

kassay_headers(cli11 CLI/CLI.hpp CLIUtils/CLI11 v2.4.2)
kassay_headers(json nlohmann/json.hpp nlohmann/json v3.11.3)
kassay_headers(toml toml++/toml.h marzer/tomlplusplus v3.4.0)

# Compiled, because as headers alone it would double the time of a build.
find_package(fmt 8 QUIET)
if(NOT fmt_FOUND)
  FetchContent_Declare(fmt GIT_REPOSITORY https://github.com/fmtlib/fmt.git GIT_TAG 10.2.1 GIT_SHALLOW ON)
  set(FMT_INSTALL OFF CACHE BOOL "")
  FetchContent_MakeAvailable(fmt)
endif()
