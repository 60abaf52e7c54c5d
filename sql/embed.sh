#!/bin/sh
# Usage: embed.sh NAME FILE...
# Prints a C definition of the files' text as the string sql_NAME_script.
set -eu
name=$1
shift
echo "const unsigned char sql_${name}_script[] = {"
od -An -v -tu1 /dev/null "$@" | sed 's/[0-9][0-9]*/&,/g'
echo "0 };"
