#!/usr/bin/env bash
# Builds the image and a release archive for this machine's platform, and runs both.
# It needs Linux, root, Go, buildah, goreleaser and curl, but no container engine and no base image.
# With --all it also builds the image for the other architecture, and every archive.
set -euo pipefail
cd "$(dirname "$0")/.."

fail() { echo "test-artifacts: $*" >&2; exit 1; }

case "$*" in
  "") all=false ;;
  --all) all=true ;;
  *) fail "usage: $0 [--all]" ;;
esac
for program in go buildah goreleaser curl; do
  command -v "$program" >/dev/null || fail "$program is not on PATH"
done
[[ $EUID == 0 ]] || fail "buildah's chroot isolation needs root"

work=$(mktemp -d)
server=
cleanup() {
  [[ -z $server ]] || kill "$server" 2>/dev/null || true
  wait
  rm -rf "$work"
}
trap cleanup EXIT

export BUILDAH_ISOLATION=chroot
buildah=(buildah --storage-driver vfs --root "$work/storage" --runroot "$work/run")
host_arch=$(go env GOHOSTARCH)
version=0.0.0-test

# The builder holds a shell and CA roots. The toolchain and its caches are mounted from
# this machine, so that the image and the archives compile each package once.
make_builder() {
  local container file
  container=$("${buildah[@]}" from scratch)
  for file in /bin/sh $(ldd /bin/sh | grep -o '/[^ ]*') /etc/ssl/certs/ca-certificates.crt; do
    "${buildah[@]}" copy --quiet "$container" "$(realpath "$file")" "$file"
  done
  "${buildah[@]}" config --env PATH=/host/go/bin --env GOCACHE=/host/cache --env GOMODCACHE=/host/mod \
    --env GOPROXY=off --env GOTMPDIR=/src "$container"
  # By id, because buildah 1.28 looks a name up for the target's platform, not the builder's.
  builder=$("${buildah[@]}" commit --quiet --rm "$container")
  go list -deps ./cmd/hpa-doctor >/dev/null # fills the module cache
  mkdir -p "$(go env GOCACHE)"
}

# Prints one field of the container's configuration.
inspect() { "${buildah[@]}" inspect --format "{{$1}}" "$container"; }

# Builds the image for an architecture, and sets container to one made from it.
build_image() {
  "${buildah[@]}" build --quiet --pull-never --platform "linux/$1" --tag "localhost/hpa-doctor:$1" \
    --build-arg BUILDER="$builder" --build-arg VERSION=$version \
    --volume "$(go env GOROOT):/host/go:ro" --volume "$(go env GOMODCACHE):/host/mod:ro" \
    --volume "$(go env GOCACHE):/host/cache" . >/dev/null
  container=$("${buildah[@]}" from --pull-never --platform "linux/$1" "localhost/hpa-doctor:$1")
  local root settings
  root=$("${buildah[@]}" mount "$container")
  settings=$(go version -m "$root/usr/local/bin/hpa-doctor")
  [[ $settings == *"GOARCH=$1"* && $settings == *CGO_ENABLED=0* ]] || fail "the $1 image holds no static $1 binary"
  [[ $(inspect .OCIv1.Architecture) == "$1" ]] || fail "the $1 image is marked as another architecture"
  grep -q 'BEGIN CERTIFICATE' "$root/etc/ssl/certs/ca-certificates.crt" || fail "the $1 image has no CA roots"
  echo "ok: the $1 image builds ($(du -sm "$root" | cut -f1) MiB)"
}

# Runs a command that starts hpa-doctor, and requires a diagnosis from its demo.
serves_demo() {
  local want_version=$1 address= page= _
  shift
  "$@" --demo --web.listen-address=127.0.0.1:0 >"$work/log" 2>&1 &
  server=$!
  for _ in $(seq 150); do
    address=$(grep -om1 '127\.0\.0\.1:[1-9][0-9]*' "$work/log") &&
      curl --noproxy '*' -fso /dev/null "http://$address/readyz" && break
    sleep 0.2
  done
  page=$(curl --noproxy '*' -fs "http://$address/metrics") || fail "the demo is not served: $(cat "$work/log")"
  grep -q '^hpa_doctor_problem{.*reason="MissingRequests"' <<<"$page" || fail "the demo shows no MissingRequests"
  grep -q "^hpa_doctor_build_info{.*[{,]version=\"$want_version\"" <<<"$page" || fail "the version is not $want_version"
  kill "$server"
  wait "$server" || true
  server=
}

test_image() {
  local builder container entrypoint
  make_builder
  build_image "$host_arch"
  [[ $(inspect .OCIv1.Config.User) == 65534:65534 ]] || fail "the image does not run as 65534"
  entrypoint=$(inspect 'index .OCIv1.Config.Entrypoint 0')
  serves_demo $version "${buildah[@]}" run "$container" -- "$entrypoint"
  echo "ok: the image serves --demo"
  if $all; then
    if [[ $host_arch == amd64 ]]; then build_image arm64; else build_image amd64; fi
  fi
}

test_archives() {
  local only_host="s/^\( *targets:\).*/\1 [linux_$host_arch]/" archive
  if $all; then only_host=; fi
  { sed "$only_host" .goreleaser.yaml; echo "dist: $work/dist"; } >"$work/goreleaser.yaml"
  goreleaser release --snapshot --parallelism 1 --timeout 1h --config "$work/goreleaser.yaml" >"$work/log" 2>&1 ||
    fail "goreleaser: $(cat "$work/log")"
  (cd "$work/dist" && sha256sum --check checksums.txt)
  archive=$(cd "$work/dist" && echo hpa-doctor_*_linux_"$host_arch".tar.gz)
  mkdir "$work/unpacked"
  tar -xzf "$work/dist/$archive" -C "$work/unpacked"
  diff -r deploy/chart "$work/unpacked/deploy/chart" || fail "the archive's chart is not whole"
  serves_demo "$(cut -d_ -f2 <<<"$archive")" "$work/unpacked/hpa-doctor"
  echo "ok: the archive's binary serves --demo"
}

test_image
test_archives
