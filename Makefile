# Each goal installs what it lacks, then drives CMake. docs/guide/building.md has the details.

BUILD ?= build
JOBS ?= $(shell nproc)
SECONDS ?= 600

# For Unicorn, which CMake builds while it configures.
export CMAKE_BUILD_PARALLEL_LEVEL = $(JOBS)

CONFIGURE = tools/dev/setup/configure.sh
CHECKED = -DBUILD_TESTING=ON -DPMUSIM_WERROR=ON
COMPILE = cmake --build $(1) --parallel $(JOBS)
CTEST = ctest --test-dir $(1) --parallel $(JOBS) --output-on-failure --no-tests=error

.PHONY: all deb demo test test-thorough lint bench sanitize fuzz coverage toolchains clean
.NOTPARALLEL:

all:
	@$(CONFIGURE) build $(BUILD)
	@$(call COMPILE,$(BUILD))

deb:
	@$(CONFIGURE) deb $(BUILD)
	@$(call COMPILE,$(BUILD)) --target package

bench: toolchains
demo bench:
	@$(CONFIGURE) $@ $(BUILD)
	@$(call COMPILE,$(BUILD)) --target $@

test: LABELS = --label-exclude thorough
test-thorough: LABELS = --label-regex thorough
test test-thorough:
	@$(CONFIGURE) test $(BUILD) $(CHECKED)
	@$(call COMPILE,$(BUILD))
	@$(call CTEST,$(BUILD)) $(LABELS)

lint:
	@$(CONFIGURE) lint $(BUILD) $(CHECKED)
	@tools/dev/checks/lint.sh $(BUILD) $(JOBS)

sanitize:
	@$(CONFIGURE) test $(BUILD)-sanitize $(CHECKED) -DPMUSIM_SANITIZE=ON -DPMUSIM_PORTABLE=ON
	@$(call COMPILE,$(BUILD)-sanitize)
	@$(call CTEST,$(BUILD)-sanitize) --label-regex host

fuzz:
	@$(CONFIGURE) fuzz $(BUILD) $(CHECKED)
	@$(call COMPILE,$(BUILD))
	@CC=clang $(CONFIGURE) fuzz $(BUILD)-fuzz -DBUILD_TESTING=ON -DPMUSIM_SANITIZE=ON -DPMUSIM_FUZZ=ON
	@$(call COMPILE,$(BUILD)-fuzz) --target fuzzers
	@tools/dev/fuzz/run.sh $(BUILD) $(BUILD)-fuzz $(SECONDS) $(JOBS)

coverage:
	@$(CONFIGURE) coverage $(BUILD)-coverage -DBUILD_TESTING=ON -DPMUSIM_COVERAGE=ON
	@$(call COMPILE,$(BUILD)-coverage)
	@$(call CTEST,$(BUILD)-coverage) --label-exclude thorough
	@for part in pmu loader sim; do echo $$part; \
	    gcovr --filter $$part/ --exclude '.*/tests/' --fail-under-line 90 $(BUILD)-coverage || exit; done

toolchains:
	@tools/dev/setup/toolchains.sh $(JOBS)

clean:
	rm -rf $(BUILD) $(BUILD)-sanitize $(BUILD)-fuzz $(BUILD)-coverage
