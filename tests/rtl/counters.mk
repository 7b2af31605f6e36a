.PHONY: test-counters counter-baselines
TEST_TARGETS += test-counters
test-counters: all
	python3 -B tests/rtl/counters.py $(BUILD)

baselines: counter-baselines
counter-baselines: all
	python3 -B tests/rtl/counters.py $(BUILD) --rewrite
