/* A pprof profile is refused when it is opened, or gives sound records to its end. */
#include "proto/pprof_reader.h"
#include "tests/support/proto_trip.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(Source) source = pprof_reader_open(file_holding((struct span){ data, size }), NULL, &error);

	g_assert_true(!source != !error);
	if (source)
		g_assert_true(check_proto_trip(source));
	return 0;
}
