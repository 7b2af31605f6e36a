# libcudart is libcuda too, so that both APIs have the same handles. It uses the driver in the
# libheddle that lies beside it.
LIBCUDART := $(BUILD)/lib/libcudart.so.13
PER_THREAD := $(BUILD)/generated/per_thread.c
CUDART_OBJECTS := $(call objects,$(wildcard harness/api/cudart/*.c harness/api/cuda/*.c) $(PER_THREAD))
LIBCUDA := $(BUILD)/lib/libcuda.so.1 $(BUILD)/lib/libcuda.so
PRODUCTS += $(LIBCUDART) $(LIBCUDA)

$(PER_THREAD): $(wildcard harness/api/per_thread.* harness/api/cuda*/*.h harness/api/cuda*/*.def \
    harness/api/cuda/*.ld harness/cc/include/cuda*.h harness/cc/include/heddle/*) | $(GENERATED)/tables.h
	$(CC) $(HOST_FLAGS) -E -P -include harness/api/per_thread.h -xc /dev/null | \
	  python3 -B harness/api/per_thread.py >$@

$(BUILD)/objects/harness/api/libcudart.joined.o: $(CUDART_OBJECTS)
	$(LD) -r $^ -o $@

$(LIBCUDA): | $(LIBCUDART)
	ln -sf $(notdir $(LIBCUDART)) $@

$(LIBCUDART): $(BUILD)/objects/harness/api/libcudart.o $(BUILD)/lib/libheddle.so \
    harness/api/cuda/older_names.ld harness/api/libcudart.map
	$(CC) $(LDFLAGS) -shared -Wl,-soname,$(@F),--no-undefined,-Bsymbolic,-z,nodelete \
	  -Wl,--disable-new-dtags,-rpath,'$$ORIGIN',--version-script,harness/api/libcudart.map \
	  $(filter-out %.map,$^) $(LIBRARY_LIBS) -o $@
