/* The rules for symbols without a size and for aliases. */
#include "formats/symbols/symbol_table.h"

enum {
	LAST_SYMBOL_BYTES = 4096, /* the reach of an unsized symbol that nothing follows */
	MAX_ALIASES = 256,	  /* compared at one address */
};

void symbol_table_deinit(struct symbol_table *table)
{
	range_index_deinit(&table->ranges);
	buffer_deinit(&table->symbols);
	arena_deinit(&table->names);
}

static const struct symbol *symbol_of(const struct symbol_table *table, const struct range *range)
{
	return (const struct symbol *)table->symbols.data + range->value;
}

void symbol_table_add(struct symbol_table *table, uint64_t start, uint64_t size, struct symbol symbol)
{
	range_index_add(&table->ranges, start, add_saturating(start, size),
			table->symbols.size / sizeof(symbol));
	buffer_append(&table->symbols, &symbol, sizeof(symbol));
}

const char *symbol_table_keep_name(struct symbol_table *table, struct span name)
{
	return (const char *)arena_copy(&table->names, name).data;
}

void symbol_table_finish(struct symbol_table *table)
{
	range_index_sort(&table->ranges);

	struct range *ranges = range_index_items(&table->ranges);
	size_t count = range_index_count(&table->ranges);

	/* An unsized symbol that an alias follows stays empty, so in kallsyms the last alias wins, as in
	 * perf. */
	for (size_t i = 0; i < count; i++) {
		uint64_t next = i + 1 < count ? ranges[i + 1].start
					      : add_saturating(ranges[i].start, LAST_SYMBOL_BYTES);

		if (symbol_of(table, &ranges[i])->is_unsized)
			ranges[i].end = MIN(ranges[i].end, next);
	}
	range_index_link(&table->ranges);
}

static bool is_better_alias(const struct symbol *a, const struct symbol *b, struct demangler *demangler)
{
	if (a->binding != b->binding)
		return a->binding > b->binding;

	const char *name_a = demangle(demangler, a->name);
	const char *name_b = demangle(demangler, b->name);
	size_t underscores_a = strspn(name_a, "_");
	size_t underscores_b = strspn(name_b, "_");

	if (underscores_a != underscores_b)
		return underscores_a < underscores_b;
	return strlen(name_a) > strlen(name_b);
}

const char *symbol_table_find(const struct symbol_table *table, uint64_t address, struct demangler *demangler)
{
	const struct range *last = table->latest_wins ? range_index_find_highest(&table->ranges, address)
						      : range_index_find(&table->ranges, address);

	if (!last)
		return NULL;

	const struct symbol *best = symbol_of(table, last);
	size_t earlier_count = table->latest_wins ? 0 : last - range_index_items(&table->ranges);

	for (size_t back = 1; back <= MIN(earlier_count, MAX_ALIASES); back++) {
		const struct range *alias = last - back;

		if (alias->start != last->start)
			break;
		if (address < alias->end && !is_better_alias(best, symbol_of(table, alias), demangler))
			best = symbol_of(table, alias);
	}
	return best->name;
}

bool symbol_table_address_of(const struct symbol_table *table, const char *name, uint64_t *address)
{
	const struct range *ranges = range_index_items(&table->ranges);

	for (size_t i = 0; i < range_index_count(&table->ranges); i++) {
		if (strcmp(symbol_of(table, &ranges[i])->name, name) == 0) {
			*address = ranges[i].start;
			return true;
		}
	}
	return false;
}
