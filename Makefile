VERSION = 0.1.0

CFLAGS ?= -O2 -g
PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
OBJCOPY ?= objcopy
# The compiler that the demo, the tests and the benchmarks steer.
CLANG ?= clang-19
CLANG_FORMAT ?= clang-format-19
CLANG_TIDY ?= clang-tidy-19

# `make check SANITIZE=address,undefined` builds apart from the ordinary build.
comma = ,
BUILD ?= build$(if $(SANITIZE),/$(subst $(comma),-,$(SANITIZE)))
SANITIZE_FLAGS = $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all)

WARNINGS = -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wformat=2 \
	-Wstrict-prototypes -Wmissing-prototypes -Wundef -Wvla -Wwrite-strings
SOURCE_FLAGS = -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DCSG_VERSION=\"$(VERSION)\" \
	-Ilib -Icmd -Itests $(CPPFLAGS)
COMPILE = $(CC) $(SOURCE_FLAGS) $(WARNINGS) -pthread -ffp-contract=off $(SANITIZE_FLAGS) $(CFLAGS)
LINK = $(CC) -pthread $(SANITIZE_FLAGS) $(CFLAGS) $(LDFLAGS) -Wl,--as-needed
PACKAGED = -ldw -lelf -liberty -lpcre2-8 -ljansson -lpfm -lxxhash -ldeflate -lzstd -lz
LIBS = $(PACKAGED) -lm $(LDLIBS)
# To load those takes longer than a small job does, so the programs take in their archives where
# these are installed. SHARED_LIBS=1 never does.
ARCHIVES = -Wl,--push-state,-Bstatic $(PACKAGED) -llzma -lbz2 -Wl,--pop-state -lm $(LDLIBS)

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(sort $(wildcard $(1))))
BIN = $(BUILD)/bin
BINARIES = $(patsubst cmd/%/main.c,$(BIN)/%,$(wildcard cmd/*/main.c))
LIBRARY = $(BUILD)/libcsgtools.a
# csgrecord looks for it at this place relative to itself, here and when installed.
PRELOAD = $(BUILD)/lib/csgtools/csgrecord-timer.so
# The public libraries. SOVERSION changes when programs built against the old ones would break.
PUBLIC = libcsg libcsgprobe
SOVERSION = 0
PUBLIC_FILES = $(foreach name,$(PUBLIC),$(BUILD)/lib/$(name).a $(BUILD)/lib/$(name).so.$(VERSION))
libcsg_HEADER = lib/libcsg/csg.h
libcsg_LIBS = -ldeflate -lzstd -lz
libcsgprobe_HEADER = lib/probe/csgprobe.h
# Threads call into it as they end, so it must outlast dlclose.
libcsgprobe_LIBS = -pthread -Wl,-z,nodelete
CLI = $(call objects,cmd/*.c)
UNIT_TESTS = $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/*_test.c))
BENCH_TOOLS = $(patsubst bench/tools/%.c,$(BUILD)/bench-tools/%,$(wildcard bench/tools/*.c))
WITH_PROGRAMS = PATH="$(abspath $(BUILD)/bin):$(abspath $(BUILD)/bench-tools):$$PATH" \
	CLANG='$(CLANG)' CORPUS='$(if $(CORPUS),$(abspath $(CORPUS)))'

.PHONY: all check fuzz demo bench bench-inline lint format clean setup FORCE
.SECONDARY:
.SECONDEXPANSION:
.DELETE_ON_ERROR:

all: $(BINARIES) $(PRELOAD) $(PUBLIC_FILES)

setup:
	packaging/setup

# They change only when the flags do, and are made first, so that `make -j setup check` waits.
$(BUILD)/flags: private FLAGS = $(COMPILE) $(LINK) $(LIBS)
$(BIN).flags: private FLAGS = SHARED_LIBS=$(SHARED_LIBS)
$(BUILD)/flags $(BIN).flags: FORCE | $(filter setup,$(MAKECMDGOALS))
	@mkdir -p $(@D)
	@echo $(FLAGS) | cmp -s - $@ || echo $(FLAGS) >$@

$(BUILD)/obj/%.o: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	$(call show,CC)$(COMPILE) $(PIC) -MMD -MP -c -o $@ $<

$(BUILD)/obj/cmd/flamesvg/page.o: cmd/flamesvg/viewer.js
$(BUILD)/obj/lib/advice/go/go.o: lib/advice/go/toolexec.sh
$(BUILD)/obj/lib/advice/go/toolchain.o: lib/advice/go/hook.go

$(LIBRARY): $(filter-out $(call objects,lib/preload/*.c lib/probe/*.c), \
	$(call objects,lib/*/*.c lib/*/*/*.c))
	@rm -f $@
	$(call show,AR)$(AR) qcs $@ $^

# libcsg is made of the programs' own objects. The linker takes those that it needs, as machine
# code, so that all names but the public ones can then be made local.
$(foreach folder,base io profile graph libcsg,$(BUILD)/obj/lib/$(folder)/%.o): \
	private PIC = -fPIC -fno-semantic-interposition -fno-lto
$(BUILD)/obj/lib/probe/%.o: private PIC = -fPIC -fno-lto

$(BUILD)/obj/libcsg.o: $(call objects,lib/libcsg/*.c) $(LIBRARY)
$(BUILD)/obj/libcsgprobe.o: $(call objects,lib/probe/*.c lib/base/utf8.c)
$(PUBLIC:%=$(BUILD)/obj/%.o):
	$(call show,LD)$(CC) $(CFLAGS) -fno-lto -fno-sanitize=all -r -nostdlib -o $@ $^
	@$(OBJCOPY) --wildcard --keep-global-symbol='csg_*' $@

$(BUILD)/lib/%.a: $(BUILD)/obj/%.o
	@mkdir -p $(@D)
	$(call show,AR)$(AR) rcs $@ $^

$(BUILD)/lib/%.so.$(VERSION): $(BUILD)/obj/%.o
	@mkdir -p $(@D)
	$(call show,LD)$(LINK) -shared -Wl,-soname,$*.so.$(SOVERSION) -o $@ $^ $($*_LIBS) $(LDLIBS)

# It runs in the signal handlers of other programs: no sanitizer, lazy binding or lazy TLS.
$(PRELOAD): $(wildcard lib/preload/*) $(BUILD)/flags
	@mkdir -p $(@D)
	$(call show,LD)$(CC) $(SOURCE_FLAGS) $(WARNINGS) $(CFLAGS) $(LDFLAGS) -O2 -fno-sanitize=all \
		-fno-omit-frame-pointer -fPIC -fvisibility=hidden -ftls-model=initial-exec -shared \
		-pthread -Wl,-z,now -o $@ $(filter %.c,$^) -ldl

# V=1 shows whole commands.
show = $(if $(V),,@echo '$(1) $@';)
define link
	@mkdir -p $(@D)
	$(call show,LD)$(LINK) -o $@ $^ $(1) $(LIBS)
endef

link_program = $(LINK) -o $@ $(filter %.o %.a,$^)
$(BIN)/%: $$(call objects,cmd/$$*/*.c) $(CLI) $(LIBRARY) $(BIN).flags
	@mkdir -p $(@D)
	$(call show,LD)$(if $(SHARED_LIBS),,$(link_program) $(ARCHIVES) 2>/dev/null ||) \
		$(link_program) $(LIBS)

# What benchrun has written to counts in the peak memory of its commands, and relocating the tables
# of libpfm would write to a megabyte.
$(BIN)/benchrun: private LINK += -no-pie -Wl,-z,now
$(BIN)/benchrun: private LIBS := $(subst -lpfm,-l:libpfm.a,$(LIBS))

$(BUILD)/bench-tools/scope_cost: $(BUILD)/lib/libcsgprobe.a
$(BUILD)/bench-tools/%: $(BUILD)/obj/bench/tools/%.o $(CLI) $(LIBRARY)
	$(call link)

$(BUILD)/tests/%: $(BUILD)/obj/tests/unit/%.o $(call objects,tests/support/*.c) $(LIBRARY)
	$(call link,-lcmocka)

# T=PATTERN runs only the tests whose file name holds it.
TESTS = $(foreach test,$(UNIT_TESTS) $(wildcard tests/cli/*.sh), \
	$(if $(T),$(if $(findstring $(T),$(notdir $(test))),$(test)),$(test)))

check: all $(TESTS)
	@$(WITH_PROGRAMS) SANITIZE='$(SANITIZE)' tests/run $(TESTS)

# Runs each target, or with F=PATTERN those whose name holds it; -j runs them side by side. The
# target NAME-FORMAT is tests/fuzz/NAME.c on one format. What they find stays in $(BUILD)/fuzz.
FUZZ_SECONDS ?= 30
FUZZ_TARGETS = $(basename $(notdir $(wildcard tests/fuzz/*.c))) spans-evobench spans-trace \
	$(addprefix samples-,bpftrace dtrace folded folded-plain gdb perf-script perf.data pprof \
		sample spinel) \
	$(addprefix results-,benchmarkdotnet columns go google-benchmark hyperfine perf-stat size)
FUZZED_symmap = cmd/symmap/detect.c cmd/symmap/folded.c cmd/symmap/text.c
FUZZED_mappings = lib/preload/mappings.c lib/preload/channel.c cmd/csgrecord/running.c
FUZZED_file_list = cmd/pprof2csg/list.c
FUZZED_command = cmd/benchrun/command.c
FUZZED_results = cmd/benchstat/render_*.c $(addprefix cmd/benchstat/,cells.c grid.c view.c)

$(BUILD)/fuzzers/%: $(BUILD)/obj/tests/fuzz/%.o $$(call objects,$$(FUZZED_$$*)) \
	$(call objects,tests/fuzz/shared/*.c tests/support/graphs.c) $(LIBRARY)
	$(call link,-fsanitize=fuzzer)

fuzz/%: $(BUILD)/fuzzers/$$(firstword $$(subst -, ,$$*)) FORCE
	@$(WITH_PROGRAMS) tests/fuzz/run $(BUILD) $* $(FUZZ_SECONDS)

fuzz:
	@$(MAKE) --no-print-directory -k CC='$(CLANG)' BUILD='$(BUILD)/fuzz' CFLAGS='-O1 -g' \
		SANITIZE=fuzzer-no-link,address,undefined \
		$(foreach name,$(FUZZ_TARGETS),$(if $(findstring $(or $(F),$(name)),$(name)),fuzz/$(name)))

demo: all
	@$(WITH_PROGRAMS) examples/demo/run $(BUILD)/demo

# B=NAME runs only bench/NAME.bench.
bench: all $(BENCH_TOOLS)
	@set -e; for script in $(wildcard bench/$(or $(B),*).bench); do \
		$(WITH_PROGRAMS) $$script $(BUILD)/bench; done

bench-inline: all $(BENCH_TOOLS)
	@$(WITH_PROGRAMS) bench/inline $(BUILD)/bench-inline

# LINT='FILE...' checks only those files.
LINT = $(shell find .ci bench cmd examples lib man packaging tests -type f 2>/dev/null | sort)
C_FILES = $(filter %.c %.h,$(LINT))
SCRIPTS = $(shell grep -lE '^.(!.*sh$$| shellcheck shell=)' $(LINT))
MANUALS = $(filter man/%,$(LINT))
GO_FILES = $(if $(shell command -v gofmt),$(filter %.go,$(LINT)))

lint: $$(addprefix lint/,$$(filter %.c,$$(C_FILES)))
	@tests/layers docs/architecture.md $(filter lib/%,$(C_FILES))
	$(if $(C_FILES),@$(CLANG_FORMAT) --dry-run -Werror $(C_FILES))
	$(if $(SCRIPTS),@shellcheck -x $(SCRIPTS))
	$(if $(GO_FILES),@! gofmt -d $(GO_FILES) | grep .)
	$(if $(MANUALS),@mandoc -T lint -W warning $(MANUALS))

lint/examples/%.c: private SOURCE_FLAGS += -Ilib/libcsg -Ilib/probe

lint/%.c: FORCE | $(filter setup,$(MAKECMDGOALS))
	@echo 'LINT $*.c'
	@$(CC) $(SOURCE_FLAGS) $(WARNINGS) -Werror -O1 -S -o /dev/null $*.c
	@report=$$($(CLANG_TIDY) --quiet --checks='clang-diagnostic-*' $*.c -- $(SOURCE_FLAGS) \
		$(WARNINGS) 2>&1) || { printf '%s\n' "$$report"; exit 1; }

format:
	@$(CLANG_FORMAT) -i $(C_FILES)

include packaging/rules.mk

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
