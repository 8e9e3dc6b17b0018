add_executable(kassay-bulk-operations bulk_operations.cpp)
target_link_libraries(kassay-bulk-operations PRIVATE kassay_core)
