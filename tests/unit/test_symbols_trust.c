/* Which files may give names. A copy of this test program stands in for a binary and for vmlinux. */
#include <dlfcn.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "formats/symbols/file_search.h"
#include "formats/symbols/source.h"
#include "formats/util/text.h"
#include "tests/support/convert.h"
#include "tests/support/unit.h"

#define assert_holds(text, part) assert_string_equal(strstr(text, part) ? (part) : (text), part)

static const uint8_t other_id[20] = { 0xab, 0xcd };

/* It starts as a recording that was just made here, of a program with no build id. */
struct scene {
	struct symbol_options options;
	struct recording_facts facts;
	struct binary_identity binary;
	uint64_t main_offset;
	uint64_t main_address;
	struct span build_id;
	struct span program;
	struct utsname host;
	void *directory; /* its path */
	char *jit_map;
	struct arena arena;
};

static const char *keep(struct scene *scene, char *text)
{
	g_autofree char *owned = text;

	return (const char *)arena_copy(&scene->arena, span_of_string(owned)).data;
}

static const char *put_file(struct scene *scene, const char *name, struct span content)
{
	const char *path = keep(scene, g_build_filename(scene->directory, name, NULL));

	assert_int_equal(g_mkdir_with_parents(keep(scene, g_path_get_dirname(path)), 0700), 0);
	assert_true(g_file_set_contents(path, (const char *)content.data, content.size, NULL));
	return path;
}

static const char *write_cached(struct scene *scene, struct span build_id, const char *member,
				struct span content)
{
	const char *hex = (const char *)text_to_hex(build_id, &scene->arena).data;

	return put_file(scene,
			keep(scene, g_strdup_printf("cache/.build-id/%.2s/%s/%s", hex, hex + 2, member)),
			content);
}

static void find_main(struct scene *scene)
{
	g_autoptr(SymbolLocator) locator = symbol_locator_create(&scene->options, &scene->facts);
	struct elf_file *file = elf_file_open(scene->binary.path, NULL);
	struct elf_section text;

	assert_true(elf_file_find_section(file, ".text", &text));

	g_autoptr(SymbolSource) source = source_from_file(locator, file, "", ADDRESSED_BY_OFFSET);

	assert_true(symbol_table_address_of(source_symbols(source), "main", &scene->main_address));
	scene->main_offset = scene->main_address - text.header.sh_addr + text.header.sh_offset;
	scene->build_id = arena_copy(&scene->arena, symbol_source_build_id(source));
	scene->binary.inode = file->input->status.st_ino;
}

static int set_up(void **state)
{
	struct scene *scene = *state = g_new0(struct scene, 1);
	auto_buffer program = { 0 };

	assert_true(read_whole_file("/proc/self/exe", &program, NULL));
	uname(&scene->host);
	scene->program = arena_copy(&scene->arena, buffer_span(&program));
	assert_int_equal(scratch_enter(&scene->directory), 0);
	scene->jit_map = g_strdup_printf("/tmp/perf-%d.map", getpid());
	scene->options = (struct symbol_options){
		.level = SYMBOLS_LINES,
		.buildid_dir = keep(scene, g_build_filename(scene->directory, "cache", NULL))
	};
	scene->facts = (struct recording_facts){ .hostname = scene->host.nodename,
						 .kernel_release = scene->host.release,
						 .written_at = { time(NULL) + 100, 0 },
						 .owner = getuid() };
	scene->binary = (struct binary_identity){ .path = put_file(scene, "program", scene->program),
						  .pid = getpid() };
	find_main(scene);
	return 0;
}

static int tear_down(void **state)
{
	struct scene *scene = *state;
	int status = scratch_leave(&scene->directory);

	unlink(scene->jit_map);
	g_free(scene->jit_map);
	arena_deinit(&scene->arena);
	g_free(scene);
	return status;
}

/* The name of the real function, or else the reason for having none. */
static const char *look_up(struct scene *scene, uint64_t address)
{
	g_autoptr(SymbolLocator) locator = symbol_locator_create(&scene->options, &scene->facts);
	g_autoptr(GError) error = NULL;
	g_autoptr(SymbolSource) source = symbol_source_open(locator, &scene->binary, &error);
	const struct symbol_frame *frames;

	if (!source)
		return keep(scene, g_strdup(error->message));

	size_t count = symbol_source_lookup(source, address, &frames);

	return keep(scene, g_strdup(count ? frames[count - 1].name : symbol_source_gap_reason(source)));
}

static const char *look_up_main(struct scene *scene)
{
	return look_up(scene, scene->main_offset);
}

static void a_build_id_decides_alone(void **state)
{
	struct scene *scene = *state;

	scene->facts = (struct recording_facts){ .hostname = "elsewhere" };
	scene->binary.inode++;
	scene->binary.build_id = scene->build_id;
	assert_string_equal(look_up_main(scene), "main");
	assert_holds(look_up(scene, UINT64_MAX), "no symbol covers");

	unlink(scene->binary.path);
	assert_holds(look_up_main(scene), "cannot open");
	write_cached(scene, scene->build_id, "elf", scene->program);
	assert_string_equal(look_up_main(scene), "main");

	put_file(scene, "program", scene->program);
	scene->binary.build_id = (struct span){ other_id, sizeof(other_id) };
	write_cached(scene, scene->binary.build_id, "elf", scene->program);
	assert_holds(look_up_main(scene), "another build id");
}

static void without_a_build_id_the_file_must_be_the_same(void **state)
{
	struct scene *scene = *state;
	struct binary_identity recorded = scene->binary;
	g_autoptr(InputFile) file = input_file_open(recorded.path, NULL);
	long generation = 0;

	assert_string_equal(look_up_main(scene), "main");
	scene->facts.hostname = "elsewhere";
	assert_holds(look_up_main(scene), "another host");
	scene->facts.hostname = NULL;
	assert_string_equal(look_up_main(scene), "main");

	scene->binary.path = keep(scene, g_strconcat(recorded.path, " (deleted)", NULL));
	assert_string_equal(look_up_main(scene), "main");
	scene->binary.inode++;
	assert_holds(look_up_main(scene), "was replaced");
	scene->binary.inode = 0;
	assert_holds(look_up_main(scene), "nor an inode");

	bool has_generations = ioctl(file->fd, FS_IOC_GETVERSION, &generation) == 0;

	scene->binary = recorded;
	scene->binary.inode_generation = generation;
	assert_string_equal(look_up_main(scene), "main");
	scene->binary.inode_generation++;
	assert_holds(look_up_main(scene), has_generations ? "was replaced" : "main");
}

static void a_change_after_the_recording_is_noticed(void **state)
{
	struct scene *scene = *state;

	scene->facts.written_at.tv_sec -= 1000;
	assert_holds(look_up_main(scene), "changed after");

	/* As `cp -p` leaves it. */
	assert_int_equal(utimensat(AT_FDCWD, scene->binary.path, (struct timespec[2]){ 0 }, 0), 0);
	assert_holds(look_up_main(scene), "changed after");

	/* As a later `perf record` leaves it. */
	const char *entry = write_cached(scene, scene->build_id, "elf", scene->program);

	assert_holds(look_up_main(scene), "changed after");
	assert_int_equal(unlink(entry) || link(scene->binary.path, entry), 0);
	assert_string_equal(look_up_main(scene), "main");
}

static void set_modified(const struct scene *scene, int64_t seconds_from_now)
{
	struct timespec times[2] = { { .tv_nsec = UTIME_OMIT }, { .tv_sec = time(NULL) + seconds_from_now } };

	assert_int_equal(utimensat(AT_FDCWD, scene->binary.path, times, 0), 0);
}

/* The recording is a copy, made a day from now. */
static void the_times_inside_a_recording_date_it(void **state)
{
	struct scene *scene = *state;
	struct timespec uptime;

	clock_gettime(CLOCK_MONOTONIC_RAW, &uptime);
	scene->facts.written_at.tv_sec += 86400;
	scene->facts.is_on_perf_clock = true;
	scene->binary.mapped_by_ns = nanoseconds_of(uptime) + 10 * NANOSECONDS_PER_SECOND;
	assert_string_equal(look_up_main(scene), "main");
	set_modified(scene, 80000);
	assert_holds(look_up_main(scene), "changed after");

	/* Another kernel's boot, or another clock, says nothing without a reference. */
	scene->facts.kernel_release = "other";
	assert_string_equal(look_up_main(scene), "main");
	scene->facts.wall_clock_offset_ns = (time(NULL) - uptime.tv_sec) * NANOSECONDS_PER_SECOND;
	assert_holds(look_up_main(scene), "changed after");
	set_modified(scene, 5);
	assert_string_equal(look_up_main(scene), "main");
}

static void a_listed_build_id_does_not_cover_an_earlier_file_in_the_same_inode(void **state)
{
	struct scene *scene = *state;

	scene->facts.wall_clock_offset_ns = time(NULL) * NANOSECONDS_PER_SECOND;
	scene->binary.build_id = scene->build_id;
	scene->binary.mapped_by_ns = 10 * NANOSECONDS_PER_SECOND;
	scene->binary.last_mapped_ns = 50 * NANOSECONDS_PER_SECOND;
	assert_string_equal(look_up_main(scene), "main");
	set_modified(scene, 30);
	assert_holds(look_up_main(scene), "between two runs");
	set_modified(scene, 70);
	assert_string_equal(look_up_main(scene), "main");
}

static void symfs_vouches_unless_a_build_id_differs(void **state)
{
	struct scene *scene = *state;

	scene->facts.hostname = "elsewhere";
	scene->options.symfs = keep(scene, g_build_filename(scene->directory, "root", NULL));
	scene->binary = (struct binary_identity){ .path = "/../program" };
	put_file(scene, "root/text", span_of_string("text"));
	assert_holds(look_up_main(scene), "under --symfs: cannot open");

	put_file(scene, "root/program", scene->program);
	assert_string_equal(look_up_main(scene), "main");
	scene->options.level = SYMBOLS_FUNCTIONS;
	assert_string_equal(look_up_main(scene), "main");
	scene->binary.build_id = (struct span){ other_id, sizeof(other_id) };
	assert_holds(look_up_main(scene), "build id is not");
	scene->binary.path = "/text";
	assert_holds(look_up_main(scene), "not an ELF file");
}

static void only_regular_files_are_opened(void **state)
{
	struct scene *scene = *state;

	assert_int_equal(unlink(scene->binary.path) || mkfifo(scene->binary.path, 0600), 0);
	assert_holds(look_up_main(scene), "not a regular file");
	scene->binary.path = scene->directory;
	assert_holds(look_up_main(scene), "not a regular file");
	scene->binary.path = "[vsyscall]";
	assert_holds(look_up_main(scene), "not a file");
}

static void a_file_may_shrink_while_it_is_open(void **state)
{
	struct scene *scene = *state;
	g_autoptr(SymbolLocator) locator = symbol_locator_create(&scene->options, &scene->facts);
	g_autoptr(SymbolSource) source = symbol_source_open(locator, &scene->binary, NULL);
	const struct symbol_frame *frames;

	assert_int_equal(truncate(scene->binary.path, 0), 0);
	assert_int_equal(symbol_source_lookup(source, scene->main_offset, &frames), 0);
}

static void a_jit_map_must_be_from_the_recording(void **state)
{
	struct scene *scene = *state;
	const char *target = put_file(scene, "target", span_of_string("1000 10 linked\n"));

	scene->binary.kind = BINARY_JIT;
	unlink(scene->jit_map);
	assert_holds(look_up(scene, 0x1000), "--perf-basic-prof");
	assert_int_equal(symlink(target, scene->jit_map), 0);
	assert_holds(look_up(scene, 0x1000), "symbolic link");

	assert_true(unlink(scene->jit_map) == 0 &&
		    g_file_set_contents(scene->jit_map, "1000 10 jitted\n", -1, NULL));
	assert_string_equal(look_up(scene, 0x1000), "jitted");
	if (chown(scene->jit_map, getuid() + 1, -1) == 0) { /* Only root can give a file away. */
		assert_holds(look_up(scene, 0x1000), "another user");
		scene->facts.owner++;
		assert_string_equal(look_up(scene, 0x1000), "jitted");
	}
	scene->facts.written_at.tv_sec -= 1000;
	assert_holds(look_up(scene, 0x1000), "created after");
	scene->facts.hostname = "elsewhere";
	assert_holds(look_up(scene, 0x1000), "recorded host");

	scene->options.symfs = scene->directory;
	put_file(scene, scene->jit_map, span_of_string("1000 10 vouched\n"));
	assert_string_equal(look_up(scene, 0x1000), "vouched");
}

static struct span record_kernel(struct scene *scene)
{
	scene->binary = (struct binary_identity){ .kind = BINARY_KERNEL, .path = "[kernel.kallsyms]" };
	scene->facts.kernel_reference_symbol = "_text";
	scene->facts.kernel_reference_address = 0x51000;
	return span_of_string("1000 T _text\n1100 t work\n1200 T _etext\n90000 t probe\t[snd_hda]\n");
}

static void saved_kallsyms_are_moved_to_the_recorded_address(void **state)
{
	struct scene *scene = *state;
	struct span kallsyms = record_kernel(scene);

	scene->facts.kernel_release = "0.1";
	scene->facts.kernel_build_id = (struct span){ other_id, sizeof(other_id) };
	assert_holds(look_up(scene, 0x51100), "not known to be the running kernel");

	scene->facts.kallsyms_copy = put_file(scene, "kallsyms", kallsyms);
	assert_string_equal(look_up(scene, 0x51100), "work");
	scene->facts.kallsyms_copy = NULL;

	write_cached(scene, scene->facts.kernel_build_id, "kallsyms", kallsyms);
	assert_string_equal(look_up(scene, 0x51100), "work");
	scene->facts.kernel_reference_address = 0;
	assert_holds(look_up(scene, 0x1100), "address was not recorded");

	scene->options.kallsyms = put_file(scene, "given", kallsyms);
	assert_string_equal(look_up(scene, 0x1100), "work");
	put_file(scene, "given", span_of_string("0000 T _text\n"));
	assert_holds(look_up(scene, 0x1100), "kptr_restrict");
	unlink(scene->options.kallsyms);
	assert_holds(look_up(scene, 0x1100), "cannot open");
}

static void the_running_kernel_must_not_have_moved(void **state)
{
	struct scene *scene = *state;
	auto_buffer text = { 0 };
	uint64_t address = 0;

	record_kernel(scene);
	assert_holds(look_up(scene, 0x51000), "--kallsyms or --vmlinux");
	read_whole_file("/proc/kallsyms", &text, NULL);

	struct kallsyms *running = kallsyms_parse(buffer_span(&text));
	bool is_visible = symbol_table_address_of(&running->kernel, "_stext", &address);
	struct demangler demangler = { 0 };

	scene->facts.kernel_reference_symbol = "_stext";
	scene->facts.kernel_reference_address = address;
	assert_holds(look_up(scene, address),
		     is_visible ? symbol_table_find(&running->kernel, address, &demangler) : "--kallsyms");
	scene->facts.kernel_release = "0.1";
	assert_holds(look_up(scene, address), "not known to be the running kernel");
	kallsyms_destroy(running);
	demangler_deinit(&demangler);
}

static void a_module_must_lie_where_it_was_recorded(void **state)
{
	struct scene *scene = *state;

	scene->facts.kernel_release = "0.1";
	scene->options.kallsyms = put_file(scene, "given", record_kernel(scene));
	scene->binary =
		(struct binary_identity){ .kind = BINARY_MODULE, .path = "[snd_hda]", .map_start = 0x90000 };
	assert_string_equal(look_up(scene, 0x90010), "probe");
	scene->binary.path = "/lib/modules/0.1/snd-hda.ko.xz";
	assert_string_equal(look_up(scene, 0x90010), "probe");
	scene->binary.map_start = 0x8f000;
	assert_holds(look_up(scene, 0x90010), "recorded address");
}

static void vmlinux_is_moved_to_the_recorded_address(void **state)
{
	struct scene *scene = *state;
	const char *vmlinux = scene->binary.path;

	record_kernel(scene);
	scene->facts.kernel_reference_symbol = "main";
	scene->facts.kernel_release = "0.1";
	scene->options.vmlinux = vmlinux;
	assert_string_equal(look_up(scene, 0x51000), "main");
	scene->facts.kernel_build_id = (struct span){ other_id, sizeof(other_id) };
	assert_holds(look_up(scene, 0x51000), "build id is not");

	scene->options.vmlinux = NULL;
	scene->options.symfs = scene->directory;
	put_file(scene, "boot/vmlinux-0.1", scene->program);
	assert_holds(look_up(scene, 0x51000), "--vmlinux");
	scene->facts.kernel_build_id = scene->build_id;
	assert_string_equal(look_up(scene, 0x51000), "main");
}

static void the_vdso_must_be_this_kernels(void **state)
{
	struct scene *scene = *state;
	void *vdso = dlopen("linux-vdso.so.1", RTLD_LAZY | RTLD_NOLOAD);
	const char *function = dlsym(vdso, "__vdso_clock_getres") ?: dlsym(vdso, "__kernel_clock_getres");
	Dl_info place;

	assert_true(dladdr(function, &place));

	uint64_t offset = function - (const char *)place.dli_fbase;

	scene->binary = (struct binary_identity){ .kind = BINARY_VDSO, .path = "[vdso]" };
	assert_holds(look_up(scene, offset), "clock_getres");
	scene->binary.is_32_bit = true;
	assert_holds(look_up(scene, offset), "not this machine's");
	scene->binary.is_32_bit = false;
	scene->facts.kernel_release = "0.1";
	assert_holds(look_up(scene, offset), "not this machine's");

	scene->binary.build_id = scene->build_id;
	assert_holds(look_up(scene, offset), "not this machine's");
	write_cached(scene, scene->build_id, "vdso", scene->program);
	assert_string_equal(look_up_main(scene), "main");
	dlclose(vdso);
}

#define scene_test(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		scene_test(a_build_id_decides_alone),
		scene_test(without_a_build_id_the_file_must_be_the_same),
		scene_test(a_change_after_the_recording_is_noticed),
		scene_test(the_times_inside_a_recording_date_it),
		scene_test(a_listed_build_id_does_not_cover_an_earlier_file_in_the_same_inode),
		scene_test(symfs_vouches_unless_a_build_id_differs),
		scene_test(only_regular_files_are_opened),
		scene_test(a_file_may_shrink_while_it_is_open),
		scene_test(a_jit_map_must_be_from_the_recording),
		scene_test(saved_kallsyms_are_moved_to_the_recorded_address),
		scene_test(the_running_kernel_must_not_have_moved),
		scene_test(a_module_must_lie_where_it_was_recorded),
		scene_test(vmlinux_is_moved_to_the_recorded_address),
		scene_test(the_vdso_must_be_this_kernels),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
