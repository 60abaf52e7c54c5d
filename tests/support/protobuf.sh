# Protobufs as text, for the command-line tests. Source it after lib.sh.
# shellcheck shell=bash
need protoc

decode() {
	protoc -I"$SOURCE" --decode=perfconv.PerfDataProto proto/perf_data.proto <"$1"
}

encode() {
	protoc -I"$SOURCE" --encode=perfconv.PerfDataProto proto/perf_data.proto >"$1"
}

encode_profile() {
	protoc -I"$SOURCE" --encode=perftools.profiles.Profile proto/profile.proto >"$1"
}

# One line for each top-level field of decoded text, with the inner fields as PATH.NAME: VALUE.
one_line_each() {
	awk '/\{$/ { path[++depth] = $1; next }
	/^ *\}$/ { if (depth-- == 1) { print path[1] line; line = "" } next }
	depth == 0 { print; next }
	{
		sub(/^ +/, "")
		for (i = depth; i > 1; i--)
			$0 = path[i] "." $0
		line = line " " $0
	}'
}
