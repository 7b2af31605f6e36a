# libcudart holds its own copy of the runtime, so that a program needs just this one file.
LIBCUDART := $(BUILD)/lib/libcudart.so.13
CUDART_OBJECTS := $(call objects,$(wildcard harness/api/cudart/*.c))
PRODUCTS += $(LIBCUDART)

$(LIBCUDART): $(CUDART_OBJECTS) $(ARCHIVE) harness/api/cudart/per_thread.ld harness/api/libcudart.map
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) -shared -Wl,-soname,$(@F),--no-undefined,-Bsymbolic,-z,nodelete \
	  -Wl,--version-script,harness/api/libcudart.map \
	  $(filter-out %.map,$^) $(LIBRARY_LIBS) -o $@
