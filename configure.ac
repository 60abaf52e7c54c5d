AC_INIT([perfconv], [0.1.0])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_SRCDIR([formats/util/error.c])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
AC_PROG_LN_S

PKG_CHECK_MODULES([DEPS], [glib-2.0 >= 2.68 sqlite3 >= 3.37 libprotobuf-c >= 1.3 zlib libzstd >= 1.4
                           liblzma libelf libdw >= 0.186 libxxhash >= 0.8])
AC_SEARCH_LIBS([cplus_demangle], [iberty], [], [AC_MSG_ERROR([libiberty is required])])
AC_SEARCH_LIBS([floor], [m])
AC_SEARCH_LIBS([dlopen], [dl])
AC_PATH_PROG([PROTOC_C], [protoc-c])
AS_IF([test -z "$PROTOC_C"], [AC_MSG_ERROR([protoc-c is required])])

AC_ARG_WITH([debuginfod], [AS_HELP_STRING([--without-debuginfod], [leave out the --debuginfod option])])
AS_IF([test "$with_debuginfod" != no],
      [PKG_CHECK_MODULES([DEBUGINFOD], [libdebuginfod],
                         [AC_DEFINE([HAVE_DEBUGINFOD], [1], [libdebuginfod is available])],
                         [AS_IF([test "$with_debuginfod" = yes], [AC_MSG_ERROR([libdebuginfod not found])])])])

PKG_CHECK_MODULES([CMOCKA], [cmocka >= 1.1], [], [AC_MSG_WARN([cmocka not found: make check will not build])])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [WERROR_CFLAGS=-Werror])
AC_SUBST([WERROR_CFLAGS])

AC_ARG_ENABLE([sanitizers], [AS_HELP_STRING([--enable-sanitizers=LIST], [build with -fsanitize=LIST])])
AS_CASE([$enable_sanitizers], [yes], [enable_sanitizers=address,undefined], [no], [enable_sanitizers=])
AS_IF([test -n "$enable_sanitizers"],
      [SANITIZER_CFLAGS="-fsanitize=$enable_sanitizers -fno-sanitize-recover=all -fno-omit-frame-pointer"])
AC_SUBST([SANITIZER_CFLAGS])

AC_ARG_ENABLE([fuzzers], [AS_HELP_STRING([--enable-fuzzers], [build for libFuzzer, with CC=clang: see make fuzz])])
AS_IF([test "$enable_fuzzers" = yes], [SANITIZER_CFLAGS="$SANITIZER_CFLAGS -fsanitize=fuzzer-no-link"])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
