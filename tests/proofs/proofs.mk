# YOSYS is as in fpga/fpga.mk. PROOFS names some of table.py's proofs; all, if it is empty.
ABC ?= berkeley-abc
PROVE = python3 -B tests/proofs/prove.py --yosys $(YOSYS) --abc $(ABC) --build $(BUILD)

.PHONY: test-proofs verify-proofs
TEST_TARGETS += test-proofs
test-proofs: $(GENERATED)/isa_pkg.sv
	@if command -v $(YOSYS) >/dev/null && command -v $(ABC) >/dev/null; then \
	  $(PROVE) --quick fifo ring greedy-then-oldest banks; \
	else echo "The proofs were skipped: they need Yosys and ABC, which make verify-proofs installs."; fi

VERIFY_TARGETS += verify-proofs
verify-proofs: $(GENERATED)/isa_pkg.sv | $(call own_tool,$(YOSYS))
	@command -v $(ABC) >/dev/null || .ci/setup proofs
	$(PROVE) $(PROOFS)
