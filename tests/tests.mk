# Each tests/*/test_*.c is a cmocka suite, run from the top folder and linked with tests/support/.
# A folder's own .mk file adds other checks to TEST_TARGETS, VERIFY_TARGETS or BENCH_TARGETS.
SUITES := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/*/test_*.c))
TEST_SUPPORT := $(call objects,$(wildcard tests/support/*.c))
TEST_TARGETS := $(SUITES:$(BUILD)/%=run/%)

export HEDDLE_ASSERTIONS := 1

include $(wildcard tests/*/*.mk)

$(SUITES): $(BUILD)/%: $(BUILD)/objects/%.o $(TEST_SUPPORT) $(ARCHIVE)
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) $(filter %.o,$^) $(ARCHIVE) -lcmocka $(LIBRARY_LIBS) -o $@

$(SUITES:$(BUILD)/%=run/%): run/%: $(BUILD)/% all
	$<

.PHONY: run-test bench
run-test: $(TEST_TARGETS)
bench: $(BENCH_TARGETS)
