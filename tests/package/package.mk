TEST_TARGETS += test-packages
VERIFY_TARGETS += verify-packages

.PHONY: test-packages verify-packages
test-packages: all
	tests/package/quickly.sh

verify-packages:
	JOBS=$(JOBS) tests/package/as_a_user.sh
