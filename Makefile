# Each goal installs what it lacks, then drives CMake. docs/building.md has the details.

BUILD ?= build
JOBS ?= $(shell nproc)

CONFIGURE = tools/setup/configure.sh
CHECKED = -DBUILD_TESTING=ON -DPMUSIM_WERROR=ON
COMPILE = cmake --build $(1) --parallel $(JOBS)
CTEST = ctest --test-dir $(1) --parallel $(JOBS) --output-on-failure --no-tests=error

.PHONY: all demo test lint bench sanitize toolchains clean
.NOTPARALLEL:

all:
	@$(CONFIGURE) build $(BUILD)
	@$(call COMPILE,$(BUILD))

bench: toolchains
demo bench:
	@$(CONFIGURE) $@ $(BUILD)
	@$(call COMPILE,$(BUILD)) --target $@

test:
	@$(CONFIGURE) test $(BUILD) $(CHECKED)
	@$(call COMPILE,$(BUILD))
	@$(call CTEST,$(BUILD))

lint:
	@$(CONFIGURE) lint $(BUILD) $(CHECKED)
	@tools/checks/lint.sh $(BUILD) $(JOBS)

sanitize:
	@$(CONFIGURE) test $(BUILD)-sanitize $(CHECKED) -DPMUSIM_SANITIZE=ON
	@$(call COMPILE,$(BUILD)-sanitize)
	@$(call CTEST,$(BUILD)-sanitize) --label-regex host

toolchains:
	@tools/setup/toolchains.sh $(JOBS)

clean:
	rm -rf $(BUILD) $(BUILD)-sanitize
