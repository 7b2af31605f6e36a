# Conversions run in every rounding mode. Unless it is told so, clang turns an unsigned 0 into -0
# when rounding down.
$(call objects,harness/model/special.c harness/model/ieee.c): HOST_FLAGS += -frounding-math
