# Elaborates the whole chip, and maps nothing. `make lint` runs this; it takes CONFIG.
.PHONY: check-synthesis
check-synthesis: $(FPGA)/defines.f | $(call own_tool,$(YOSYS))
	@tests/soc/flaws_are_caught.sh $(YOSYS)
	@fpga/soundness.sh $(YOSYS) heddle_gpu -f $< $(RTL_SOURCES) $(OWN_POLICIES)
	@echo "$(FPGA_CONFIG) has no latch, no loop, and one driver for each wire"
