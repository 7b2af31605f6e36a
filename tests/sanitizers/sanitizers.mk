# `make SANITIZER=address BUILD=build/address` builds everything with the address and
# undefined-behaviour sanitizers, and SANITIZER=thread with the thread sanitizer.
sanitized = $(AGAIN) --silent SANITIZER=$(1) BUILD=$(BUILD)/$(1)

ifdef SANITIZER
SANITIZERS := $(SANITIZER:address=address undefined)
SANITIZE := $(SANITIZERS:%=-fsanitize=%)
override CC := clang-19
# The tests of threads are short, and not worth optimising.
override CFLAGS := $(if $(filter thread,$(SANITIZER)),-O0,-O1) -g1 -fno-omit-frame-pointer -fno-sanitize-recover=all $(SANITIZE)
override LDFLAGS := $(SANITIZE)
LIBRARY_LIBS += -Wl,-z,undefs # a program brings the sanitizer's runtime, and its libraries share it
address_FLAGS := -DWITH_ADDRESS_SANITIZER
thread_FLAGS := '-Dtarget_clones(...)=' # a clone is chosen before this sanitizer has started
HOST_FLAGS += $($(SANITIZER)_FLAGS)
endif

THREADED_CUDA := $(addprefix $(BUILD)/sanitized/,features histogram matmul random_streams \
  beside_libheddle)
SANITIZED_CUDA := $(THREADED_CUDA) $(addprefix $(BUILD)/sanitized/,errors mistakes faults)
vpath %.cu tests/cudart tests/streams tests/check tests/conformance/faults programs/cuda
$(SANITIZED_CUDA): $(BUILD)/sanitized/%: %.cu | all
	@mkdir -p $(@D)
	$(HEDDLE) cc -ccbin clang++-19 $(addprefix -Xcompiler=-fsanitize=,$(SANITIZERS)) $< -lheddle -o $@

.PHONY: verify-sanitizers verify-sanitizer-address verify-sanitizer-thread under-address under-thread
VERIFY_TARGETS += verify-sanitizers
verify-sanitizers: verify-sanitizer-address verify-sanitizer-thread

# Some tests expect a program to fail, so it is the sanitizers' logs that decide.
verify-sanitizer-address verify-sanitizer-thread: verify-sanitizer-%:
	@.ci/setup sanitizers
	@rm -rf $(BUILD)/$*/logs && mkdir -p $(BUILD)/$*/logs
	@mkdir -p build/tests/lockstep # where the random programs leave their files, in any build
	ASAN_OPTIONS=$(SANITIZER_LOG) TSAN_OPTIONS=$(SANITIZER_LOG) $(call sanitized,$*) --keep-going under-$*; \
	  status=$$?; ! grep -r '' $(BUILD)/$*/logs --no-filename && exit $$status
SANITIZER_LOG = log_path=$(abspath $(BUILD))/$*/logs/log

under-address: $(SUITES:$(BUILD)/%=run/%) run-programs/model/default $(SANITIZED_CUDA)
	tests/sanitizers/address.sh $(BUILD)
	HEDDLE=$(abspath $(HEDDLE)) PYTHONPATH=tests/cli python3 -B -m unittest \
	  test_commands test_data_files test_sweep.SuiteFiles

under-thread: run/tests/runtime/test_large_inputs $(THREADED_CUDA)
	tests/sanitizers/thread.sh $(BUILD)
