AM_CPPFLAGS = -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I$(srcdir) -I$(builddir) \
	$(patsubst -I%,-isystem %,$(DEPS_CFLAGS) $(DEBUGINFOD_CFLAGS) $(CMOCKA_CFLAGS))
AM_CFLAGS = -std=gnu11 -pthread -Wall -Wextra -Wno-missing-field-initializers -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	$(WERROR_CFLAGS) $(SANITIZER_CFLAGS)
ARFLAGS = cr

noinst_LIBRARIES = libperfconv.a
libperfconv_a_SOURCES =
nodist_libperfconv_a_SOURCES =
PRODUCT_LIBS = libperfconv.a $(DEPS_LIBS)

# Test programs link this by default.
check_LIBRARIES = tests/support/libsupport.a
tests_support_libsupport_a_SOURCES = tests/support/builder.c tests/support/builder.h
LDADD = tests/support/libsupport.a $(PRODUCT_LIBS) $(CMOCKA_LIBS)
UNIT_TESTS =
CLI_TESTS =
check_PROGRAMS = $(UNIT_TESTS)
TESTS = $(UNIT_TESTS) $(CLI_TESTS)
TEST_EXTENSIONS = .sh
SH_LOG_COMPILER = bash
AM_TESTS_ENVIRONMENT = export PERFCONV_BUILD='$(abs_builddir)' PERFCONV_SOURCE='$(abs_srcdir)';

SQL_VIEWS =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = LICENSE autogen.sh tests/fixtures tests/support/lib.sh $(CLI_TESTS) $(SQL_VIEWS)

include core.am
include symbols.am
include resolve.am
include proto.am
include raw.am
include views.am
include bench.am
