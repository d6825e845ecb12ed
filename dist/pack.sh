#!/bin/sh
# Packs what Maven has built into target/combline-VERSION[-production].tar.gz. Maven runs it.
set -eu
version=$1
root=$(cd .. && pwd)
top=combline-$version
home=$root/dist/target/stage/$top

# Links the jars of the class path $1 into the folder $2, and prints it with each as $3<name>.
link_jars() (
  set -f
  IFS=:
  list=
  for jar in $1; do
    link=$home/$2/${jar##*/}
    [ -e "$link" ] || ln -s "$jar" "$link"
    cmp -s "$jar" "$link" || { echo "Cannot pack $jar: another jar has its name." >&2; exit 1; }
    list=$list${list:+:}$3${jar##*/}
  done
  printf '%s\n' "$list"
)

# Usage: pack NAME LICENCE_LIST... Jars hardly shrink, so the fastest compression will do.
pack() {
  name=$1
  shift
  { cat NOTICES.txt; echo; grep -h '^  *(' "$@" | sort -u; } >"$home/THIRD-PARTY.txt"
  tar -c -h --owner=0 --group=0 --numeric-owner -f "target/$name.tar" -C "$home/.." "$top"
  gzip -1 -f "target/$name.tar"
}

umask 022
rm -rf target/stage target/combline-*.tar.gz
mkdir -p "$home/bin" "$home/lib" "$home/share"
cp "$root/combline" "$root/ddlscan" "$home/bin"
cp -R "$root/LICENSE" "$root/README.md" "$root/CHANGELOG.md" "$root/docs" "$home"
cp combline.service Dockerfile prometheus-alerts.yml grafana-dashboard.json load-duckdb.py "$home/share"
link_jars "$root/cli/target/combline-cli-$version.jar:$(cat "$root/cli/target/runtime.classpath")" \
  lib '' >"$home/lib/runtime.classpath"
"$home/bin/combline" generate-completion >"$home/share/combline-completion.bash"
pack "$top-production" target/third-party.txt

mkdir "$home/sandbox"
ln -s "$root/sandbox/target/combline-sandbox-oozie.jar" "$home/lib"
for list in sandbox.classpath oozie.classpath; do
  link_jars "$(cat "$root/sandbox/target/$list")" sandbox ../sandbox/ >"$home/lib/$list"
done
pack "$top" target/third-party.txt "$root/sandbox/target/third-party.txt" \
  "$root/sandbox/oozie/target/third-party.txt"
rm -rf target/stage
