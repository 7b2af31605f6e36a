LIMIT_TESTS := HEDDLE=$(abspath $(HEDDLE)) PYTHONPATH=tests/cli:tests/limits python3 -B -m unittest

.PHONY: test-limits verify-limits
TEST_TARGETS += test-limits
VERIFY_TARGETS += verify-limits

test-limits: all
	$(LIMIT_TESTS) test_limits.Quick

# It shows the CPU time and the memory that each refusal took.
verify-limits: all
	$(LIMIT_TESTS) --verbose test_limits
