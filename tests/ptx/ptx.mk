PTX_TESTS := $(BUILD)/tests/ptx
FORMS := tests/conformance/instructions
CHECK_FORMS := python3 -B $(FORMS)/instructions.py check $(FORMS)/h100.txt.xz $(PTX_TESTS)/forms

$(addprefix $(PTX_TESTS)/test_,random_ptx running_ptx bad_neighbours live_values storage): \
  $(call objects,tests/ptx/running.c)

$(PTX_TESTS)/test_random_loops: $(call objects,tests/ptx/running.c)

$(PTX_TESTS)/forms: $(FORMS)/instructions.py $(FORMS)/forms.txt $(HEDDLE) | all
	@mkdir -p $(@D)
	python3 -B $(FORMS)/instructions.py source > $@.cu
	$(HEDDLE) cc $@.cu -o $@

# Every PTX instruction form against an H100's results. The small board has no tensor core.
.PHONY: test-forms verify-forms verify-random-ptx bench-translation
TEST_TARGETS += test-forms
test-forms: $(PTX_TESTS)/forms
	HEDDLE_DEVICE=model HEDDLE_CONFIG=default $(CHECK_FORMS)
	HEDDLE_DEVICE=model HEDDLE_CONFIG=ulx3s $(CHECK_FORMS) --only 'f64'
	HEDDLE_DEVICE=rtl HEDDLE_CONFIG=default $(CHECK_FORMS)

VERIFY_TARGETS += verify-forms
verify-forms: $(PTX_TESTS)/forms
	for config in default large; do for device in lockstep rtl; do \
	  HEDDLE_DEVICE=$$device HEDDLE_CONFIG=$$config $(CHECK_FORMS) || exit; \
	done; done

# The forms that compilers seldom make, and the corners of PTX's syntax, against an H100 too.
WITH_RARE_FORMS := python3 -B $(FORMS)/instructions.py --forms tests/ptx/forms.txt
$(PTX_TESTS)/rare_forms: $(FORMS)/instructions.py tests/ptx/forms.txt $(HEDDLE) | all
	@mkdir -p $(@D)
	$(WITH_RARE_FORMS) source > $@.cu
	$(HEDDLE) cc $@.cu -o $@

.PHONY: test-rare-forms test-syntax
TEST_TARGETS += test-rare-forms test-syntax
test-rare-forms: $(PTX_TESTS)/rare_forms
	HEDDLE_DEVICE=model HEDDLE_CONFIG=default $(WITH_RARE_FORMS) check tests/ptx/h100.txt.xz $<

test-syntax: all
	HEDDLE_DEVICE=model HEDDLE_CONFIG=default python3 -B tests/ptx/syntax.py check $(BUILD)/lib/libheddle.so

VERIFY_TARGETS += verify-random-ptx
verify-random-ptx: $(PTX_TESTS)/test_random_ptx $(PTX_TESTS)/test_random_loops
	for suite in $^; do PTX_PROGRAMS=20000 $$suite || exit; done

BENCH_TARGETS += bench-translation
$(PTX_TESTS)/translation_speed: $(call objects,tests/ptx/translation_speed.c) $(ARCHIVE)
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) $^ $(LIBRARY_LIBS) -o $@

bench-translation: $(PTX_TESTS)/translation_speed
	$<
