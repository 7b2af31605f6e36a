TEST_TARGETS += run-cli-tests

.PHONY: run-cli-tests
run-cli-tests: all
	HEDDLE=$(abspath $(HEDDLE)) python3 -B -m unittest discover --start-directory tests/cli

VERIFY_TARGETS += verify-sweep-over-ssh verify-suite
.PHONY: verify-sweep-over-ssh verify-suite
verify-sweep-over-ssh: all
	HEDDLE=$(abspath $(HEDDLE)) python3 -B tests/cli/sweep_over_ssh.py

# Each program of the shipped suite checks its own result.
verify-suite: all
	$(HEDDLE) sweep --device model --out $(BUILD)/tests/suite programs/cuda/suite/caches.suite
