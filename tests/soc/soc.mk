# The AXI top as `make verilog` writes it, under an independent bus model, in Icarus Verilog.
# Each run/ target takes CONFIG, TOP and PARAMETERS, as `make verilog` does.
VERIFY_TARGETS += verify-axi verify-netlist

SOC_TOOLS := $(BUILD)/tests/soc/tools/bin
RECORD_LAUNCH := $(BUILD)/tests/soc/record_launch
SIMULATE = LAUNCH=$(abspath $(FPGA)/launch.txt) PYTHONDONTWRITEBYTECODE=1 GPI_LOG_LEVEL=ERROR \
  $(SOC_TOOLS)/python tests/soc/simulate.py

$(SOC_TOOLS)/cocotb-config: tests/soc/requirements.txt
	@.ci/setup verilog
	@echo "Installing cocotb and cocotbext-axi from PyPI in $(dir $(@D))"
	python3 -m venv $(dir $(@D))
	$(@D)/pip install --quiet --disable-pip-version-check --requirement $<
	@touch $@

$(RECORD_LAUNCH): $(call objects,tests/soc/record_launch.c) $(ARCHIVE)
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) $^ $(LIBRARY_LIBS) -o $@

$(FPGA)/launch.txt: $(RECORD_LAUNCH) tests/soc/mirror.s $(FPGA)/defines.f
	$< $(FPGA_CONFIG) > $@

.PHONY: verify-axi verify-netlist run/axi run/memory-port
verify-axi:
	@$(AGAIN) run/memory-port TOP=axi_memory_port
	@$(AGAIN) run/memory-port TOP=axi_memory_port PARAMETERS=DataBits=256
	@$(AGAIN) run/axi CONFIG=fpga/smallest.conf
	@$(AGAIN) run/axi CONFIG=tests/soc/wide.conf PARAMETERS="DataBits=128 AddressBits=40"

run/memory-port: verilog $(SOC_TOOLS)/cocotb-config
	$(SIMULATE) memory_port_bench $(VERILOG) $(TOP)

run/axi: verilog $(FPGA)/launch.txt $(SOC_TOOLS)/cocotb-config
	$(YOSYS) -q -p "read_verilog $(VERILOG); hierarchy -check -top $(TOP)"
	iverilog -g2005 -t null $(VERILOG)
	$(SIMULATE) axi_bench $(VERILOG) $(TOP)

# ---- The netlist that the ECP5 flow makes, in Verilator ----

verify-netlist: $(FPGA)/netlist/Vnetlist_bench $(FPGA)/launch.txt
	$< +launch=$(FPGA)/launch.txt

$(FPGA)/netlist.v: $(SYNTHESIS_INPUTS) fpga/common/gpu_on_bus.sv tests/soc/netlist.ys tests/soc/lut4.v \
    | $(call own_tool,$(YOSYS))
	@echo "Synthesizing $(FPGA_CONFIG); the log is $(@:.v=.log)"
	@$(YOSYS) -q -l $(@:.v=.log) -p "read_slang -j 1 --ignore-assertions --top gpu_on_bus -f $(FPGA)/defines.f \
	  $(RTL_SOURCES) $(OWN_POLICIES) fpga/common/gpu_on_bus.sv; script tests/soc/netlist.ys; write_verilog -noattr $@"

# It runs for a few thousand cycles, so nothing repays being optimised.
$(FPGA)/netlist/Vnetlist_bench: $(FPGA)/netlist.v tests/soc/netlist_bench.sv
	verilator --binary --top-module netlist_bench --timescale 1ns/1ps -Wno-fatal -Wno-lint -Wno-style \
	  -fno-dfg --output-split 100000 --output-split-cfuncs 2000 --Mdir $(@D) \
	  -MAKEFLAGS "--silent OPT_FAST=-O0 OPT_GLOBAL=-O0" $^

TEST_TARGETS += test-policy-edits
.PHONY: test-policy-edits
test-policy-edits: all
	tests/soc/edits_are_synthesized.sh

# ---- The smallest machine, and the smallest memory ----

TEST_TARGETS += test-small
VERIFY_TARGETS += verify-small
SMALL_MEMORY := $(BUILD)/tests/soc/small_memory
BLOCK_RAM_CONFIG := fpga/boards/ulx3s_block_ram/block_ram.conf

# $(1) is the device, and $(2) the configuration.
run_small = HEDDLE_DEVICE=$(1) HEDDLE_CONFIG=$(2) $(SMALL_MEMORY) 2> $(SMALL_MEMORY).log | \
  diff - tests/soc/small_memory.out || { cat $(SMALL_MEMORY).log; false; }
BLOCK_RAM_BOARD := sim,BOARD=ulx3s_block_ram

$(SMALL_MEMORY): tests/soc/small_memory.cu $(PRODUCTS)
	@mkdir -p $(@D)
	$(BUILD)/bin/heddle cc $< -o $@

.PHONY: test-small verify-small
test-small: $(SMALL_MEMORY)
	$(call run_small,model,$(BLOCK_RAM_CONFIG))
	$(call run_small,model,fpga/smallest.conf)

verify-small: $(SMALL_MEMORY)
	$(call run_small,lockstep,fpga/smallest.conf)
	HEDDLE_CONFIG=$(BLOCK_RAM_CONFIG) $(BUILD)/bin/heddle selftest $(BLOCK_RAM_BOARD)
	$(call run_small,board:$(BLOCK_RAM_BOARD),$(BLOCK_RAM_CONFIG))
