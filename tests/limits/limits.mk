LIMIT_TESTS := HEDDLE=$(abspath $(HEDDLE)) PYTHONPATH=tests/cli:tests/limits python3 -B -m unittest

.PHONY: test-limits verify-limits
TEST_TARGETS += test-limits
VERIFY_TARGETS += verify-limits

test-limits: all
	$(LIMIT_TESTS) test_limits.Quick

# It shows the CPU time and the memory that each refusal took.
verify-limits: all
	$(LIMIT_TESTS) --verbose test_limits

HOST_MEMORY_TEST := $(BUILD)/tests/limits/test_host_memory
$(HOST_MEMORY_TEST): $(call objects,tests/runtime/fixture.c)

.PHONY: verify-host-memory
VERIFY_TARGETS += verify-host-memory
verify-host-memory: all $(HOST_MEMORY_TEST)
	$(HOST_MEMORY_TEST) lockstep default
	$(HOST_MEMORY_TEST) rtl ulx3s
	$(HOST_MEMORY_TEST) board:sim ulx3s
