# `make verify` runs each of VERIFY_TARGETS in a make of its own, side by side, with a log for each.
LOGS := $(BUILD)/verify

# The longest start first, so that no core is left alone with one at the end.
LONG_CHECKS := $(addprefix verify-,random-programs netlist cuda fuzz sanitizers packages)
CHECKS := $(addprefix check/,$(LONG_CHECKS) $(filter-out $(LONG_CHECKS),$(VERIFY_TARGETS)))

.PHONY: run-verify before-checks $(CHECKS)
run-verify: $(CHECKS)
	@if ls $(LOGS)/*.failed >/dev/null 2>&1; then \
	  echo "These failed:" && ls $(LOGS)/*.failed | sed 's/.failed$$//' && false; \
	else echo "All $(words $(CHECKS)) checks pass. Their logs are in $(LOGS)."; fi

# Two checks must not build one file at once, so what they share is built first, or they take turns.
before-checks: all $(SUITES) $(PTX_TESTS)/forms fuzzer | $(call own_tool,$(YOSYS))
	@rm -rf $(LOGS) && mkdir -p $(LOGS)
check/verify-axi: check/verify-netlist

$(CHECKS): check/%: before-checks
	@MAKEFLAGS= tests/run_check.sh $(LOGS)/$*.log $(AGAIN) $(MAKEOVERRIDES) $*
