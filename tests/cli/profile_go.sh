# Go's tools take our profiles as they are.
source "$(dirname "$0")/../support/lib.sh"
source "$SOURCE/tests/programs/resolve/judge.sh"
need go sqlite3 readelf llvm-addr2line
need_recording -e cpu-clock:u

cp "$PROGRAMS/busy.go" main.go
go build -o busy main.go
record perf.data -g ./busy
perf2sqlite -o perf.db
perf2pprof -o default.pgo
same_counts perf.data default.pgo "${TAB}main\."
same_lines_as_llvm default.pgo busy

pprof -list 'main.scramble' default.pgo >list.txt
contains list.txt '[0-9]m?s +[0-9]+:.*mix\(value>>7\)'

go build -pgo=default.pgo -gcflags=-d=pgodebug=1 -o optimised main.go 2>decisions.txt
contains decisions.txt 'hot-callsite-thres-from-CDF'
contains decisions.txt 'hot-node enabled increased budget=[0-9]+ for func=main.scramble'

# pprof runs this program for a perf.data, and reads the result through the file that it made beforehand.
PATH=$BUILD/libexec:$PATH pprof_counts perf.data >direct.counts
equal "$(cat direct.counts)" "$(pprof_counts default.pgo)"
contains direct.counts 'main.scramble'
