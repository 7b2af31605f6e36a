# Programs that check what libraries do on the device. Each says what is wrong, and exits with 1.
DEVICE_CODE := $(BUILD)/tests/device_code

.PHONY: test-heap verify-heap verify-thrust
TEST_TARGETS += test-heap
VERIFY_TARGETS += verify-heap verify-thrust

$(DEVICE_CODE)/heap: tests/device_code/heap.cu $(HEDDLE) | all
	@mkdir -p $(@D)
	$(HEDDLE) cc $< -o $@

$(DEVICE_CODE)/thrust: tests/device_code/thrust.cu $(HEDDLE) | all
	@mkdir -p $(@D)
	$(HEDDLE) cc --nvcc -std=c++17 $< -o $@

test-heap: $(DEVICE_CODE)/heap
	HEDDLE_DEVICE=model HEDDLE_CONFIG=default $<

verify-heap: $(DEVICE_CODE)/heap
	HEDDLE_DEVICE=lockstep HEDDLE_CONFIG=large $<

verify-thrust: $(if $(shell command -v nvcc),$(DEVICE_CODE)/thrust)
	$(if $<,HEDDLE_DEVICE=model HEDDLE_CONFIG=default $<,@echo "skipped: Thrust and CUB, which come with nvcc")
