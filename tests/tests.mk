# Each tests/*/test_*.c is a cmocka suite, run from the top folder and linked with tests/support/.
# A folder's own .mk file adds other checks to TEST_TARGETS, VERIFY_TARGETS or BENCH_TARGETS.
SUITES := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/*/test_*.c))
TEST_SUPPORT := $(call objects,$(wildcard tests/support/*.c))
TEST_TARGETS := $(SUITES:$(BUILD)/%=run/%)

include $(wildcard tests/*/*.mk)

$(SUITES): $(BUILD)/%: $(BUILD)/objects/%.o $(TEST_SUPPORT) $(ARCHIVE)
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) $(filter %.o,$^) $(ARCHIVE) -lcmocka $(LIBRARY_LIBS) -o $@

$(SUITES:$(BUILD)/%=run/%): run/%: $(BUILD)/% all
	$<

# The longest checks start first, so that no core is left alone with one at the end.
LONG_CHECKS := verify-random-programs verify-netlist verify-sanitizers verify-packages verify-fuzz

.PHONY: run-test run-verify bench
run-test: $(TEST_TARGETS)
run-verify: $(LONG_CHECKS) $(VERIFY_TARGETS)
bench: $(BENCH_TARGETS)
