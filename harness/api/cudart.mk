# libcudart holds its own copy of the runtime, so that a program needs just this one file. It is
# libcuda too, so that both APIs have the same GPU.
LIBCUDART := $(BUILD)/lib/libcudart.so.13
CUDART_OBJECTS := $(call objects,$(wildcard harness/api/cudart/*.c harness/api/cuda/*.c))
LIBCUDA := $(BUILD)/lib/libcuda.so.1 $(BUILD)/lib/libcuda.so
PRODUCTS += $(LIBCUDART) $(LIBCUDA)

$(LIBCUDA): | $(LIBCUDART)
	ln -sf $(notdir $(LIBCUDART)) $@

$(LIBCUDART): $(CUDART_OBJECTS) $(ARCHIVE) harness/api/cuda/older_names.ld harness/api/libcudart.map
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) -shared -Wl,-soname,$(@F),--no-undefined,-Bsymbolic,-z,nodelete \
	  -Wl,--version-script,harness/api/libcudart.map \
	  $(filter-out %.map,$^) $(LIBRARY_LIBS) -o $@
