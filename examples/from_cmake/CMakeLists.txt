# After `cmake --install build --prefix DIR`:
#   cmake -S examples/from_cmake -B guard -DCMAKE_PREFIX_PATH=DIR && cmake --build guard && ctest --test-dir guard -V
cmake_minimum_required(VERSION 3.22)
project(guard LANGUAGES CXX)

find_package(kassay 0.1 REQUIRED)
add_executable(guard guard.cpp)
target_link_libraries(guard PRIVATE kassay::kassay)

enable_testing()
set(example "${PROJECT_SOURCE_DIR}/../residual_relu")
add_test(NAME fused_is_right_and_not_slower COMMAND guard "${example}/problem.toml" "${example}/fused.cpp")
