# Installing, packaging and cross-building. The Makefile includes this.

BASHDIR ?= $(PREFIX)/share/bash-completion/completions
ZSHDIR ?= $(PREFIX)/share/zsh/site-functions
DOCDIR = $(PREFIX)/share/doc/csgtools

PROGRAMS = $(notdir $(BINARIES))
PAGES = $(notdir $(wildcard man/*.[1-9]))
DOCUMENTS = README.md CHANGELOG.md $(wildcard docs/* examples/*/*.[ch] examples/*/Makefile \
	examples/*/CMakeLists.txt examples/*/*/CMakeLists.txt)
installed_page = '$(DESTDIR)$(PREFIX)/share/man/man$(subst .,,$(suffix $(1)))/$(1)'

.PHONY: install install-lib uninstall dist deb check-arm64 check-emulated

# $(call install_filled,TEMPLATE,PATH)
install_filled = sed -e 's|@PREFIX@|$(PREFIX)|; s|@LIBDIR@|$(LIBDIR)|; s|@VERSION@|$(VERSION)|' \
	-e 's|@LIBS@|$($*_LIBS)|; s|@PROGRAMS@|$(PROGRAMS)|' $(1) | \
	install -D -m 644 /dev/stdin '$(DESTDIR)$(2)'

install-lib: $(PUBLIC:%=install-%)

$(PUBLIC:%=install-%): install-%: $(BUILD)/lib/%.a $(BUILD)/lib/%.so.$(VERSION) FORCE
	install -D -m 644 -t '$(DESTDIR)$(PREFIX)/include' $($*_HEADER)
	install -D -m 644 -t '$(DESTDIR)$(PREFIX)/share/man/man3' man/$*.3
	install -D -m 644 -t '$(DESTDIR)$(LIBDIR)' $(filter-out FORCE,$^)
	ln -sf $*.so.$(VERSION) '$(DESTDIR)$(LIBDIR)/$*.so.$(SOVERSION)'
	ln -sf $*.so.$(SOVERSION) '$(DESTDIR)$(LIBDIR)/$*.so'
	$(call install_filled,$(dir $($*_HEADER))$*.pc.in,$(LIBDIR)/pkgconfig/$*.pc)

install: all install-lib
	install -D -m 755 -t '$(DESTDIR)$(PREFIX)/bin' $(BINARIES)
	install -D -m 644 -t '$(DESTDIR)$(PREFIX)/lib/csgtools' $(PRELOAD)
	install -m 755 -t '$(DESTDIR)$(PREFIX)/lib/csgtools' packaging/completion/candidates
	$(call install_filled,packaging/completion/zsh.in,$(ZSHDIR)/_csgtools)
	$(call install_filled,packaging/completion/bash.in,$(BASHDIR)/csgtools)
	for name in $(PROGRAMS); do ln -sf csgtools '$(DESTDIR)$(BASHDIR)'/$$name || exit; done
	@$(foreach page,$(PAGES),install -D -m 644 man/$(page) $(call installed_page,$(page)) &&) true
	@for file in $(DOCUMENTS); do install -D -m 644 $$file '$(DESTDIR)$(DOCDIR)'/$$file || exit; done

# Directories that other software shares stay.
uninstall:
	rm -rf '$(DESTDIR)$(PREFIX)/lib/csgtools' '$(DESTDIR)$(DOCDIR)'
	@rm -f $(foreach name,$(PROGRAMS),'$(DESTDIR)$(PREFIX)/bin/$(name)') \
		$(foreach name,csgtools $(PROGRAMS),'$(DESTDIR)$(BASHDIR)/$(name)') \
		'$(DESTDIR)$(ZSHDIR)/_csgtools' \
		$(foreach page,$(PAGES),$(call installed_page,$(page))) \
		$(foreach name,$(PUBLIC),'$(DESTDIR)$(PREFIX)/include/$(notdir $($(name)_HEADER))' \
			$(foreach file,pkgconfig/$(name).pc $(name).a $(name).so $(name).so.$(SOVERSION) \
				$(name).so.$(VERSION),'$(DESTDIR)$(LIBDIR)/$(file)'))

# Where the tarball and the package go.
DISTDIR ?= $(BUILD)

dist:
	@mkdir -p '$(DISTDIR)'
	git -c tar.umask=022 archive --prefix=csgtools-$(VERSION)/ \
		-o '$(DISTDIR)/csgtools-$(VERSION).tar.gz' HEAD

deb: all
	@MAKE='$(MAKE)' packaging/deb $(VERSION) '$(DISTDIR)'

SYSROOT = $(abspath $(BUILD))/arm64/sysroot

$(SYSROOT)/complete: packaging/packages.txt
	packaging/setup gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
	packaging/arm64-sysroot $(SYSROOT)
	@touch $@

check-arm64: all $(SYSROOT)/complete
	@$(MAKE) --no-print-directory check-emulated BUILD='$(BUILD)/arm64' NATIVE='$(BUILD)/bin' \
		CC='aarch64-linux-gnu-gcc --sysroot=$(SYSROOT)' AR=aarch64-linux-gnu-ar \
		OBJCOPY=aarch64-linux-gnu-objcopy EMULATOR='qemu-aarch64 -L $(SYSROOT)'

# The unit tests of another machine's build, and its programs against those in NATIVE.
check-emulated: all $(filter $(UNIT_TESTS),$(TESTS))
	@$(WITH_PROGRAMS) PATH="$(abspath $(NATIVE)):$$PATH" FOREIGN='$(abspath $(BUILD))/bin' \
		EMULATOR='$(EMULATOR)' tests/run $(filter $(UNIT_TESTS),$(TESTS)) tests/emulated.sh
