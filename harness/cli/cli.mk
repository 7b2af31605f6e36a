HEDDLE := $(BUILD)/bin/heddle
PRODUCTS += $(HEDDLE)

$(HEDDLE): $(call objects,$(wildcard harness/cli/*.c harness/cli/*/*.c harness/cc/*.c)) \
    $(COMMAND_OBJECTS) $(ARCHIVE)
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) $^ $(LIBRARY_LIBS) -o $@

# This goes into users' programs, which bring no sanitizer's runtime.
PRODUCTS += $(BUILD)/lib/heddle/note_reads.so
$(BUILD)/lib/heddle/note_reads.so: harness/cli/sweep/preload/note_reads.c
	@mkdir -p $(@D)
	$(CC) $(HOST_FLAGS) $(WARNINGS) $(filter-out -fsanitize=%,$(CFLAGS) $(LDFLAGS)) -fPIC -shared $< -ldl -o $@
