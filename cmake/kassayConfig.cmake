# kassay::kassay is the library behind <kassay/compare.hpp>, with the kernel headers. kassay::program is the command.
include("${CMAKE_CURRENT_LIST_DIR}/kassayTargets.cmake")
set_property(TARGET kassay::kassay PROPERTY INTERFACE_COMPILE_DEFINITIONS
             "KASSAY_PROGRAM=\"$<TARGET_FILE:kassay::program>\"")
