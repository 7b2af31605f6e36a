# For HEDDLE_SIMULATOR_MAKEFILE: a simulator in which every flip-flop, RAM word and 'x starts at random.
VERILATOR_FLAGS += --x-assign unique --x-initial unique
TOP_SOURCES := $(lastword $(MAKEFILE_LIST:.mk=.cpp))
