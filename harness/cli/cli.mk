HEDDLE := $(BUILD)/bin/heddle
PRODUCTS += $(HEDDLE)

$(HEDDLE): $(call objects,$(wildcard harness/cli/*.c harness/cli/*/*.c harness/cc/*.c)) $(ARCHIVE)
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) $^ $(LIBRARY_LIBS) -o $@
