VERIFY_TARGETS += verify-extending

.PHONY: verify-extending
verify-extending:
	tests/extending/follow_guide.sh
