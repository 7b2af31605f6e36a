# The programs whose cycles on an H100 are recorded: docs/h100.md. They must build, and the second
# set must give right results.
TIMING_PROGRAMS := $(patsubst %.cu,$(BUILD)/%,\
  $(wildcard tests/timing/mechanisms_*.cu tests/conformance/timing/*.cu))

.PHONY: verify-timing-programs
VERIFY_TARGETS += verify-timing-programs

$(TIMING_PROGRAMS): $(BUILD)/%: %.cu $(wildcard tests/timing/*.h) $(BUILD)/bin/heddle | all
	@mkdir -p $(@D)
	$(BUILD)/bin/heddle cc -I tests/conformance/programs $< -o $@

verify-timing-programs: all $(TIMING_PROGRAMS)
	$(RECORDED_PROGRAMS) --compilers clang,nvcc tests/timing/second_set.cu
