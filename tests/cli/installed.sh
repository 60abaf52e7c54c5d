# Run by `make installcheck` with the prefix: every program and man page works from where it was installed.
source "$(dirname "$0")/../support/lib.sh"
prefix=$1

cp "$FIXTURES/little-endian.data" perf.data
perf2sqlite -q -o a.db
perf2proto -q a.db -o a.pb
sqlite2perf a.db -o from-db.data
proto2perf a.pb -o from-pb.data
cmp perf.data from-db.data
cmp perf.data from-pb.data
perf2pprof -q -o a.pprof
"$prefix/libexec/perfconv/perf_to_profile" -q -i perf.data -o b.pprof -f
cmp a.pprof b.pprof
pprof2perf -q a.pprof -o from-pprof.data
perfconv -q from-pprof.data -o b.db
for program in perfconv perf2sqlite perf2pprof perf2proto sqlite2perf proto2perf pprof2perf; do
	equal "$(command -v $program)" "$prefix/bin/$program"
	[[ -s $prefix/share/man/man1/$program.1 ]]
done
[[ -s $prefix/share/perfconv/perf_data.proto ]]
