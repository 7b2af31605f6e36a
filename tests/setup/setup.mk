TEST_TARGETS += run-setup-tests

.PHONY: run-setup-tests
run-setup-tests:
	tests/setup/versions.sh
