# The PTX translator. Its library of device functions is PTX text, joined and built in.
LIBRARY_SOURCES += $(wildcard asm/ptx/*/*.c)
PTX_LIBRARY := $(BUILD)/generated/library.ptx

$(PTX_LIBRARY): $(sort $(wildcard asm/ptx/library/*.ptx))
	@mkdir -p $(@D)
	cat $^ > $@

$(call objects,asm/ptx/parse/program.c): $(PTX_LIBRARY) asm/ptx/device_runtime.ptx
HOST_FLAGS += -DPTX_LIBRARY_PATH='"$(PTX_LIBRARY)"'
