LIBRARY_LIBS += -ljansson -lstdc++
LIBHEDDLE := $(BUILD)/lib/libheddle.so

# What simulators are built from. An installed tree holds copies in place of these links.
SHARE := $(BUILD)/share/heddle
SHARED_SOURCES := $(addprefix $(SHARE)/,asm fpga harness isa rtl)

PRODUCTS += $(LIBHEDDLE) $(BUILD)/include/heddle.h $(SHARED_SOURCES) $(SHARE)/generated

$(LIBHEDDLE): $(ARCHIVE) harness/api/libheddle.map
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) -shared -Wl,-soname,$(@F),--no-undefined,-z,nodelete \
	  -Wl,--version-script,harness/api/libheddle.map \
	  $(call objects,$(wildcard harness/driver/*.c)) $(ARCHIVE) $(LIBRARY_LIBS) -o $@

$(BUILD)/include/heddle.h: harness/heddle.h
	install -D -m 644 $< $@

$(SHARED_SOURCES):
	@mkdir -p $(@D)
	ln -sfnr $(@F) $@

$(SHARE)/generated: | $(GENERATED)/tables.h
	@mkdir -p $(@D)
	ln -sfnr $(BUILD)/generated $@
