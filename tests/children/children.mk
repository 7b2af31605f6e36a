.PHONY: test-children verify-children
TEST_TARGETS += test-children
VERIFY_TARGETS += verify-children
test-children: CHOICES := DEVICES=model COMPILERS=clang
verify-children: CHOICES := DEVICES="model lockstep" COMPILERS="clang nvcc prebuilt"
test-children verify-children: all
	BUILD=$(BUILD) $(CHOICES) python3 -B tests/children/test_children.py
