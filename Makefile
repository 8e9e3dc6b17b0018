# make demo    build, and compare the residual + ReLU example: on the GPU if there is one, else on the CPU
# make test    build, install the Python package into .venv, and run all tests
# make lint    clang-format, clang-tidy, ruff and mypy
PYTHON ?= python3
VENV := $(CURDIR)/.venv
BUILD_PACKAGES := g++ cmake ninja-build ccache libcli11-dev libfmt-dev libssl-dev libtomlplusplus-dev nlohmann-json3-dev
TEST_PACKAGES := libgtest-dev libgmock-dev librapidcheck-dev python3-dev python3-venv

# The Python package and the build without CUDA compile the same files again. ccache knows them only if the compiler
# has the same name (pip would call it g++), and their paths are the same from each build folder.
export CCACHE_BASEDIR ?= $(CURDIR)
export CMAKE_CXX_COMPILER_LAUNCHER ?= $(if $(shell command -v apt-get ccache),ccache)

# pip compiles no bytecode, which would take a minute, so it is written for what the tests import.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo build test lint test-build
.NOTPARALLEL:

demo: build
	@if nvidia-smi -L >/dev/null 2>&1 && test -e build/src/kernels.fatbin; then ending=cu; else ending=cpp; fi; \
	set -x; build/bin/kassay compare examples/residual_relu/problem.toml examples/residual_relu/fused.$$ending --budget 3s

build:
	@scripts/install-packages $(BUILD_PACKAGES)
	cmake --preset default -DKASSAY_TESTS=OFF -DKASSAY_PYTHON=OFF
	cmake --build --preset default

test-build:
	@scripts/install-packages $(BUILD_PACKAGES) $(TEST_PACKAGES)
	test -x "$(VENV)/bin/pip" || $(PYTHON) -m venv "$(VENV)"
	"$(VENV)/bin/pip" install -q --no-compile nanobind
	cmake --preset default -DKASSAY_TESTS=ON -DKASSAY_PYTHON=ON "-DPython_EXECUTABLE=$(VENV)/bin/python"
	@# PyTorch takes minutes to arrive, on one core.
	"$(VENV)/bin/pip" install -q --no-compile -r tests/requirements.txt & \
	cmake --build --preset default; built=$$?; wait $$! && exit $$built

test: test-build
	CXX="$${CXX:-c++}" SKBUILD_BUILD_DIR=build-wheel "$(VENV)/bin/pip" install -q --no-build-isolation .
	@# A confined candidate cannot write the bytecode of what it imports.
	"$(VENV)/bin/python" -c "import torch._inductor.compile_fx, torch.utils.cpp_extension"
	@# Triton brings a cuobjdump, which a CUDA toolkit may lack.
	PATH="$$PATH:$$(echo "$(VENV)"/lib/*/site-packages/triton/backends/nvidia/bin)" ctest --test-dir build --output-on-failure --progress -j $$(nproc)
	"$(VENV)/bin/pytest" -q $(PYTEST_FLAGS)

lint: test-build
	@scripts/install-packages clang-format clang-tidy-22 git
	scripts/lint
