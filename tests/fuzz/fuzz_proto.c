/* A PerfDataProto is refused, or gives a recording that survives being written and read again. */
#include "tests/support/proto_trip.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input_file *file = file_holding((struct span){ data, size });
	g_autoptr(GError) error = NULL;

	proto_detect(file);

	g_autoptr(Source) source = proto_reader_open(file, NULL, &error);

	g_assert_true(!source != !error);
	if (source)
		check_proto_trip(source);
	return 0;
}
