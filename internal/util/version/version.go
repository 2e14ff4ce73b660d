// Package version holds the release number, which the Python package's build reads too.
package version

// Number is this release.
const Number = "0.1.0"
