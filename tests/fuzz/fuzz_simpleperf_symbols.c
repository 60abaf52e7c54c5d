/* Reads the input as simpleperf's features and records, each a kind byte, a length byte and a body. */
#include "formats/symbols/reader.h"
#include "formats/symbols/simpleperf.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct reader reader = reader_over((struct span){ data, size }, false);
	struct embedded_symbols embedded = { 0 };
	struct demangler demangler = { 0 };
	uint64_t bias;

	while (reader.cursor.left) {
		enum embedded_kind kind = read_uint(&reader, 1) % (EMBEDDED_SYMBOL + 1);

		embedded_symbols_add(&embedded, kind, read_bytes(&reader, read_uint(&reader, 1)), NULL);
	}

	const struct symbol_table *table =
		embedded_symbols_find(&embedded, &(struct binary_identity){ .path = "" }, &bias);

	if (table)
		symbol_table_find(table, bias, &demangler);
	demangler_deinit(&demangler);
	embedded_symbols_deinit(&embedded);
	return 0;
}
