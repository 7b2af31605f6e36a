$(BUILD)/tests/repeatability/test_progress: $(call objects,tests/runtime/fixture.c)

.PHONY: test-repeatability
TEST_TARGETS += test-repeatability
test-repeatability: all $(BUILD)/programs/cuda/reduction
	BUILD=$(abspath $(BUILD)) python3 -B tests/repeatability/test_equal_cycles.py
