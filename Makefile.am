ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir)/src -I$(top_srcdir)/tests $(DEPS_CFLAGS)
# No contraction: a simulated multiply and add must round twice on every host.
AM_CFLAGS = -std=c11 -Wall -Wextra -Wconversion $(WERROR) -ffp-contract=off -fno-math-errno \
	-fvisibility=hidden $(OPENMP_CFLAGS) $(NATIVE_CFLAGS)

# Everything but the command line. The command, the tests and the installed library share it.
noinst_LTLIBRARIES = libcore.la
libcore_la_SOURCES = src/simt-sim.h src/base/bits.h src/base/error.c src/base/error.h \
	src/base/memory.c src/base/memory.h src/base/output.c src/base/output.h \
	src/base/text.c src/base/text.h src/base/embedded.h
libcore_la_LIBADD = $(DEPS_LIBS)
include_HEADERS = src/simt-sim.h

# A test program tests/NAME_test is built from tests/NAME_test.c.
check_PROGRAMS = tests/output_test
dist_check_SCRIPTS =
TESTS = $(check_PROGRAMS) $(dist_check_SCRIPTS)
LDADD = libsupport.la libcore.la $(CHECK_LIBS)
check_LTLIBRARIES = libsupport.la
libsupport_la_SOURCES = tests/support/support.c tests/support/support.h \
	tests/support/simulate.c tests/support/simulate.h
libsupport_la_CPPFLAGS = $(AM_CPPFLAGS) -DSOURCE_DIR='"$(abs_srcdir)"'
AM_TESTS_ENVIRONMENT = export SIMT_SIM='$(abs_builddir)/simt-sim' SOURCE_DIR='$(abs_srcdir)';

BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = bootstrap doc traces .ci/run .clang-format .clang-tidy \
	src/base/embed.sh tests/support/support.sh
nodist_libcore_la_SOURCES =
.PHONY:

# The manual and the traces that it uses are installed. $(call FILES,FOLDER,md svg) lists some.
FILES = $(sort $(wildcard $(addprefix $(srcdir)/$(1)/*.,$(2))))
lesson_pagesdir = $(docdir)/lessons
examplesdir = $(pkgdatadir)/traces/examples
lesson_tracesdir = $(pkgdatadir)/traces/lessons
doc_DATA = $(call FILES,doc,md svg)
lesson_pages_DATA = $(call FILES,doc/lessons,md svg)
examples_DATA = $(call FILES,traces/examples,txt yaml cu sass)
lesson_traces_DATA = $(call FILES,traces/lessons,txt)

# The recipe that compiles files into the program; see src/base/embedded.h.
EMBED = $(AM_V_GEN)$(SHELL) $(srcdir)/src/base/embed.sh $(basename $(@F)) $^ >$@.new && mv $@.new $@

include src/cli/build.am
include src/config/build.am
include src/gpu/build.am
include src/library/build.am
include src/policy/build.am
include src/report/build.am
include src/sweep/build.am
include src/trace/build.am
include src/trace/launch/build.am
include src/trace/sass/build.am
include src/view/build.am
