#include "convert/cli/foreign.h"

#define ARCHIVE_ADVICE \
	". perf archive packs only the binaries: unpack it, and give the recording with --buildid-dir"

/* Every one of our formats has a control character among its first bytes. */
static bool is_text(struct span start)
{
	for (size_t i = 0; i < start.size; i++)
		if (start.data[i] < ' ' && !g_ascii_isspace(start.data[i]) && start.data[i] != '\033')
			return false;
	return true;
}

const char *foreign_describe(struct span start)
{
	static const struct {
		size_t offset;
		const char *magic;
		const char *message;
	} kinds[] = {
		{ 257, "ustar", "is a tar archive, not a recording" ARCHIVE_ADVICE },
		{ 0, "BZh", "is compressed with bzip2, as a perf archive tarball is" ARCHIVE_ADVICE },
		{ 0, "\3757zXZ", "is compressed with xz: unpack it, or pipe it in from xzcat" },
		{ 0, "\x28\xb5\x2f\xfd", "is compressed with zstd: unpack it, or pipe it in from zstdcat" },
		{ 0, "PK\3\4", "is a zip archive: unpack the recording first" },
		{ 0, "\177ELF", "is an ELF program, not a recording" },
	};

	if (start.size == 0)
		return "is empty";
	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
		if (start.size >= kinds[i].offset + strlen(kinds[i].magic) &&
		    memcmp(start.data + kinds[i].offset, kinds[i].magic, strlen(kinds[i].magic)) == 0)
			return kinds[i].message;
	if (span_is_zero(start))
		return "starts with zeros, so it is not a recording";
	if (is_text(start))
		return "is text, such as perf script prints, not a recording: give the perf.data itself";
	return NULL;
}
