# libcudart is libcuda too, so that both APIs have the same handles. It uses the driver in the
# libheddle that lies beside it.
LIBCUDART := $(BUILD)/lib/libcudart.so.13
CUDART_OBJECTS := $(call objects,$(wildcard harness/api/cudart/*.c harness/api/cuda/*.c))
LIBCUDA := $(BUILD)/lib/libcuda.so.1 $(BUILD)/lib/libcuda.so
PRODUCTS += $(LIBCUDART) $(LIBCUDA)

$(LIBCUDA): | $(LIBCUDART)
	ln -sf $(notdir $(LIBCUDART)) $@

$(LIBCUDART): $(BUILD)/objects/harness/api/libcudart.o $(BUILD)/lib/libheddle.so \
    harness/api/cuda/older_names.ld harness/api/libcudart.map
	$(CC) $(LDFLAGS) -shared -Wl,-soname,$(@F),--no-undefined,-Bsymbolic,-z,nodelete \
	  -Wl,--disable-new-dtags,-rpath,'$$ORIGIN',--version-script,harness/api/libcudart.map \
	  $(filter-out %.map,$^) $(LIBRARY_LIBS) -o $@
