.PHONY: test-cudart-interface
TEST_TARGETS += test-cudart-interface
test-cudart-interface: all
	python3 -B tests/cudart/check_interface.py $(BUILD)

.PHONY: test-driver-api
TEST_TARGETS += test-driver-api
test-driver-api: all
	python3 -B tests/cudart/check_driver.py $(BUILD)

.PHONY: test-cudart-programs
TEST_TARGETS += test-cudart-programs
test-cudart-programs: all
	python3 -B tests/cudart/check_programs.py $(BUILD)
