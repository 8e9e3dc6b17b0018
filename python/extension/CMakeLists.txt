find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

# A domain of its own keeps it apart from whatever nanobind a user's kernel library was built with.
nanobind_add_module(_core NB_SUPPRESS_WARNINGS NB_DOMAIN kassay module.cpp worker.cpp closures.cpp)
target_link_libraries(_core PRIVATE kassay_core)
set_target_properties(_core PROPERTIES INSTALL_RPATH "$ORIGIN/lib/kassay")
install(TARGETS _core LIBRARY DESTINATION .)
