AM_CPPFLAGS = -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I$(srcdir) -I$(builddir) \
	$(patsubst -I%,-isystem %,$(DEPS_CFLAGS) $(DEBUGINFOD_CFLAGS) $(CMOCKA_CFLAGS))
AM_CFLAGS = -std=gnu11 -pthread -Wall -Wextra -Wno-missing-field-initializers -Wshadow -Wstrict-prototypes \
	-Wmissing-prototypes $(WERROR_CFLAGS) $(SANITIZER_CFLAGS)
ARFLAGS = cr

## The program

# One program under several names. pprof looks for perf_to_profile on PATH, where ours would hide another
# project's program of that name, so that link has a directory of its own.
bin_PROGRAMS = perfconv
# Not in the library: it defines malloc.
perfconv_SOURCES = convert/cli/main.c convert/cli/exhaustion.c convert/cli/exhaustion.h
perfconv_LDADD = libperfconv.a $(DEPS_LIBS)
ALIASES = perf2sqlite perf2pprof perf2proto sqlite2perf proto2perf pprof2perf

all-local: $(ALIASES) libexec/perf_to_profile
$(ALIASES): | perfconv$(EXEEXT)
	$(AM_V_GEN)$(LN_S) -f perfconv$(EXEEXT) $@
libexec/perf_to_profile: | perfconv$(EXEEXT)
	$(AM_V_GEN)$(MKDIR_P) libexec && $(LN_S) -f ../perfconv$(EXEEXT) $@

install-exec-hook:
	for name in $(ALIASES); do $(LN_S) -f perfconv$(EXEEXT) "$(DESTDIR)$(bindir)/$$name" || exit; done
	$(MKDIR_P) "$(DESTDIR)$(pkglibexecdir)"
	$(LN_S) -f "$(bindir)/perfconv$(EXEEXT)" "$(DESTDIR)$(pkglibexecdir)/perf_to_profile"

uninstall-hook:
	for name in $(ALIASES); do rm -f "$(DESTDIR)$(bindir)/$$name"; done
	rm -f "$(DESTDIR)$(pkglibexecdir)/perf_to_profile"

noinst_LIBRARIES = libperfconv.a
libperfconv_a_SOURCES = \
	convert/cli/command_line.c convert/cli/command_line.h \
	convert/cli/foreign.c convert/cli/foreign.h \
	convert/cli/input.c convert/cli/input.h \
	convert/cli/output.c convert/cli/output.h \
	convert/cli/progress.c convert/cli/progress.h \
	convert/cli/spool.c convert/cli/spool.h \
	convert/cli/temporary.c convert/cli/temporary.h \
	convert/options.h \
	convert/pipeline.c convert/pipeline.h \
	convert/pprof/describe.c \
	convert/pprof/export.c convert/pprof/export.h \
	convert/pprof/input.c convert/pprof/input.h \
	convert/pprof/labels.c convert/pprof/labels.h \
	convert/pprof/merge.c convert/pprof/merge.h \
	convert/pprof/queue.c convert/pprof/queue.h \
	convert/pprof/stat.c \
	convert/pprof/tally.c convert/pprof/tally.h \
	convert/pprof/totals.c convert/pprof/totals.h \
	convert/pprof/types.c convert/pprof/types.h \
	convert/relay.c convert/relay.h \
	convert/resolve/binaries.c convert/resolve/binaries.h \
	convert/resolve/event_kinds.h \
	convert/resolve/map_trees.c convert/resolve/map_trees.h \
	convert/resolve/moment.h \
	convert/resolve/naming.c convert/resolve/naming.h \
	convert/resolve/resolver.c convert/resolve/resolver.h \
	convert/resolve/side_band.c convert/resolve/side_band.h \
	convert/resolve/spaces.c convert/resolve/spaces.h \
	convert/resolve/stack_batch.c convert/resolve/stack_batch.h \
	convert/resolve/stacks.c convert/resolve/stacks.h \
	convert/resolve/stored.c convert/resolve/stored.h \
	convert/resolve/symbol_files.c convert/resolve/symbol_files.h \
	convert/resolve/threads.c convert/resolve/threads.h \
	convert/resolve/timeline.c convert/resolve/timeline.h \
	convert/stages/filter.c convert/stages/filter.h \
	convert/stages/lineage.c convert/stages/lineage.h \
	convert/stages/older_perf.c convert/stages/older_perf.h \
	convert/stages/reshape.c convert/stages/reshape.h \
	convert/stages/saved_names.c convert/stages/saved_names.h \
	convert/stages/selection.c convert/stages/selection.h \
	convert/stages/side_band_cache.c convert/stages/side_band_cache.h \
	convert/stages/stat_selection.c convert/stages/stat_selection.h \
	convert/stages/survey.c convert/stages/survey.h \
	formats/layout/declare.h \
	formats/layout/decode.c \
	formats/layout/encode.c \
	formats/layout/layout.c formats/layout/layout.h \
	formats/layout/plan.c formats/layout/plan.h \
	formats/layout/steps.h \
	formats/perf/abi.h \
	formats/perf/attr.c \
	formats/perf/build_id_forms.c \
	formats/perf/codec.c formats/perf/codec.h \
	formats/perf/compression.c formats/perf/compression.h \
	formats/perf/container.h \
	formats/perf/counters.c formats/perf/counters.h \
	formats/perf/deferred_chains.c formats/perf/deferred_chains.h \
	formats/perf/directory.c formats/perf/directory.h \
	formats/perf/event_desc.c formats/perf/event_desc.h \
	formats/perf/event_names.c formats/perf/event_names.h \
	formats/perf/feature_tables.c \
	formats/perf/features.c formats/perf/features.h \
	formats/perf/file_layout.c \
	formats/perf/framing.h \
	formats/perf/header_reader.c formats/perf/header_reader.h \
	formats/perf/header_writer.c formats/perf/header_writer.h \
	formats/perf/kernel_records.c \
	formats/perf/reader.c formats/perf/reader.h \
	formats/perf/record.c formats/perf/record.h \
	formats/perf/recording.c formats/perf/recording.h \
	formats/perf/sample.h \
	formats/perf/simpleperf.c formats/perf/simpleperf.h \
	formats/perf/stream.h \
	formats/perf/tables.h \
	formats/perf/thread_map.c formats/perf/thread_map.h \
	formats/perf/user_records.c \
	formats/perf/writer.c formats/perf/writer.h \
	formats/profile/import.c formats/profile/import.h \
	formats/profile/profile.c formats/profile/profile.h \
	formats/raw/data_src.c formats/raw/data_src.h \
	formats/raw/decoder.c formats/raw/decoder.h \
	formats/raw/format.h \
	formats/raw/ibs.c formats/raw/ibs.h \
	formats/raw/ibs_fetch.c \
	formats/raw/ibs_op.c \
	formats/raw/profileme.c \
	formats/raw/registers.c formats/raw/registers.h \
	formats/raw/syscall_halves.c formats/raw/syscall_halves.h \
	formats/raw/syscall_names.c formats/raw/syscall_names.h \
	formats/raw/syscalls.c formats/raw/syscalls.h \
	formats/raw/tracepoint.c \
	formats/raw/tracepoint_text.c formats/raw/tracepoint_text.h \
	formats/raw/tracing_data.c formats/raw/tracing_data.h \
	formats/symbols/call_frames.c formats/symbols/call_frames.h \
	formats/symbols/debug_entries.c formats/symbols/debug_entries.h \
	formats/symbols/debug_forms.c formats/symbols/debug_forms.h \
	formats/symbols/debug_info.c formats/symbols/debug_info.h \
	formats/symbols/debug_lines.c formats/symbols/debug_lines.h \
	formats/symbols/debug_ranges.c formats/symbols/debug_ranges.h \
	formats/symbols/debuginfod.c formats/symbols/debuginfod.h \
	formats/symbols/demangle.c formats/symbols/demangle.h \
	formats/symbols/elf_file.c formats/symbols/elf_file.h \
	formats/symbols/elf_symbols.c formats/symbols/elf_symbols.h \
	formats/symbols/file_search.c formats/symbols/file_search.h \
	formats/symbols/go_binary.c formats/symbols/go_binary.h \
	formats/symbols/go_table.c formats/symbols/go_table.h \
	formats/symbols/kernel.c \
	formats/symbols/locator.c formats/symbols/locator.h \
	formats/symbols/range_index.c formats/symbols/range_index.h \
	formats/symbols/reader.h \
	formats/symbols/section.c formats/symbols/section.h \
	formats/symbols/simpleperf.c formats/symbols/simpleperf.h \
	formats/symbols/source.c formats/symbols/source.h \
	formats/symbols/symbol_lists.c formats/symbols/symbol_lists.h \
	formats/symbols/symbol_table.c formats/symbols/symbol_table.h \
	formats/symbols/symbols.h \
	formats/symbols/trust.c formats/symbols/trust.h \
	formats/symbols/unwind.c formats/symbols/unwind.h \
	formats/util/arena.c formats/util/arena.h \
	formats/util/build_id.h \
	formats/util/bytes.h \
	formats/util/cores.c formats/util/cores.h \
	formats/util/diagnostics.c formats/util/diagnostics.h \
	formats/util/error.c formats/util/error.h \
	formats/util/gzip.c formats/util/gzip.h \
	formats/util/input_file.c formats/util/input_file.h \
	formats/util/interner.c formats/util/interner.h \
	formats/util/json_array.c formats/util/json_array.h \
	formats/util/sink.c formats/util/sink.h \
	formats/util/slots.h \
	formats/util/sorted.h \
	formats/util/spill.c formats/util/spill.h \
	formats/util/text.c formats/util/text.h \
	formats/util/wire.h \
	formats/util/worker.c formats/util/worker.h \
	proto/binding.c proto/binding.h \
	proto/description.c proto/description.h \
	proto/detect.c proto/detect.h \
	proto/event_parser.c proto/event_parser.h \
	proto/feature_fields.c proto/feature_fields.h \
	proto/id_map.h \
	proto/message.c proto/message.h \
	proto/perf_fields.h \
	proto/perf_proto.h \
	proto/perf_proto_reader.c \
	proto/perf_proto_writer.c \
	proto/pprof_chains.c proto/pprof_chains.h \
	proto/pprof_fields.h \
	proto/pprof_parser.c proto/pprof_parser.h \
	proto/pprof_reader.c proto/pprof_reader.h \
	proto/pprof_tasks.c proto/pprof_tasks.h \
	proto/pprof_writer.c proto/pprof_writer.h \
	proto/row_get.c \
	proto/row_put.c \
	proto/row_wire.h \
	proto/sample_ids.h \
	proto/shapes.c proto/shapes.h \
	proto/wire_file.h \
	sql/call_tree.c sql/call_tree.h \
	sql/catalog.c sql/catalog.h \
	sql/column.c sql/column.h \
	sql/database.c sql/database.h \
	sql/header_tables.c sql/header_tables.h \
	sql/inserter.c sql/inserter.h \
	sql/payload_tables.c sql/payload_tables.h \
	sql/payload_triggers.c sql/payload_triggers.h \
	sql/payload_views.c sql/payload_views.h \
	sql/pmu_caps.c sql/pmu_caps.h \
	sql/profile_reader.c sql/profile_reader.h \
	sql/profile_writer.c sql/profile_writer.h \
	sql/reader.c sql/reader.h \
	sql/record_reader.c sql/record_reader.h \
	sql/record_writer.c sql/record_writer.h \
	sql/row_batch.c sql/row_batch.h \
	sql/row_defaults.c sql/row_defaults.h \
	sql/scripts.h \
	sql/table.c sql/table.h \
	sql/table_reader.c \
	sql/thread_map_table.c sql/thread_map_table.h \
	sql/totals.c sql/totals.h \
	sql/triggers.c sql/triggers.h \
	sql/writer.c sql/writer.h

## Generated sources

BUILT_SOURCES = proto/perf_data.pb-c.c proto/perf_data.pb-c.h proto/profile.pb-c.c proto/profile.pb-c.h
nodist_libperfconv_a_SOURCES = $(BUILT_SOURCES) sql/scripts.c

# A pattern rule, unlike any other, makes all of its targets in one run.
proto/%.pb-c.c proto/%.pb-c.h: $(srcdir)/proto/%.proto
	$(AM_V_GEN)$(PROTOC_C) --proto_path=$(srcdir) --c_out=$(builddir) $<

SQL_SCHEMA = sql/schema/deferred.sql sql/schema/derived.sql sql/schema/edits.sql
SQL_VIEWS = \
	sql/views/data_src.sql \
	sql/views/details.sql \
	sql/views/profileme.sql \
	sql/views/samples.sql \
	sql/views/stat.sql \
	sql/views/stat_cpus.sql \
	sql/views/summaries.sql \
	sql/views/syscalls.sql \
	sql/views/totals.sql

sql/scripts.c: sql/embed.sh $(SQL_SCHEMA) $(SQL_VIEWS) Makefile
	$(AM_V_GEN)$(MKDIR_P) sql && (cd $(srcdir) && echo '#include "sql/scripts.h"' && \
	for name in deferred derived edits; do sh sql/embed.sh $$name sql/schema/$$name.sql || exit; done && \
	sh sql/embed.sh views $(SQL_VIEWS)) >$@.tmp && mv $@.tmp $@

## Data and the manual

dist_pkgdata_DATA = proto/perf_data.proto proto/profile.proto sql/views/export-to-sqlite.sql
dist_doc_DATA = CHANGELOG.md LICENSE README.md
manualdir = $(docdir)/docs
dist_manual_DATA = \
	docs/architecture.md \
	docs/commands.md \
	docs/contributing.md \
	docs/flame-graph.png \
	docs/formats.md \
	docs/limits.md \
	docs/performance.md \
	docs/pprof.md \
	docs/protobuf.md \
	docs/raw-samples.md \
	docs/recipes.md \
	docs/schema.md \
	docs/stat.md \
	docs/symbols.md

dist_man_MANS = docs/man/perfconv.1
man1_MANS = $(ALIASES:%=docs/man/%.1) docs/man/perf_to_profile.1
$(man1_MANS):
	$(AM_V_GEN)$(MKDIR_P) docs/man && echo '.so man1/perfconv.1' >$@

EXTRA_DIST = .clang-format .clang-tidy autogen.sh examples quickstart.sh sql/embed.sh $(SQL_SCHEMA) $(SQL_VIEWS)
CLEANFILES = $(ALIASES) libexec/perf_to_profile $(nodist_libperfconv_a_SOURCES) $(man1_MANS) $(FUZZERS)

## Tests

TESTS = $(UNIT_TESTS) $(CLI_TESTS)
TEST_EXTENSIONS = .sh
SH_LOG_COMPILER = timeout 1200 bash
AM_TESTS_ENVIRONMENT = export PERFCONV_BUILD='$(abs_builddir)' PERFCONV_SOURCE='$(abs_srcdir)';

check_PROGRAMS = $(UNIT_TESTS) tests/bench/synthesize tests/programs/make_payloads tests/programs/symbols/symbolize
LDADD = tests/support/libsupport.a $(perfconv_LDADD) $(CMOCKA_LIBS)
tests_programs_symbols_symbolize_SOURCES = tests/programs/symbols/symbolize.c tests/programs/symbols/snapshot.h
# The test looks itself up by its build id.
tests_unit_test_symbols_trust_LDFLAGS = -Wl,--build-id

check_LIBRARIES = tests/support/libsupport.a
tests_support_libsupport_a_SOURCES = \
	tests/support/builder.c tests/support/builder.h \
	tests/support/convert.c tests/support/convert.h \
	tests/support/payloads.c tests/support/payloads.h \
	tests/support/proto_trip.h \
	tests/support/resolving.c tests/support/resolving.h \
	tests/support/unit.h

UNIT_TESTS = \
	tests/unit/test_call_tree \
	tests/unit/test_containers \
	tests/unit/test_inserter \
	tests/unit/test_json_array \
	tests/unit/test_layouts \
	tests/unit/test_payload_views \
	tests/unit/test_pprof_export \
	tests/unit/test_proto \
	tests/unit/test_raw_ibs \
	tests/unit/test_raw_profileme \
	tests/unit/test_raw_syscalls \
	tests/unit/test_raw_tracepoints \
	tests/unit/test_resolver_spaces \
	tests/unit/test_resolver_stacks \
	tests/unit/test_round_trip \
	tests/unit/test_survey \
	tests/unit/test_symbols_tables \
	tests/unit/test_symbols_trust \
	tests/unit/test_symbols_unwind \
	tests/unit/test_threads

CLI_TESTS = \
	tests/bench/harness.sh \
	tests/cli/command_line.sh \
	tests/cli/corpus.sh \
	tests/cli/corpus_values.sh \
	tests/cli/cutting.sh \
	tests/cli/edits.sh \
	tests/cli/event_names.sh \
	tests/cli/limits.sh \
	tests/cli/manual.sh \
	tests/cli/newer_records.sh \
	tests/cli/payloads_profileme.sh \
	tests/cli/payloads_synthetic.sh \
	tests/cli/payloads_tracepoints.sh \
	tests/cli/pprof_input.sh \
	tests/cli/pprof_input_corpus.sh \
	tests/cli/profile_binaries.sh \
	tests/cli/profile_corpus.sh \
	tests/cli/profile_fixtures.sh \
	tests/cli/profile_go.sh \
	tests/cli/profile_jit.sh \
	tests/cli/profile_native.sh \
	tests/cli/profile_recordings.sh \
	tests/cli/profile_rust.sh \
	tests/cli/proto_corpus.sh \
	tests/cli/proto_fixtures.sh \
	tests/cli/proto_quipper.sh \
	tests/cli/proto_recorded.sh \
	tests/cli/recording_modes.sh \
	tests/cli/released_formats.sh \
	tests/cli/removed_names.sh \
	tests/cli/stat_perf.sh \
	tests/cli/stat_views.sh \
	tests/cli/symbols_arm64.sh \
	tests/cli/symbols_debug_files.sh \
	tests/cli/symbols_debuginfod.sh \
	tests/cli/symbols_dwarf.sh \
	tests/cli/symbols_go.sh \
	tests/cli/symbols_rust.sh \
	tests/cli/symbols_unwind.sh \
	tests/cli/thread_maps.sh \
	tests/cli/thread_maps_perf.sh \
	tests/cli/threads.sh \
	tests/cli/views_corpus.sh \
	tests/cli/views_exporter.sh \
	tests/cli/views_fixtures.sh \
	tests/cli/views_perf.sh \
	tests/cli/views_pprof.sh \
	tests/cli/views_recipes.sh

EXTRA_DIST += \
	$(CLI_TESTS) \
	tests/bench/inclusive_totals.sql \
	tests/bench/paths.sh \
	tests/bench/record.sh \
	tests/bench/run.sh \
	tests/cli/installed.sh \
	tests/fuzz/run.sh \
	tests/fuzz/scratch.h \
	tests/programs/core/workload.c \
	tests/programs/resolve/Busy.java \
	tests/programs/resolve/busy.c \
	tests/programs/resolve/busy.cc \
	tests/programs/resolve/busy.go \
	tests/programs/resolve/busy.js \
	tests/programs/resolve/busy.rs \
	tests/programs/resolve/judge.sh \
	tests/programs/symbols/bare_unit.s \
	tests/programs/symbols/compare.sh \
	tests/programs/symbols/inlines.c \
	tests/programs/symbols/inlines.cc \
	tests/programs/symbols/inlines.go \
	tests/programs/symbols/inlines.rs \
	tests/programs/symbols/server.c \
	tests/programs/symbols/snapshot.c \
	tests/programs/views/calls.c \
	tests/support/lib.sh \
	tests/support/protobuf.sh \
	tests/support/recording.sh \
	tests/support/values.sh \
	tests/support/views.sh \
	tests/bench/workloads \
	tests/fixtures \
	tests/fuzz/inputs

installcheck-local:
	PERFCONV_BUILD='$(bindir)' PERFCONV_SOURCE='$(abs_srcdir)' bash $(srcdir)/tests/cli/installed.sh '$(prefix)'

# Go keeps its cache there during the tests.
distclean-local:
	rm -rf build/go-cache

## Fuzzing, linting and benchmarks: see docs/contributing.md

.PHONY: fuzz lint bench bench-paths

FUZZERS = \
	tests/fuzz/fuzz_database \
	tests/fuzz/fuzz_debug_info \
	tests/fuzz/fuzz_elf \
	tests/fuzz/fuzz_go_table \
	tests/fuzz/fuzz_perf_data \
	tests/fuzz/fuzz_pprof \
	tests/fuzz/fuzz_proto \
	tests/fuzz/fuzz_simpleperf_symbols \
	tests/fuzz/fuzz_symbol_lists \
	tests/fuzz/fuzz_tracing_data
EXTRA_PROGRAMS = $(FUZZERS)
tests/fuzz/fuzz_%: AM_LDFLAGS = -fsanitize=fuzzer

# `all` runs a make of its own, which would race with this one for the library.
fuzz: all
	@$(MAKE) $(AM_MAKEFLAGS) $(FUZZERS)
	@$(AM_TESTS_ENVIRONMENT) bash $(srcdir)/tests/fuzz/run.sh

OUR_FILES = cd $(srcdir) && find convert formats proto sql tests ! -name '*.pb-c.[ch]' ! -path sql/scripts.c
lint: $(BUILT_SOURCES)
	$(OUR_FILES) \( -name '*.[ch]' -o -name '*.cc' \) | xargs clang-format --dry-run -Werror
	$(OUR_FILES) -name '*.sh' | xargs shellcheck -s bash -S warning -e SC1090,SC1091,SC2164,SC2238 \
		.ci/run autogen.sh quickstart.sh
	($(OUR_FILES) -name '*.c') | sort | xargs -P "$$(nproc)" -I {} \
		clang-tidy --quiet $(srcdir)/{} -- $(DEFS) $(AM_CPPFLAGS) -std=gnu11 -fno-caret-diagnostics

bench: all
	@$(srcdir)/tests/bench/run.sh '$(abs_builddir)'

bench-paths: all
	@$(MAKE) $(AM_MAKEFLAGS) tests/bench/synthesize$(EXEEXT)
	@$(srcdir)/tests/bench/paths.sh '$(abs_builddir)'
