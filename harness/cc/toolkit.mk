# The folder shaped like NVIDIA's toolkit, which `heddle cc` and `heddle env` use.
TOOLKIT := $(BUILD)/lib/heddle/cuda
PRODUCTS += $(TOOLKIT)/bin/nvcc

$(TOOLKIT)/bin/nvcc: $(shell find harness/cc/include harness/cc/toolkit)
	python3 harness/cc/toolkit/assemble.py $(TOOLKIT)
