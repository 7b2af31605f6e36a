LIBRARY_LIBS += -ljansson -lstdc++
LIBHEDDLE := $(BUILD)/lib/libheddle.so

# What simulators are built from. An installed tree holds copies in place of these links.
SHARE := $(BUILD)/share/heddle
SHARED_SOURCES := $(addprefix $(SHARE)/,asm fpga harness isa rtl)

PRODUCTS += $(LIBHEDDLE) $(BUILD)/include/heddle.h $(SHARED_SOURCES) $(SHARE)/generated

# libheddle holds the process's one copy of the driver. Each library is joined into one object first,
# in which names.sh renames what passes between the two.
JOINED := $(BUILD)/objects/harness/api
$(JOINED)/libheddle.joined.o: $(call objects,$(wildcard harness/api/heddle/*.c)) $(ARCHIVE)
	$(LD) -r --whole-archive $^ -o $@

$(JOINED)/names: harness/api/names.sh $(JOINED)/libheddle.joined.o $(JOINED)/libcudart.joined.o
	$^ >$@

$(JOINED)/libheddle.o $(JOINED)/libcudart.o: %.o: %.joined.o $(JOINED)/names
	objcopy --redefine-syms $(JOINED)/names $< $@

$(LIBHEDDLE): $(JOINED)/libheddle.o harness/api/libheddle.map
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) -shared -Wl,-soname,$(@F),--no-undefined,-Bsymbolic,-z,nodelete \
	  -Wl,--version-script,harness/api/libheddle.map $< $(LIBRARY_LIBS) -o $@

$(BUILD)/include/heddle.h: harness/heddle.h
	install -D -m 644 $< $@

$(SHARED_SOURCES):
	@mkdir -p $(@D)
	ln -sfnr $(@F) $@

$(SHARE)/generated: | $(GENERATED)/tables.h
	@mkdir -p $(@D)
	ln -sfnr $(BUILD)/generated $@
