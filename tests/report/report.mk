TEST_TARGETS += run-report-tests
VERIFY_TARGETS += verify-report-large
BENCH_TARGETS += bench-report

REPORTED_PROGRAMS := $(patsubst %.cu,$(BUILD)/%,$(wildcard tests/report/*.cu programs/cuda/tutorial/*.cu))

$(REPORTED_PROGRAMS): $(BUILD)/%: %.cu $(HEDDLE) | all
	@mkdir -p $(@D)
	$(HEDDLE) cc $< -o $@

.PHONY: run-report-tests verify-report-large bench-report docs-screenshots
run-report-tests: all $(REPORTED_PROGRAMS)
	BUILD=$(BUILD) python3 -B -m unittest discover --start-directory tests/report

# With several SMs and schedulers.
verify-report-large: all $(BUILD)/tests/report/limiters
	BUILD=$(BUILD) REPORT_CONFIG=large python3 -B -m unittest discover --start-directory tests/report \
	  -k each_limiter -k every_kernel -k each_sm

bench-report: all $(BUILD)/tests/report/launches
	@BUILD=$(BUILD) PYTHONPATH=tests/support python3 -B tests/report/cost.py

docs-screenshots: all $(REPORTED_PROGRAMS)
	BUILD=$(BUILD) python3 -B tests/report/screenshots.py
