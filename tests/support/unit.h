/* cmocka, after the headers that it needs. fail() stays the project's, so a test gives up with g_error(). */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#pragma push_macro("fail")
#undef fail
#include <cmocka.h>
#pragma pop_macro("fail")
