.PHONY: test-corners verify-arithmetic
TEST_TARGETS += test-corners
test-corners: all
	python3 -B tests/arithmetic/corners.py $(BUILD)/bin/heddle

$(BUILD)/tests/arithmetic/test_hard_operands: $(call objects,tests/routines/operands.c)

# Sets of four operands for FP32 on `default`. The other units' shares follow from it.
HARD_CASES ?= 27000000
VERIFY_TARGETS += verify-arithmetic
verify-arithmetic: $(BUILD)/tests/arithmetic/test_hard_operands all
	$< $(HARD_CASES)
