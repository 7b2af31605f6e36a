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
	set -e; for name in kernels heap; do \
	  $(HEDDLE) cc -ptx $(THIS_RELEASE)/$$name.cu -o $(BUILD)/$$name.ptx; \
	  sed -i 's|^\(\s*\.file\s*[0-9]*\s*"\).*/|\1|' $(BUILD)/$$name.ptx; \
	  $(HEDDLE) as $(BUILD)/$$name.ptx -o $(THIS_RELEASE)/$$name.elf; \
	done
	$(HEDDLE) info --config $(THIS_RELEASE)/every_setting.conf >$(BUILD)/every_setting.conf
	mv $(BUILD)/every_setting.conf $(THIS_RELEASE)
