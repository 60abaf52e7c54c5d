/* Parsers for "ADDRESS TYPE NAME [MODULE]" and "START SIZE NAME" lines. */
#include "formats/symbols/symbol_lists.h"

#include "formats/util/text.h"

/* Takes a number and the spaces after it. strtoull() needs a terminator and is several times slower. */
static bool take_hex(struct span *line, uint64_t *out)
{
	size_t start = line->size > 2 && line->data[0] == '0' && line->data[1] == 'x' ? 2 : 0;
	size_t end = start;
	uint64_t value = 0;

	for (; end < line->size && g_ascii_isxdigit(line->data[end]); end++)
		value = value << 4 | ((line->data[end] & 15) + 9 * (line->data[end] >> 6));
	if (end == start || end - start > 16 || end == line->size || line->data[end] != ' ')
		return false;
	while (end < line->size && line->data[end] == ' ')
		end++;
	*line = (struct span){ line->data + end, line->size - end };
	*out = value;
	return true;
}

/* Takes a word and the blanks after it. The kernel writes one space or tab, but editors may not keep to that.
 */
static struct span take_word(struct span *line)
{
	const uint8_t *space = memchr(line->data, ' ', line->size);
	size_t most = space ? (size_t)(space - line->data) : line->size;
	const uint8_t *tab = memchr(line->data, '\t', most);

	struct span word = { line->data, tab ? (size_t)(tab - line->data) : most };
	size_t end;
	for (end = word.size; end < line->size && (line->data[end] == ' ' || line->data[end] == '\t');)
		end++;
	*line = (struct span){ line->data + end, line->size - end };
	return word;
}

static void destroy_module(void *table)
{
	symbol_table_deinit(table);
	g_free(table);
}

static struct symbol_table *table_for_tag(struct kallsyms *kallsyms, struct span tag)
{
	if (tag.size < 2)
		return &kallsyms->kernel;

	g_autofree char *module = g_strndup((const char *)tag.data + 1, tag.size - 2);
	struct symbol_table *table = g_hash_table_lookup(kallsyms->modules, module);

	if (!table) {
		table = g_new0(struct symbol_table, 1);
		g_hash_table_insert(kallsyms->modules, g_steal_pointer(&module), table);
	}
	return table;
}

struct kallsyms *kallsyms_parse(struct span text)
{
	struct kallsyms *kallsyms = g_new0(struct kallsyms, 1);
	GHashTableIter modules;
	void *module;

	kallsyms->modules = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, destroy_module);
	while (text.size) {
		struct span line = text_take_line(&text);
		uint64_t address;

		if (!take_hex(&line, &address) || address == 0)
			continue;

		struct span type = take_word(&line);
		struct span name = take_word(&line);

		/* Names with '$' are ARM's marks for code and data. */
		if (type.size != 1 || !strchr("TtWwDdBb", type.data[0]) || !name.size || name.data[0] == '$')
			continue;

		struct symbol_table *table = table_for_tag(kallsyms, take_word(&line));

		symbol_table_add(
			table, address, UINT64_MAX,
			(struct symbol){ .name = symbol_table_keep_name(table, name), .is_unsized = true });
	}
	symbol_table_finish(&kallsyms->kernel);
	g_hash_table_iter_init(&modules, kallsyms->modules);
	while (g_hash_table_iter_next(&modules, NULL, &module))
		symbol_table_finish(module);
	return kallsyms;
}

void kallsyms_destroy(struct kallsyms *kallsyms)
{
	if (!kallsyms)
		return;
	symbol_table_deinit(&kallsyms->kernel);
	g_hash_table_unref(kallsyms->modules);
	g_free(kallsyms);
}

void jit_map_parse(struct span text, struct symbol_table *table)
{
	table->latest_wins = true;
	while (text.size) {
		struct span line = text_take_line(&text);
		uint64_t start;
		uint64_t size;

		if (take_hex(&line, &start) && take_hex(&line, &size) && line.size)
			symbol_table_add(table, start, size,
					 (struct symbol){ .name = symbol_table_keep_name(table, line) });
	}
	symbol_table_finish(table);
}
