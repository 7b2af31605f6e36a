# Each release leaves an ELF file and a configuration file here, which every later one must run.
# `make release-fixtures` writes this release's, from the sources in its folder.
TEST_TARGETS += test-releases
VERIFY_TARGETS += verify-releases
THIS_RELEASE := tests/releases/$(VERSION)

.PHONY: test-releases verify-releases release-fixtures
test-releases: TESTS := Quick
verify-releases: TESTS := OnItsOwnSimulator
test-releases verify-releases: all
	HEDDLE=$(abspath $(HEDDLE)) python3 -B tests/cli/releases.py $(TESTS)

release-fixtures: all
	$(HEDDLE) cc -ptx $(THIS_RELEASE)/kernels.cu -o $(BUILD)/kernels.ptx
	sed -i 's|^\(\s*\.file\s*[0-9]*\).*kernels.cu"|\1 "kernels.cu"|' $(BUILD)/kernels.ptx
	$(HEDDLE) as $(BUILD)/kernels.ptx -o $(THIS_RELEASE)/kernels.elf
	$(HEDDLE) info --config $(THIS_RELEASE)/every_setting.conf >$(BUILD)/every_setting.conf
	mv $(BUILD)/every_setting.conf $(THIS_RELEASE)
