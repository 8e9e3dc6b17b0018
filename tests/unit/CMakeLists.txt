find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(kassay-unit-tests ${sources})
set_target_properties(kassay-unit-tests PROPERTIES UNITY_BUILD ${KASSAY_UNITY})
target_compile_options(kassay-unit-tests PRIVATE -O0)  # the work is done in kassay_core
target_link_libraries(kassay-unit-tests PRIVATE kassay_core GTest::gtest_main GTest::gmock rapidcheck)
gtest_discover_tests(kassay-unit-tests DISCOVERY_MODE PRE_TEST PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1")
