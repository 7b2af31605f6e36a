RANDOM_CUDA := python3 -B tests/random_cuda/check.py $(BUILD)/bin/heddle $(BUILD)/tests/random_cuda
RANDOM_CUDA_COUNT ?= 60

.PHONY: test-random-cuda verify-random-cuda
TEST_TARGETS += test-random-cuda
VERIFY_TARGETS += verify-random-cuda
test-random-cuda: all
	$(RANDOM_CUDA) 1 6 clang clang-G
verify-random-cuda: all
	$(RANDOM_CUDA) $(RANDOM_SEED) $(RANDOM_CUDA_COUNT)
