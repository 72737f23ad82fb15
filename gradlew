#!/bin/sh
# Runs this project's build with the first of: a suitable Gradle on the PATH, conda-forge's Gradle
# if micromamba is installed, the standard wrapper. The first two serve machines that reach package
# registries but not Gradle's download site.
set -eu

root=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
version=$(sed -n 's/^distributionUrl=.*gradle-\(.*\)-bin\.zip$/\1/p' "$root/gradle/wrapper/gradle-wrapper.properties")

fail() {
    echo "gradlew: $1" >&2
    exit 1
}

require_jdk() {
    advice='cuda4j needs a JDK, 17 or later (Debian, Ubuntu: apt install default-jdk; or https://adoptium.net).'
    javac=$(command -v "${JAVA_HOME:+$JAVA_HOME/bin/}javac") || fail "no javac in ${JAVA_HOME:-the PATH}. $advice"
    jdk=$(dirname "$(dirname "$(readlink -f "$javac")")")
    if grep -Eqs '^JAVA_VERSION="(9|1[0-6]?)[."]' "$jdk/release"; then
        fail "$jdk is too old. $advice"
    fi
}

# Reads the version from the installation's file names, which is far quicker than starting it.
has_suitable_gradle() {
    program=$(command -v gradle) || return 1
    ls "$(dirname "$(readlink -f "$program")")/../lib/gradle-launcher-${version%%.*}".*.jar >/dev/null 2>&1
}

# Leaves out the package's own JDK, so that the build uses the user's.
install_conda_gradle() {
    command -v micromamba >/dev/null || return 1
    echo "gradlew: installing Gradle $version from conda-forge in $1" >&2
    micromamba create --quiet --yes --no-deps --prefix "$1" --channel conda-forge "gradle=$version" >&2
}

require_jdk
# --project-dir makes Gradle forget where the user stands.
set -- --project-dir "$root" "-PuserDir=$PWD" "$@"

if has_suitable_gradle; then
    exec gradle "$@"
fi

prefix=${GRADLE_USER_HOME:-$HOME/.gradle}/conda/gradle-$version
if [ -x "$prefix/bin/gradle" ] || install_conda_gradle "$prefix"; then
    exec "$prefix/bin/gradle" "$@"
fi

exec "${JAVA_HOME:+$JAVA_HOME/bin/}java" -jar "$root/gradle/wrapper/gradle-wrapper.jar" "$@"
