# Installing, and Debian packages. `make install-view` installs one program, with only its own libraries at hand.
# mk/web.mk refuses to install a server or a relay that has no web pages.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
SHAREDIR ?= $(PREFIX)/share
UNITDIR ?= $(PREFIX)/lib/systemd/system
DATADIR := $(SHAREDIR)/scenecast
DOCDIR := $(SHAREDIR)/doc/scenecast
PROGRAMS := server relay view bot
VERSION := $(shell sed -n 's/.*SC_VERSION "\(.*\)"/\1/p' shared/version.h)

# Each form of a program's help goes to one of these paths, in which % is the program's name.
HELP_man := $(SHAREDIR)/man/man1/%.1
HELP_bash := $(SHAREDIR)/bash-completion/completions/%
HELP_zsh := $(SHAREDIR)/zsh/$(if $(filter /usr,$(PREFIX)),vendor-completions,site-functions)/_%
help_path = "$(DESTDIR)$(subst %,scenecast-$(1),$(HELP_$(2)))"

# A program has at most one systemd unit, which may be a template.
units = $(notdir $(basename $(wildcard packaging/scenecast-$(1)*.service.in)))

define install_help
$(Q)$(BUILD)/bin/scenecast-$(1) --help=$(2) | install -Dm644 /dev/stdin $(call help_path,$(1),$(2))

endef

.PHONY: install install-data install-helpers install-broker-configuration uninstall deb check-install $(PROGRAMS:%=install-%)
install: $(PROGRAMS:%=install-%) ## install into PREFIX (/usr/local), under DESTDIR if it is set
install-server: install-data install-helpers ## install the server alone, with the examples and the manual
install-relay: install-broker-configuration ## install the relay alone
install-view: ## install the viewer alone
install-bot: ## install the load tester alone

# The server looks for its helpers in ../lib/scenecast.
HELPERDIR := $(shell dirname "$(BINDIR)")/lib/scenecast
install-helpers: $(HELPERS)
	$(Q)install -Dm755 -t "$(DESTDIR)$(HELPERDIR)" $(HELPERS)

$(PROGRAMS:%=install-%): install-%: $(BUILD)/bin/scenecast-%
	@echo "  install $(DESTDIR)$(BINDIR)/$(<F)"
	$(Q)install -Dm755 $< "$(DESTDIR)$(BINDIR)/$(<F)"
	$(foreach form,man bash zsh,$(call install_help,$*,$(form)))
	$(foreach unit,$(call units,$*),$(Q)sed 's|@BINDIR@|$(BINDIR)|; s|@DATADIR@|$(DATADIR)|' packaging/$(unit).in | \
	    install -Dm644 /dev/stdin "$(DESTDIR)$(UNITDIR)/$(unit)")

install-broker-configuration:
	$(Q)install -Dm644 -t "$(DESTDIR)$(DATADIR)" packaging/nats-server.conf

install-data: $(BUILD)/bin/scenecast-server
	$(Q)install -dm755 "$(DESTDIR)$(DATADIR)" "$(DESTDIR)$(DOCDIR)"
	$(Q)cp -R examples annotations "$(DESTDIR)$(DATADIR)"
	$(Q)cp -R README.md docs $$(ls $(WEB)/web-licenses.txt 2>/dev/null) "$(DESTDIR)$(DOCDIR)"
	$(Q)chmod -R a+rX "$(DESTDIR)$(DATADIR)" "$(DESTDIR)$(DOCDIR)"

uninstall: ## remove what `make install` put there; state folders stay
	rm -f $(foreach program,$(PROGRAMS),"$(DESTDIR)$(BINDIR)/scenecast-$(program)" \
	    $(foreach unit,$(call units,$(program)),"$(DESTDIR)$(UNITDIR)/$(unit)") \
	    $(foreach form,man bash zsh,$(call help_path,$(program),$(form))))
	rm -rf "$(DESTDIR)$(DATADIR)/examples" "$(DESTDIR)$(DATADIR)/annotations" "$(DESTDIR)$(HELPERDIR)" "$(DESTDIR)$(DOCDIR)"
	rm -f "$(DESTDIR)$(DATADIR)/nats-server.conf"
	$(Q)rmdir "$(DESTDIR)$(DATADIR)" 2>/dev/null || true

deb: ## build the Debian packages of the server, the relay and the viewer, into build/deb
	@scripts/setup build web package
	@$(MAKE) web-setup
	@$(MAKE) require-pages
	@scripts/make-deb $(VERSION)

check-install: deb ## try the packages, and an install from a clone of this repository
	@scripts/setup test
	@$(PYTEST) tests/install/check_install.py
