// Package metrics turns scalar series into what a chart draws. Smoothing,
// groups and expressions see every point; only then is each line reduced to
// the first, lowest, highest and last point of every pixel column.
package metrics
