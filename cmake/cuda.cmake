# Adds the CUDA device to `target`, or the stand-in that says why there is none. Nothing of NVIDIA's is linked:
# the kernels are embedded as a fatbin, and the driver and CUPTI are loaded at run time.
function(kassay_add_cuda_device target)
  if(KASSAY_CUDA)
    find_package(CUDAToolkit 12 QUIET)
  endif()
  if(NOT CUDAToolkit_FOUND OR NOT CUDAToolkit_NVCC_EXECUTABLE)
    message(STATUS "kassay: building without the CUDA device")
    target_sources(${target} PRIVATE device/cuda/absent.cpp)
    return()
  endif()
  message(STATUS "kassay: building the CUDA device with CUDA ${CUDAToolkit_VERSION}")
  find_path(KASSAY_CUPTI_INCLUDE_DIR cupti_activity.h REQUIRED
            HINTS ${CUDAToolkit_INCLUDE_DIRS} "${CUDAToolkit_BIN_DIR}/../extras/CUPTI/include")

  # Machine code for Ampere, Ada and Hopper; the driver compiles the PTX for any other GPU from Turing on.
  set(fatbin "${CMAKE_CURRENT_BINARY_DIR}/kernels.fatbin")
  add_custom_command(
    OUTPUT "${fatbin}"
    COMMAND "${CUDAToolkit_NVCC_EXECUTABLE}" --fatbin -std=c++20 -O3 -Werror all-warnings
            -gencode arch=compute_75,code=compute_75 -gencode arch=compute_75,code=sm_80
            -gencode arch=compute_75,code=sm_90 "-I${PROJECT_SOURCE_DIR}/src" "-I${PROJECT_SOURCE_DIR}/include"
            -MD -MF "${fatbin}.d" -o "${fatbin}" "${CMAKE_CURRENT_SOURCE_DIR}/device/cuda/kernels.cu"
    DEPENDS device/cuda/kernels.cu
    DEPFILE "${fatbin}.d"
    VERBATIM)

  set(sources buffers cache_control context cuda_device cuda_runner driver gate tracer)
  list(TRANSFORM sources REPLACE ".+" "device/cuda/\\0.cpp")
  target_sources(${target} PRIVATE ${sources} device/cuda/fatbin.S "${fatbin}")
  list(APPEND CUDAToolkit_INCLUDE_DIRS "${KASSAY_CUPTI_INCLUDE_DIR}")
  list(TRANSFORM CUDAToolkit_INCLUDE_DIRS PREPEND "-isystem")
  set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS "${CUDAToolkit_INCLUDE_DIRS}")
  set_source_files_properties(device/cuda/fatbin.S PROPERTIES OBJECT_DEPENDS "${fatbin}"
                              COMPILE_DEFINITIONS "KASSAY_FATBIN=\"${fatbin}\"")
endfunction()
