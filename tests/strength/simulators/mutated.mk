# For HEDDLE_SIMULATOR_MAKEFILE, once mutants.py has copied it beside mutated.NAME.sv for each source.
# The state starts at random, so that a missing reset shows.
MUTATED := $(basename $(lastword $(MAKEFILE_LIST)))
RTL_SOURCES := $(MUTATED).mutant_pkg.sv \
  $(foreach file,$(RTL_SOURCES),$(or $(wildcard $(MUTATED).$(notdir $(file))),$(file)))
VERILATOR_FLAGS += --x-assign unique --x-initial unique
TOP_SOURCES := $(MUTATED).cpp
