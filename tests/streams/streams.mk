STREAM_PROGRAMS := $(addprefix $(BUILD)/tests/streams/,cases overlap random_streams)
$(STREAM_PROGRAMS): $(BUILD)/%: %.cu all
	@mkdir -p $(@D)
	$(HEDDLE) cc $< -o $@

.PHONY: test-streams verify-streams
TEST_TARGETS += test-streams
VERIFY_TARGETS += verify-streams
test-streams: SEEDS := 2
verify-streams: SEEDS := 100
test-streams verify-streams: $(STREAM_PROGRAMS)
	BUILD=$(BUILD) SEEDS=$(SEEDS) python3 -B -m unittest discover -s tests/streams
