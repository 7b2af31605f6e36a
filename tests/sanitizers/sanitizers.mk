# `make SANITIZER=address BUILD=build/address` builds everything with the address and
# undefined-behaviour sanitizers, and SANITIZER=thread with the thread sanitizer.
sanitized = $(AGAIN) --silent SANITIZER=$(1) BUILD=$(BUILD)/$(1)

ifdef SANITIZER
SANITIZE := -fsanitize=$(SANITIZER:address=address,undefined)
override CC := clang-19
override CFLAGS := -O1 -g1 -fno-omit-frame-pointer -fno-sanitize-recover=all $(SANITIZE)
override LDFLAGS := $(SANITIZE)
LIBRARY_LIBS += -Wl,-z,undefs # a program brings the sanitizer's runtime, and its libraries share it
HOST_FLAGS += $(if $(filter address,$(SANITIZER)),-DWITH_ADDRESS_SANITIZER)
endif
