# For HEDDLE_SIMULATOR_MAKEFILE: a simulator that counts how often each line and branch is taken.
VERILATOR_FLAGS += --coverage-line
TOP_SOURCES := $(lastword $(MAKEFILE_LIST:.mk=.cpp))
